#include "codegen/launch_values.h"

#include "ir/arithmetic.h"

namespace acctune::codegen {

std::int64_t integer_value(const Argument& argument, ir::Type type) {
  return type == ir::Type::Bool ? static_cast<std::int64_t>(argument.get<std::uint8_t>() != 0)
                                : ir::wrap(type, argument.get<std::int64_t>());
}

analysis::LaunchValues launch_values(const Kernel& kernel, Arguments arguments) {
  return [&kernel, arguments](ir::VariableId id) -> std::optional<std::int64_t> {
    if (arguments.empty() || !kernel.analysis->known.contains(id)) return std::nullopt;
    return integer_value(arguments[kernel.analysis->parameter_index.at(id)], kernel.region.code[id].type);
  };
}

std::optional<analysis::Interval> accessed_bytes(const analysis::AccessMap& map, const analysis::Ranges& ranges,
                                                 const analysis::Root& root) {
  analysis::Interval hull{INT64_MAX, INT64_MIN};
  for (const analysis::Access& access : map.accesses) {
    if (access.root != root || ranges.is_never_entered(access.loop)) continue;
    const auto offset = ranges.of(access.offset);
    const auto size = ranges.of(access.size);
    if (!offset || !size) return std::nullopt;
    hull = {std::min(hull.lowest, offset->lowest), std::max(hull.highest, offset->highest + size->highest - 1)};
  }
  return hull;
}

}  // namespace acctune::codegen
