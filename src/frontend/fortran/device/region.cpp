#include "frontend/fortran/device/region.h"

#include <fmt/ranges.h>

#include "directive/print.h"
#include "frontend/common/diagnostics.h"
#include "frontend/fortran/device/lowering.h"
#include "frontend/fortran/device/region_inputs.h"

namespace acctune::frontend::fortran {
namespace {

using directive::ClauseKind;

struct Lowered {
  ir::Region region;
  HostLaunch launch;
  std::vector<std::string> assumptions;
  std::vector<Diagnostic> notes;
  std::vector<std::pair<std::string, std::string>> obstacles;
};

void apply_private_clauses(Lowering& lowering, const Construct& construct) {
  for (const Item& item : construct.items) {
    if (item.kind() != ClauseKind::Private && item.kind() != ClauseKind::Firstprivate) continue;
    if (item.path.empty())
      lowering.program.fail(construct.line,
                            fmt::format("'{}' is no variable, so it cannot be private", item.variable->whole.text));
    const Symbol& symbol = item.symbol();
    // A firstprivate number is a parameter like any other.
    const bool is_number = symbol.rank() == 0 && !symbol.is_indirect() && storage_type(symbol.type) != ir::Type::Void;
    if (!lowering.uses.named.contains(item.path[0]) || (is_number && item.kind() == ClauseKind::Firstprivate)) continue;
    lowering.inputs->protect(item);
    if (item.kind() == ClauseKind::Private) {
      if (!directive::is_loop(construct.kind())) lowering.make_private(item);
    } else if (const Object source = lowering.inputs->private_copy(item); lowering.uses.may_change(item.path)) {
      lowering.make_private(item, &source);
    } else {
      lowering.objects[item.path] = source;
    }
  }
}

Lowered lower(DeviceCode& device, const Construct& construct, HostValues& values, Strides strides) {
  const Uses uses = device.uses.of(construct.body());
  CodeBuilder builder;
  Lowering lowering(device, builder, uses, nullptr);
  lowering.move_to(construct.line);
  RegionInputs inputs(lowering, construct, values, strides);
  lowering.inputs = &inputs;

  ir::Region region{.construct = construct_of(construct.kind()),
                    .function = name_of(*construct.unit),
                    .site = device.program.site_of(construct)};
  apply_private_clauses(lowering, construct);
  lowering.run_frame(construct.body(), nullptr, [&] {
    if (directive::is_loop(construct.kind())) {
      lowering.loop(construct.body()[0], &construct);
    } else {
      region.reductions = lowering.reductions(construct);
      lowering.statements(construct.body());
    }
  });
  // These come last, so that tuning them leaves the numbers of the other variables alone.
  region.sizes =
      region_sizes(construct.directive, [&](const Factors& factors) { return inputs.size(construct, factors); });
  region.parameters = std::move(inputs.parameters);
  region.code = std::move(builder).finish(std::move(inputs.prologue));
  return {std::move(region), std::move(inputs.launch), std::move(inputs.assumptions), std::move(inputs.notes),
          std::move(inputs.obstacles)};
}

HostLaunch add(Lowered lowered, ir::Module& module) {
  lowered.launch.region = static_cast<int>(module.regions.size());
  module.regions.push_back(std::move(lowered.region));
  return std::move(lowered.launch);
}

}  // namespace

Launches lower_region(DeviceCode& device, const Construct& construct, ir::Module& module,
                      std::vector<Diagnostic>& notes) {
  Launches launches{HostValues(construct.scope)};
  Lowered usual = lower(device, construct, launches.values, Strides::Contiguous);
  for (Diagnostic& note : usual.notes) add_once(notes, std::move(note));
  launches.is_usual = fmt::to_string(fmt::join(usual.assumptions, " && "));
  launches.obstacles = std::move(usual.obstacles);
  launches.usual = add(std::move(usual), module);
  if (launches.is_usual.empty()) return launches;
  Lowered strided = lower(device, construct, launches.values, Strides::Any);
  strided.region.function += " (strided)";
  launches.strided = add(std::move(strided), module);
  return launches;
}

}  // namespace acctune::frontend::fortran
