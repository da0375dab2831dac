// Small records, and scalars passed by reference, are memory in the front ends. As variables, the pointers in them
// can be followed and the sums in them recognised.
#include <algorithm>

#include "codegen/outlining/passes.h"
#include "codegen/statements.h"

namespace acctune::codegen {
namespace {

using ir::Expr;
using ir::Op;
using ir::VariableId;

constexpr std::int64_t kMostPromotedBytes = 512;

struct Place {
  VariableId storage{};
  std::int64_t offset = 0;
};

std::optional<Place> fixed_place(const Expr& address) {
  if (address.is(Op::Variable)) return Place{address->variable};
  if (!address.is(Op::Address) || !address[0].is(Op::Variable)) return std::nullopt;
  Place place{address[0]->variable, address->integer};
  for (const ir::Subscript& subscript : ir::subscripts_of(address)) {
    const auto index = ir::as_integer(subscript.index);
    const auto stride = ir::as_integer(subscript.stride);
    if (!index || !stride) return std::nullopt;
    place.offset += *index * *stride;
  }
  return place;
}

struct Field {
  ir::Type type = ir::Type::Void;
  std::string name;
  VariableId variable{};
};

struct Storage {
  std::int64_t bytes = 0;
  int unexplained_uses = 0;
  std::map<std::int64_t, Field> fields;
  std::vector<std::pair<std::int64_t, std::int64_t>> filled;  ///< The ranges that copies write.

  std::string suffix_of(std::int64_t offset, const Field& field) const {
    if (!field.name.empty()) return '.' + field.name;
    return ir::size_of(field.type) == bytes ? "" : '[' + std::to_string(offset / ir::size_of(field.type)) + ']';
  }

  bool is_divisible() const {
    std::int64_t end = 0;
    for (const auto& [offset, field] : fields) {
      if (offset < end) return false;
      end = offset + ir::size_of(field.type);
      const auto cuts = [&](std::int64_t edge) { return offset < edge && edge < end; };
      if (std::ranges::any_of(filled, [&](const auto& range) { return cuts(range.first) || cuts(range.second); }))
        return false;
    }
    return unexplained_uses == 0;
  }
};

class Promoter {
 public:
  explicit Promoter(ir::Procedure& code) : code_(code) {}

  bool run() {
    ir::walk(code_.body, [&](const ir::Stmt& stmt) { survey(stmt); });
    std::erase_if(storage_, [](const auto& entry) { return !entry.second.is_divisible(); });
    for (auto& [id, storage] : storage_) {
      for (auto& [offset, field] : storage.fields) {
        field.variable = code_.add({.name = code_[id].name + storage.suffix_of(offset, field), .type = field.type});
      }
    }
    ir::rewrite_exprs(code_.body, [&](const Expr& expr) {
      const Field* field = expr.is(Op::Load) ? field_at(expr[0]) : nullptr;
      return field != nullptr ? code_.read(field->variable) : expr;
    });
    ir::edit_blocks(code_.body, [&](ir::Block& block) {
      ir::Block replaced;
      for (ir::Stmt& stmt : block) replace(std::move(stmt), replaced);
      block = std::move(replaced);
    });
    return !storage_.empty();
  }

 private:
  Storage* storage_at(const std::optional<Place>& place) {
    const auto found = place ? storage_.find(place->storage) : storage_.end();
    return found == storage_.end() ? nullptr : &found->second;
  }

  const Field* field_at(const Expr& address) {
    const auto place = fixed_place(address);
    const Storage* storage = storage_at(place);
    return storage == nullptr ? nullptr : &storage->fields.at(place->offset);
  }

  void note_field(const Expr& address, ir::Type type) {
    const auto place = fixed_place(address);
    Storage* storage = storage_at(place);
    if (storage == nullptr) return;
    const Field& field = storage->fields.try_emplace(place->offset, Field{type, address->name}).first->second;
    if (field.type == type) --storage->unexplained_uses;
  }

  void survey(const ir::Stmt& stmt) {
    if (const auto* declare = stmt.as<ir::Declare>(); declare != nullptr && declare->bytes) {
      const std::int64_t bytes = ir::as_integer(declare->bytes).value_or(INT64_MAX);
      if (bytes <= kMostPromotedBytes) storage_[declare->variable].bytes = bytes;
    }
    ir::for_each_expr(stmt, [&](const Expr& root) {
      ir::walk(root, [&](const Expr& expr) {
        if (expr.is(Op::Variable) && storage_.contains(expr->variable)) ++storage_[expr->variable].unexplained_uses;
        if (expr.is(Op::Load)) note_field(expr[0], expr->type);
      });
    });
    if (const auto* store = stmt.as<ir::Store>()) note_field(store->address, store->value->type);
    if (const auto* copy = stmt.as<ir::Copy>()) note_copy(*copy);
    if (const auto* loop = stmt.as<ir::Loop>()) {
      for (const ir::Reduction& reduction : loop->reductions) storage_.erase(reduction.variable);
    }
  }

  void note_copy(const ir::Copy& copy) {
    const auto place = fixed_place(copy.destination);
    const auto bytes = ir::as_integer(copy.bytes);
    Storage* storage = storage_at(place);
    // A copy of bytes may come from an address that a wider load cannot use.
    if (storage == nullptr || !bytes || (copy.source && copy.alignment < 4)) return;
    --storage->unexplained_uses;
    storage->filled.emplace_back(place->offset, place->offset + *bytes);
  }

  void replace(ir::Stmt stmt, ir::Block& out) {
    const auto* declare = stmt.as<ir::Declare>();
    const auto* store = stmt.as<ir::Store>();
    const auto* copy = stmt.as<ir::Copy>();
    if (declare != nullptr && storage_.contains(declare->variable)) {
      for (const auto& [offset, field] : storage_[declare->variable].fields)
        out.push_back({ir::Declare{field.variable}, stmt.position});
    } else if (const Field* field = store != nullptr ? field_at(store->address) : nullptr) {
      out.push_back({ir::Assign{field->variable, store->value}, stmt.position});
    } else if (copy != nullptr && storage_at(fixed_place(copy->destination)) != nullptr) {
      replace_copy(*copy, stmt.position, out);
    } else {
      out.push_back(std::move(stmt));
    }
  }

  void replace_copy(const ir::Copy& copy, const Position& position, ir::Block& out) {
    const Place place = *fixed_place(copy.destination);
    const Expr source =
        copy.source && ir::contains(copy.source, Op::Load) ? define(code_, out, "", copy.source) : copy.source;
    for (const auto& [offset, field] : storage_[place.storage].fields) {
      const std::int64_t into = offset - place.offset;
      if (into < 0 || into >= *ir::as_integer(copy.bytes)) continue;
      const Expr value =
          source ? ir::load(field.type, ir::member(source, into, field.name)) : ir::constant(field.type, 0);
      out.push_back({ir::Assign{field.variable, value}, position});
    }
  }

  ir::Procedure& code_;
  std::map<VariableId, Storage> storage_;
};

}  // namespace

bool promote_storage(ir::Procedure& code) { return Promoter(code).run(); }

}  // namespace acctune::codegen
