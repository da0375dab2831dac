// The private, firstprivate and reduction clauses, and the atomic construct.
#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "directive/print.h"
#include "frontend/common/constructs.h"
#include "frontend/fortran/device/lowering.h"
#include "frontend/fortran/device/region_inputs.h"
#include "ir/walk.h"

namespace acctune::frontend::fortran {
namespace {

const Path& path_of(const Lowering& lowering, const Item& item) {
  if (!item.path.empty()) return item.path;
  lowering.program.fail(
      item.construct->line,
      fmt::format("'{}' takes variables, their components and sections of those", directive::to_string(item.kind())));
}

/// The bounds of the item's section.
std::vector<Dimension> section_of(Lowering& lowering, const Item& item, std::vector<Dimension> dimensions) {
  for (size_t index = 0; index < item.variable->subscripts.size(); ++index) {
    const auto& [first, last, is_range] = item.variable->subscripts[index];
    auto& [lower, extent, stride, most] = dimensions[index];
    const ir::Expr start = first ? lowering.index(item.construct->operand(*first)) : lower;
    if (last) {
      extent = at_least_zero(lowering.index(item.construct->operand(*last)) - start + 1);
    } else if (!is_range) {
      extent = int64(1);
    } else if (extent && first) {
      extent = at_least_zero(lower + extent - start);
    }
    lower = start;
  }
  return dimensions;
}

void add_fields(const Lowering& lowering, const Type& type, std::int64_t offset, ir::Reduction& reduction) {
  if (type.category == Category::Derived) {
    for (const Symbol* part : type.record->components) {
      if (part->is_indirect() || part->role != Role::Variable)
        lowering.refuse("a reduction of a record with pointers or allocatables");
      for (std::int64_t inside = 0; inside < storage_bytes(*part); inside += size_of(part->type))
        add_fields(lowering, part->type, offset + offset_of(*type.record, *part) + inside, reduction);
    }
    return;
  }
  const ir::Type stored = storage_type(type);
  if (stored == ir::Type::Void || !can_reduce(reduction.reducer, stored))
    lowering.program.fail(lowering.line,
                          fmt::format("this operator cannot reduce a value of type {}", to_string(type)));
  reduction.fields.push_back({offset, stored});
}

}  // namespace

Object Lowering::model_of(const Path& path) {
  const bool is_bound = std::ranges::any_of(objects, [&](const auto& entry) { return starts_with(path, entry.first); });
  if (!is_bound && inputs != nullptr && inputs->is_outside(*path[0])) return inputs->model_of(path);
  return path.back()->rank() == 0 && storage_type(path.back()->type) != ir::Type::Void
             ? Object{.type = path.back()->type}
             : variable(path);
}

void Lowering::make_private(const Item& item, const Object* source) {
  const Path& path = path_of(*this, item);
  if (!uses.named.contains(path[0])) return;
  if (item.symbol().is_pointer && uses.repointed.contains(path)) {
    objects[path] = new_pointer(item.symbol(), source);
    return;
  }
  Object model = source != nullptr ? *source : model_of(path);
  model.dimensions = section_of(*this, item, model.dimensions);
  const Object own = create(path, model);
  if (source == nullptr) return;
  for_each(own.extents(), [&](const Indices& indices) {
    Indices subscripts;
    for (const Dimension& dimension : own.dimensions)
      subscripts.push_back(dimension.lower + indices[subscripts.size()]);
    copy(own.element(indices), source->subscripted(subscripts));
  });
}

ir::Reduction Lowering::reduction(const Path& path, directive::Operator written, const Item* item) {
  ir::Reduction made{.reducer = reducer_of(written)};
  add_fields(*this, path.back()->type, 0, made);
  Object target = variable(path);
  if (target.kind == Object::Kind::Variable) return {made.reducer, target.expr->variable};
  if (target.kind != Object::Kind::Memory) refuse(fmt::format("a reduction into '{}'", to_string(path)));

  // The loop must reach the data through one variable, which the reduction can then point at a private copy.
  if (!target.expr.is(ir::Op::Variable)) {
    const ir::Expr pointer = builder.declare({to_string(path), ir::Type::Pointer});
    builder.assign(pointer, std::exchange(target.expr, pointer));
    objects[path] = target;
  }
  made.variable = target.expr->variable;
  made.stride = size_of(target.type);
  made.first_byte = int64(0);
  ir::Expr to_last = int64(0);
  const std::vector<Dimension> section =
      item != nullptr ? section_of(*this, *item, target.dimensions) : target.dimensions;
  for (size_t index = 0; index < section.size(); ++index) {
    const auto& [lower, extent, stride, most] = section[index];
    if (!extent)
      program.fail(line, fmt::format("the size of '{}' is not known", to_string(path)), "name a section, as in a(1:n)");
    const ir::Expr& origin = target.dimensions[index].lower;
    if (lower != origin) made.first_byte = made.first_byte + (lower - origin) * stride;
    to_last = to_last + (extent - 1) * (stride / made.stride);
  }
  made.count = to_last + 1;
  return made;
}

std::vector<ir::Reduction> Lowering::reductions(const Construct& construct) {
  std::vector<ir::Reduction> found;
  for (const Item& item : construct.items)
    if (item.kind() == directive::ClauseKind::Reduction)
      found.push_back(reduction(path_of(*this, item), item.clause->reduction, &item));
  return found;
}

int Lowering::positive_constant(const Construct& construct, const directive::Text& argument) const {
  const std::int64_t number = constant_of(construct.operand(argument)).value_or(0);
  if (number <= 0 || number > std::numeric_limits<int>::max())
    throw UserError(program.position(construct.line, argument.offset),
                    fmt::format("'{}' must be a positive integer constant here", argument.text));
  return static_cast<int>(number);
}

void Lowering::atomic(const Construct& construct) {
  const AtomicForm form = atomic_form(program, construct);
  move_to(construct.body()[0].line);
  const Object target = evaluate(*form.target);
  if (target.kind != Object::Kind::Memory) refuse("an atomic operation on this variable");
  const ir::Expr old = builder.declare({.type = scalar_type(target.type)});
  ir::Expr changed;
  atomic_target = {form.target, Object::of(target.type, old)};
  if (form.update != nullptr) {
    ir::Block effects = builder.collect([&] { changed = ir::cast(old->type, value(form.update->exprs[1])); });
    if (ir::variable_use(effects).touches(old->variable))
      program.fail(line, "this update is too involved to be atomic",
                   "compute the operand first, then write 'x = x op operand'");
    builder.append(std::move(effects));
    if (form.captures_new) changed = builder.with_fixed_operands(changed, old->variable);
  }
  builder.emit(ir::Atomic{target.expr, old->variable, changed});
  if (form.captures_new) atomic_target->second.expr = changed;
  const ir::Expr captured = form.capture != nullptr ? value(form.capture->exprs[1]) : ir::Expr();
  atomic_target.reset();
  if (captured) write(evaluate(form.capture->exprs[0]), captured);
}

}  // namespace acctune::frontend::fortran
