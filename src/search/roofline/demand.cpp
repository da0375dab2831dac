#include "search/roofline/demand.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "codegen/launch_values.h"
#include "ir/walk.h"

namespace acctune::search {
namespace {

using analysis::Access;
using analysis::kNoLoop;
using analysis::Root;

/// How far an access moves in each iteration of one loop.
struct Stride {
  double bytes = 0;
  double trips = 0;

  auto operator<=>(const Stride&) const = default;
};

/// The places that an access visits, the longest stride first.
using Lattice = std::vector<Stride>;

/// What is left of the distance between two accesses on one lattice, after the steps that keep them overlapping.
/// It is 0 for the points of a stencil, but not for the members of a record or the planes of separate fields.
double distance_beyond(const Lattice& lattice, double distance) {
  for (const Stride& stride : lattice) {
    const double steps = std::round(distance / stride.bytes);
    if (std::abs(steps) < stride.trips) distance -= steps * stride.bytes;
  }
  return distance;
}

class Counter {
 public:
  Counter(const codegen::Situation& situation, Bytes footprint)
      : situation_(situation), footprint_(static_cast<double>(footprint.count())) {}

  Demand count() {
    std::map<std::pair<Root, bool>, std::vector<const Access*>> by_array;
    for (const Access& access : map_.accesses) {
      if (access.root.kind == Root::Kind::Local || ranges_.is_never_entered(access.loop)) continue;
      if (!access.writes && follows_own_write(access)) continue;
      by_array[{access.root, access.writes}].push_back(&access);
      if (access.is_atomic && access.writes) by_array[{access.root, false}].push_back(&access);
    }
    for (const auto& [array, accesses] : by_array)
      (array.second ? demand_.written : demand_.read) += bytes_of(accesses);
    demand_.read = std::min(demand_.read, footprint_);
    demand_.written = std::min(demand_.written, footprint_);
    add_operations(situation_.kernel.region.code.body, 1);
    return demand_;
  }

 private:
  /// What an iteration has just written need not come from memory.
  bool follows_own_write(const Access& read) const {
    return std::any_of(map_.accesses.data(), &read, [&](const Access& earlier) {
      return earlier.writes && !earlier.is_atomic && earlier.guarding == analysis::Guarding::None &&
             earlier.root == read.root && earlier.offset == read.offset && earlier.row == read.row &&
             map_.is_within(read.loop, earlier.loop);
    });
  }

  /// The mean, for a triangular loop. Nullopt if data decides it.
  std::optional<double> trips_of(int loop) {
    const auto& trips = map_.loops[loop].trips;
    const auto range = trips ? ranges_.of(*trips) : std::nullopt;
    if (!range || range->lowest != range->highest) demand_.is_estimate = true;
    if (!range) return std::nullopt;
    return static_cast<double>(std::max<std::int64_t>(range->lowest, 0) + std::max<std::int64_t>(range->highest, 0)) /
           2;
  }

  std::optional<double> constant(const analysis::Polynomial& value) const {
    const auto range = ranges_.of(value);
    if (!range || range->lowest != range->highest) return std::nullopt;
    return static_cast<double>(range->lowest);
  }

  /// With the offset of its origin. Nullopt unless the access is affine in the counters.
  std::optional<std::pair<Lattice, double>> lattice_of(const Access& access) {
    Lattice lattice;
    analysis::Polynomial rest = access.offset;
    for (int loop = access.loop; loop != kNoLoop; loop = map_.loops[loop].parent) {
      const analysis::Polynomial slope = rest.coefficient_of(map_.loops[loop].counter);
      const std::optional<double> bytes = constant(slope);
      if (bytes == 0.0) continue;
      const std::optional<double> trips = trips_of(loop);
      if (!bytes || !trips) return std::nullopt;
      lattice.push_back({std::abs(*bytes), *trips});
      rest = rest - slope * analysis::Polynomial::of(map_.loops[loop].counter);
    }
    std::ranges::sort(lattice, std::greater());
    const std::optional<double> origin = constant(rest);
    return origin ? std::optional(std::pair(lattice, *origin)) : std::nullopt;
  }

