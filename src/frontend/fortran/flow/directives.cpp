#include <algorithm>

#include "frontend/common/flow_directives.h"
#include "frontend/fortran/flow/effects.h"
#include "frontend/fortran/layout.h"

namespace acctune::frontend::fortran {
namespace {

using directive::ClauseKind;
using host::Action;
using host::Use;

bool holds_only_numbers(const Type& type) {
  if (type.is_polymorphic || type.category == Category::None) return false;
  return type.record == nullptr || (!type.record->name.ends_with("ptr") &&
                                    std::ranges::all_of(type.record->components, [](const Symbol* component) {
                                      return component->role == Role::Variable && !component->is_indirect() &&
                                             holds_only_numbers(component->type);
                                    }));
}

/// The variables that some clause of the construct, or of a loop in it, gives copies of their own.
std::set<const Symbol*> private_variables(const Stmt& construct) {
  std::set<const Symbol*> found;
  walk(construct, [&](const Stmt& stmt) {
    for (const Item& item :
         stmt.construct != nullptr ? std::span<const Item>(stmt.construct->items) : std::span<const Item>()) {
      if (item.kind() == ClauseKind::Private || item.kind() == ClauseKind::Firstprivate)
        found.insert(item.designator.front().symbol);
    }
  });
  return found;
}

std::set<std::string> shared_names(const ir::Region& region) {
  std::set<std::string> shared;
  for (const ir::Parameter& parameter : region.parameters) {
    if (parameter.passing == ir::Passing::SharedScalar || parameter.passing == ir::Passing::Array)
      shared.insert(region.code[parameter.variable].name);
  }
  return shared;
}

}  // namespace

void Effects::device_code(const Stmt& stmt) {
  const std::set<const Symbol*> outer = private_;
  private_.merge(private_variables(stmt));
  // Only a statement that is no step of its own, such as `do concurrent`, can hold such a directive here.
  if (open_.size() > 1 && is_for_host(stmt.construct->kind())) give_up();
  block(stmt.body);
  private_ = outer;
}

void Effects::add_item(host::Item item, const Object& object) {
  const Symbol& symbol = *object.symbol;
  item.base = data_of(object);
  item.is_scalar = symbol.shape == Shape::Scalar && storage_type(symbol.type) != ir::Type::Void;
  item.is_plain = holds_only_numbers(symbol.type) && symbol.role == Role::Variable && element_bytes(symbol) &&
                  !symbol.is_equivalenced;
  item.stride = symbol.role == Role::Variable ? element_bytes(symbol).value_or(0) : 0;
  // The copy of a dummy stands for it only as long as nothing asks for its address.
  if (Memory::is_copied(symbol)) item.is_plain = false;
  if (item.is_whole && symbol.rank() > 0 && is_contiguous(symbol)) item.bounds = {memory.constant(0), size_of(object)};
  // An explicit-shape dummy may be just the start of its actual argument.
  item.is_whole = item.is_whole && symbol.rank() > 0 && (!symbol.is_dummy || symbol.shape != Shape::Explicit) &&
                  symbol.common_block == nullptr;
  if (item.action == Action::Other) {
    for (const Use use : {Use::Read, Use::Write}) conditionally([&] { access(item.base, 0, use); });
  }
  const host::Item& added = step_->items.emplace_back(std::move(item));
  if (added.is_plain || added.is_scalar || added.base == kNone) return;
  access(added.base, 0, Use::Read);
  add_pointed_to_items(memory, *step_);
}

void Effects::add_named(const Item& named) {
  Object object = object_of(*named.designator.front().symbol);
  bool has_pointer = false;
  for (const Part& part : std::span(named.designator).subspan(1)) {
    const TermId record = data_of(object);
    object = component_of(object, object.symbol->rank() > 0 ? memory.somewhere(record) : record, *part.symbol);
    has_pointer = has_pointer || part.symbol->is_pointer;
  }
  const std::optional<Action> action = flow_action(named.construct->kind(), *named.clause);
  if (action) {
    add_item({.name = named.variable->whole.text,
              .action = *action,
              .base_text = has_pointer ? "" : to_string(named.path),
              .is_whole = named.is_whole()},
             object);
  } else if (named.kind() == ClauseKind::Firstprivate) {
    access(place_of(object), Use::Read);
  } else {
    data_of(object);
  }
}

void Effects::add_implied(const Construct& construct, const ir::Region& region) {
  const std::set<std::string> shared = shared_names(region);
  const auto is_named = [&](const Symbol* symbol) {
    return std::ranges::any_of(construct.items, [&](const Item& item) {
      return item.path == Path{symbol} && item.kind() != ClauseKind::Reduction;
    });
  };
  const auto is_outer = [&](const Symbol* symbol) {
    return encloses(symbol->owner, construct.scope) || is_global(*symbol);
  };
  std::vector<const Symbol*> mentioned;
  const auto mention = [&](const Expr& expr) {
    if (expr.op == Op::Name && is_designator(expr) && is_outer(expr.symbol) &&
        std::ranges::count(mentioned, expr.symbol) == 0)
      mentioned.push_back(expr.symbol);
    // An internal procedure or a statement function may use its host's variables, which then have no item here.
    if (expr.op == Op::Call && (is_internal(*expr.symbol) || expr.symbol->value))
      step_->barrier = "its region calls an internal procedure";
  };
  walk(construct.body(), [&](const Stmt& stmt) {
    for_each_expr(stmt, [&](const Expr& expr) { walk(expr, mention); });
    if (stmt.construct == nullptr) return;
    for (const auto& [offset, operand] : stmt.construct->operands) walk(operand, mention);
  });
  const std::set<const Symbol*> own_copies = private_variables(*construct.stmt);
  for (const Symbol* symbol : mentioned) {
    if (is_named(symbol)) continue;
    const bool is_number = symbol->rank() == 0 && storage_type(symbol->type) != ir::Type::Void;
    if (is_number && !shared.contains(symbol->name)) {
      value(reference_to(symbol));
    } else if (!own_copies.contains(symbol) || shared.contains(symbol->name)) {
      add_item({.name = symbol->name,
                .action = Action::Copy,
                .base_text = symbol->name,
                .is_implied = true,
                .is_whole = true},
               object_of(*symbol));
    }
  }
}

void Effects::directive(const Construct& construct, const ir::Region* region) {
  step_->is_irregular = is_irregular(construct.directive);
  for (const Item& item : construct.items) add_named(item);
  for (const auto& [offset, operand] : construct.operands) value(operand);
  if (region != nullptr) add_implied(construct, *region);
}

}  // namespace acctune::frontend::fortran
