#include "codegen/facts.h"

#include <algorithm>
#include <cmath>

#include "codegen/gpu_limits.h"
#include "codegen/launch_values.h"
#include "codegen/overhang.h"

namespace acctune::codegen {
namespace {

using ir::VariableId;
using Kind = analysis::Root::Kind;

/// Leaves room to round a count up to whole tiles and to step past its end.
constexpr double kMostNarrowIterations = 1 << 30;

class Guards {
 public:
  Guards(const Kernel& kernel, Arguments arguments)
      : kernel_(kernel),
        found_(*kernel.analysis),
        arguments_(arguments),
        ranges_(found_.map, launch_values(kernel, arguments)) {}

  bool pass(const analysis::Dependence& guards) const {
    const auto pointers_pass = [&](const analysis::PointerGuard& guard) {
      return are_apart(guard.first, guard.second) ||
             (guard.may_be_equal && address(guard.first) == address(guard.second));
    };
    return std::ranges::all_of(guards.row_tables, [&](VariableId id) { return argument(id).holds_rows; }) &&
           std::ranges::all_of(guards.pointers, pointers_pass) &&
           std::ranges::all_of(guards.dimensions,
                               [&](const analysis::Dimensions& d) { return analysis::are_apart(d, ranges_); });
  }

  bool nothing_overlaps() const {
    std::map<VariableId, bool> written;
    for (const analysis::Access& access : found_.map.accesses) {
      const Kind kind = access.root.kind;
      if (kind == Kind::Local) continue;
      if (kind > Kind::Row || (kind == Kind::Row && !argument(access.root.variable).holds_rows)) return false;
      written[access.root.variable] |= access.writes;
    }
    return std::ranges::all_of(written, [&](const auto& first) {
      return !first.second || std::ranges::all_of(written, [&](const auto& other) {
        return first.first == other.first || are_apart(first.first, other.first);
      });
    });
  }

  /// Any loops of a perfect nest may be collapsed, so it is their product that must fit.
  bool counts_fit() const {
    std::vector<double> products;
    for (const LoopAnalysis& loop : found_.loops) {
      const auto trips = ranges_.trips(loop.header.id);
      const bool is_counted = loop.freedom != Freedom::Sequential;
      // An `int` is taken to bound its own loop, but not a product.
      const ir::Type type = loop.header.start->type;
      const double most = ir::size_of(type) < 4 || type == ir::Type::Int32 ? kMostNarrowIterations : HUGE_VAL;
      const double own = trips ? std::max(static_cast<double>(*trips), 1.0) : most;
      products.push_back(is_counted ? own * (loop.is_whole_body ? products[loop.parent] : 1) : 1);
    }
    return std::ranges::all_of(products, [](double product) { return product <= kMostNarrowIterations; });
  }

 private:
  const Argument& argument(VariableId id) const { return arguments_[found_.parameter_index.at(id)]; }
  DeviceAddress address(VariableId id) const { return argument(id).get<DeviceAddress>(); }

  std::optional<Extent> touched(VariableId id) const {
    const auto bytes = found_.tests_ranges && !argument(id).holds_rows
                           ? accessed_bytes(found_.map, ranges_, {Kind::Parameter, id})
                           : std::nullopt;
    if (bytes)
      return bytes->is_empty() ? Extent() : Extent{address(id) + bytes->lowest, address(id) + bytes->highest + 1};
    return argument(id).extent.is_known() ? std::optional(argument(id).extent) : std::nullopt;
  }

  bool are_apart(VariableId first, VariableId second) const {
    if (found_.cells.contains(first) || found_.cells.contains(second)) return true;
    const auto are_disjoint = [](const Extent& one, const Extent& other) {
      return one.end <= other.begin || other.end <= one.begin;
    };
    const Extent& first_extent = argument(first).extent;
    const Extent& second_extent = argument(second).extent;
    if (first_extent.is_known() && second_extent.is_known() && are_disjoint(first_extent, second_extent)) return true;
    const auto one = touched(first);
    const auto other = touched(second);
    if (one && other && are_disjoint(*one, *other)) return true;
    const bool is_promised = kernel_.region.code[first].is_restrict || kernel_.region.code[second].is_restrict;
    // Where the overlap can be seen, it outweighs the promise.
    const bool is_seen = found_.tests_ranges && accessed_bytes(found_.map, ranges_, {Kind::Parameter, first}) &&
                         accessed_bytes(found_.map, ranges_, {Kind::Parameter, second});
    return is_promised && !is_seen && address(first) != address(second);
  }

  const Kernel& kernel_;
  const KernelAnalysis& found_;
  Arguments arguments_;
  analysis::Ranges ranges_;
};

}  // namespace

Facts establish_facts(const Kernel& kernel, Arguments arguments) {
  Facts facts{.no_overlap = true, .fits_32_bits = true};
  const Guards guards(kernel, arguments);
  const bool is_typical = arguments.empty();
  if (!is_typical) facts = {.no_overlap = guards.nothing_overlaps(), .fits_32_bits = guards.counts_fit()};
  for (const LoopAnalysis& loop : kernel.analysis->loops) {
    if (loop.freedom == Freedom::Parallel && loop.guards.is_guarded() && (is_typical || guards.pass(loop.guards)))
      facts.proven.push_back(loop.header.id);
  }
  return facts;
}

Facts with_sizes(Facts facts, const Kernel& kernel, Arguments arguments) {
  for (size_t index = 0; index < arguments.size(); ++index) {
    const ir::Parameter& parameter = kernel.region.parameters[index];
    if (!kernel.uses[index].deciding || kernel.analysis->host_counters.contains(parameter.variable)) continue;
    if (parameter.passing < ir::Passing::Array) {
      facts.sizes[index] = integer_value(arguments[index], kernel.region.code[parameter.variable].type);
    } else if (arguments[index].get<DeviceAddress>() % kWidestAccess == 0) {
      facts.aligned.push_back(index);
    }
  }
  facts.overhangs = safe_overhangs(kernel, arguments);
  return facts;
}

bool is_parallel(const Kernel& kernel, const Facts& facts, int loop) {
  const LoopAnalysis& found = kernel.analysis->loops[loop];
  return found.freedom == Freedom::Parallel &&
         (!found.guards.is_guarded() || std::ranges::binary_search(facts.proven, loop));
}

ir::Shape shape_of(const Kernel& kernel, Arguments arguments) {
  const analysis::Ranges ranges(kernel.analysis->map, launch_values(kernel, arguments));
  ir::Shape shape;
  for (const LoopAnalysis& loop : kernel.analysis->loops)
    shape.push_back(ranges.trips(loop.header.id).value_or(ir::kUnknownTrips));
  return shape;
}

}  // namespace acctune::codegen