  double size_of_array(const Root& root) const {
    const auto& parameters = situation_.kernel.analysis->parameter_index;
    const auto parameter = parameters.find(root.variable);
    const bool is_named = root.kind == Root::Kind::Parameter || root.kind == Root::Kind::Row;
    if (!is_named || parameter == parameters.end()) return footprint_;
    const codegen::Extent& extent = situation_.arguments[parameter->second].extent;
    return static_cast<double>(extent.end - extent.begin);
  }

  /// From the first byte that they may touch to the last.
  double span_of(std::span<const Access* const> accesses) const {
    const double whole = size_of_array(accesses.front()->root);
    analysis::Interval hull{INT64_MAX, INT64_MIN};
    for (const Access* access : accesses) {
      const auto offset = ranges_.of(access->offset);
      const auto size = ranges_.of(access->size);
      if (!offset || !size || access->root.kind != Root::Kind::Parameter) return whole;
      hull = {std::min(hull.lowest, offset->lowest), std::max(hull.highest, offset->highest + size->highest)};
    }
    return std::min(whole, static_cast<double>(hull.highest - hull.lowest));
  }

  /// Accesses on unlike lattices may touch the same bytes, so only the largest counts.
  double bytes_of(std::span<const Access* const> accesses) {
    struct Pattern {
      std::vector<double> origins;
      double bytes = 0;
    };
    std::map<Lattice, Pattern> patterns;
    double most = 0;
    for (const Access* access : accesses) {
      const auto place = access->root.kind == Root::Kind::Parameter ? lattice_of(*access) : std::nullopt;
      const std::optional<double> size = constant(access->size);
      if (!place || !size || access->guarding != analysis::Guarding::None) demand_.is_estimate = true;
      if (!place || !size) return span_of(accesses);
      const auto& [lattice, origin] = *place;
      Pattern& pattern = patterns[lattice];
      const auto overlaps = [&](double other) { return distance_beyond(place->first, place->second - other) == 0; };
      if (std::ranges::any_of(pattern.origins, overlaps)) continue;
      pattern.origins.push_back(origin);
      double bytes = *size;
      for (const Stride& stride : lattice) bytes *= stride.trips;
      most = std::max(most, pattern.bytes += bytes);
    }
    return std::min(most, span_of(accesses));
  }

  void add_operations(const ir::Expr& expr, double times) {
    const bool is_arithmetic = (expr->op >= ir::Op::Add && expr->op <= ir::Op::Divide) || expr.is(ir::Op::Math);
    if (!is_arithmetic || !ir::is_floating(expr->type)) return;
    double count = expr.is(ir::Op::Math) && expr->name.starts_with("fma") ? 2 : 1;
    if (ir::is_complex(expr->type)) count = expr->op <= ir::Op::Subtract ? 2 : 6;
    (ir::part_type(expr->type) == ir::Type::Float32 ? demand_.single_operations : demand_.double_operations) +=
        count * times;
  }

  /// A loop whose trips are not known counts once, and a branch half.
  void add_operations(const ir::Block& block, double times) {
    for (const ir::Stmt& stmt : block) {
      ir::for_each_expr(stmt, [&](const ir::Expr& whole) {
        ir::walk(whole, [&](const ir::Expr& expr) { add_operations(expr, times); });
      });
      const double before = demand_.operations();
      const auto* loop = stmt.as<ir::Loop>();
      double repeats = stmt.is<ir::If>() ? 0.5 : 1;
      if (loop != nullptr && loop->id >= 0) repeats = trips_of(loop->id).value_or(1);
      ir::for_each_block(stmt, [&](const ir::Block& inner) { add_operations(inner, times * repeats); });
      const bool is_uncertain = loop != nullptr ? ir::exits_early(*loop) : demand_.operations() > before;
      if (is_uncertain || stmt.is<ir::Continue>() || stmt.is<ir::Goto>()) demand_.is_estimate = true;
    }
  }

  const codegen::Situation& situation_;
  double footprint_;
  const analysis::AccessMap& map_ = situation_.kernel.analysis->map;
  analysis::Ranges ranges_{map_, codegen::launch_values(situation_.kernel, situation_.arguments)};
  Demand demand_;
};

}  // namespace

Demand demand_of(const codegen::Situation& situation, Bytes footprint) { return Counter(situation, footprint).count(); }

}  // namespace acctune::search
