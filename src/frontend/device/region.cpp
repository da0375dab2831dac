#include "frontend/device/region.h"

#include "frontend/common/constructs.h"
#include "frontend/device/lowering.h"
#include "frontend/device/region_inputs.h"

namespace acctune::frontend {
namespace {

using directive::ClauseKind;

/// A firstprivate scalar is a parameter like any other, so this is for arrays, sections and records.
void copy_first_private(Lowering& lowering, const Item& item) {
  const QualType type = item.base->getType();
  const bool is_scalar = item.is_whole() && !is_aggregate(type) && declared_array(item.base).isNull();
  if (is_scalar || is_closure(type)) return;
  if (is_std_vector(type))
    lowering.program.fail(item.base->getExprLoc(), "a std::vector cannot be firstprivate", "use copyin");
  const ir::Expr source = lowering.inputs->private_copy(item);
  const VariableUses& uses = lowering.functions.uses(lowering.function);
  const Stmt* body = item.construct->body();
  if (uses.may_write_through(body, *item.path) || (type->isPointerType() && uses.may_change(body, *item.path))) {
    lowering.make_private(item, source);
    lowering.inputs->protect(item);
  } else {
    lowering.bind(*item.path, type->isPointerType() ? Place::of(source) : Place::at(source));
  }
}

void apply_private_clauses(Lowering& lowering, const Construct& construct) {
  for (const Item& item : construct.items) {
    if (!item.is_private()) continue;
    if (!item.path)
      lowering.program.fail(item.base->getExprLoc(),
                            fmt::format("'{}' is no variable, so it cannot be private", item.variable->whole.text));
    if (!mentions(construct.body(), *item.path)) continue;
    if (item.kind() == ClauseKind::Firstprivate) {
      copy_first_private(lowering, item);
      continue;
    }
    lowering.inputs->protect(item);
    if (!directive::is_loop(construct.kind())) lowering.make_private(item);
  }
}

LoweredRegion lower_once(DeviceFunctions& functions, const Construct& construct, Addressed& addressed) {
  const Program& program = functions.program();
  Builder builder(addressed);
  builder.position = program.position(construct.pragma->location);
  Lowering lowering(functions, builder, construct.function, nullptr);
  RegionInputs inputs(lowering, construct);
  lowering.inputs = &inputs;

  ir::Region region{.construct = construct_of(construct.kind()),
                    .function = construct.function->getNameAsString(),
                    .site = program.site_of(construct)};
  apply_private_clauses(lowering, construct);
  if (directive::is_loop(construct.kind())) {
    lowering.loop(construct.body(), &construct);
  } else {
    region.reductions = lowering.reductions(construct);
    lowering.statement(construct.body());
  }
  // These come last, so that tuning them leaves the numbers of the other variables alone.
  region.sizes =
      region_sizes(construct.directive(), [&](const Factors& factors) { return inputs.size(construct, factors); });
  region.parameters = std::move(inputs.parameters);
  region.code = std::move(builder).finish(std::move(inputs.prologue));
  return {std::move(region), std::move(inputs.launch), std::move(inputs.notes)};
}

}  // namespace

LoweredRegion lower_region(DeviceFunctions& functions, const Construct& construct) {
  // How a variable is passed depends on what all the code does with it, so lowering repeats until it learns no more.
  Addressed addressed;
  const auto learnt = [&] {
    return addressed.size() + functions.globals.size() + functions.followed.size() + functions.changed.size();
  };
  while (true) {
    const size_t known = learnt();
    LoweredRegion lowered = lower_once(functions, construct, addressed);
    if (known == learnt()) return lowered;
  }
}

}  // namespace acctune::frontend
