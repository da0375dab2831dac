// Array and structure constructors, and constants of those kinds.
#include <algorithm>

#include "frontend/fortran/device/lowering.h"
#include "ir/walk.h"

namespace acctune::frontend::fortran {
namespace {

/// Up to this many elements, choosing among them costs less than memory.
constexpr size_t kMostChoices = 8;

template <class Number>
void append_bytes(std::string& bytes, Number number, size_t size = sizeof(Number)) {
  bytes.append(reinterpret_cast<const char*>(&number), size);
}

void append_constant(std::string& bytes, const Expr& constant) {
  if (constant.op == Op::MakeComplex) {
    for (const Expr& part : constant.operands) append_constant(bytes, part);
  } else if (constant.type.category == Category::Character) {
    bytes += constant.text;
  } else if (constant.type.category != Category::Real) {
    append_bytes(bytes, constant.integer, constant.type.kind);
  } else if (constant.type.kind == 4) {
    append_bytes(bytes, static_cast<float>(constant.real));
  } else {
    append_bytes(bytes, constant.real);
  }
}

Object choice_of(Lowering& lowering, const Expr& expr, const Object& model) {
  std::vector<ir::Expr> values;
  values.reserve(expr.operands.size());
  for (const Expr& element : expr.operands) values.push_back(lowering.value(element));
  return Object::computed(expr.type, model.extents(), [=](const Indices& indices) {
    ir::Expr position = int64(0);
    for (size_t dimension = indices.size(); dimension-- > 0;)
      position = position * model.dimensions[dimension].extent + int64(indices[dimension]);
    ir::Expr chosen = values.back();
    for (std::int64_t index = std::ssize(values) - 1; index-- > 0;)
      chosen = ir::select(ir::binary(ir::Op::Equal, position, int64(index)), values[index], chosen);
    return Object::of(model.type, chosen);
  });
}

/// Lays the values of a constructor out in order.
class Filler {
 public:
  explicit Filler(Lowering& lowering) : lowering_(lowering) {}

  ir::Expr count(std::span<const Expr> elements) {
    ir::Expr total = int64(0);
    for (const Expr& element : elements) {
      if (element.op != Op::ImpliedDo) {
        total = total + (element.rank == 0 ? int64(1) : lowering_.evaluate(element).count());
        continue;
      }
      const ir::Expr unknown = builder_.add({.type = ir::Type::Int64});
      lowering_.implied_indices[element.text] = unknown;
      ir::Expr each;
      const ir::Block effects = builder_.collect([&] { each = count(values_of(element)); });
      if (!effects.empty() || ir::mentions(each, unknown->variable))
        lowering_.refuse("an implied 'do' whose values vary in number");
      total = total + trips(element) * each;
    }
    return total;
  }

  void fill(const Object& array, std::span<const Expr> elements, ir::Expr next) {
    for (const Expr& element : elements) {
      if (element.op == Op::ImpliedDo) {
        lowering_.for_each({trips(element)}, [&](const Indices& turn) {
          lowering_.implied_indices[element.text] = lowering_.index(element[0]) + turn[0] * lowering_.index(element[2]);
          fill(array, values_of(element), next + turn[0] * count(values_of(element)));
        });
        next = next + count({&element, 1});
        continue;
      }
      const Object source = lowering_.evaluate(element);
      Object place = source;
      place.kind = Object::Kind::Memory;
      place.expr = array.element({next}).expr;
      place.length = array.length;
      place.at = nullptr;
      pack(place);
      lowering_.copy(place, source);
      next = next + source.count();
    }
  }

 private:
  static std::span<const Expr> values_of(const Expr& loop) { return std::span(loop.operands).subspan(3); }

  ir::Expr trips(const Expr& loop) {
    return at_least_zero(steps_between(lowering_.index(loop[0]), lowering_.index(loop[1]), lowering_.index(loop[2])));
  }

  Lowering& lowering_;
  CodeBuilder& builder_ = lowering_.builder;
};

}  // namespace

Object Lowering::array_constructor(const Expr& expr) {
  Object made{.type = expr.type};
  for (const std::int64_t extent : expr.shape) made.dimensions.push_back({int64(1), int64(extent)});
  const bool is_constant = !expr.shape.empty() && !expr.operands.empty();
  if (expr.type.category == Category::Character) {
    if (!is_constant) refuse("an array constructor of strings");
    made.length = int64(std::ssize(expr[0].text));
  }
  const bool is_number = storage_type(expr.type) != ir::Type::Void;
  if (is_constant && is_number && expr.operands.size() <= kMostChoices) return choice_of(*this, expr, made);
  if (is_constant && expr.type.category != Category::Derived) {
    std::string bytes;
    for (const Expr& element : expr.operands) append_constant(bytes, element);
    made.kind = Object::Kind::Memory;
    made.expr = device.require_table(std::move(bytes));
    pack(made);
    return made;
  }
  Filler filler(*this);
  Object flat = allocate("temporary", {.type = expr.type, .dimensions = {{int64(1), filler.count(expr.operands)}}});
  filler.fill(flat, expr.operands, int64(0));
  if (made.rank() == 0) return flat;
  made.kind = Object::Kind::Memory;
  made.expr = flat.expr;
  pack(made);
  return made;
}

Object Lowering::structure(const Expr& expr) {
  Object made = allocate("temporary", {.type = expr.type});
  for (const Expr& field : expr.operands) {
    const Object member = component(made, *field.symbol);
    if (!field.symbol->is_indirect()) {
      copy(member, evaluate(field[0]));
    } else if (field[0].op == Op::Null || field[0].text == "null") {
      builder.emit(ir::Store{member.descriptor, null_pointer()});
    } else if (field.symbol->is_pointer) {
      aim(member.descriptor, evaluate(field[0]));
    } else {
      refuse("a constructor that allocates a component");
    }
  }
  return made;
}

Object Lowering::constant(const Symbol& symbol) {
  if (!symbol.value) refuse("a constant that Flang could not evaluate");
  Object made = evaluate(symbol.value);
  for (int dimension = 0; dimension < made.rank(); ++dimension)
    made.dimensions[dimension].lower = int64(constant_of(symbol.bounds.at(dimension).lower).value_or(1));
  return made;
}

}  // namespace acctune::frontend::fortran
