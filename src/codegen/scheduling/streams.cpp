#include "codegen/scheduling/streams.h"

#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "codegen/gpu_limits.h"
#include "codegen/launch_values.h"

namespace acctune::codegen {
namespace {

using analysis::Polynomial;

class Finder {
 public:
  explicit Finder(const LoopTree& tree)
      : tree_(tree),
        map_(tree.situation.kernel.analysis->map),
        ranges_(map_, tree.situation.arguments.empty()
                          ? [](ir::VariableId) { return std::optional(kTypicalSize); }
                          : launch_values(tree.situation.kernel, tree.situation.arguments)) {}

  std::vector<Stream> run() const {
    std::map<std::tuple<analysis::Root, int, bool, Polynomial, Polynomial>,
             std::pair<const analysis::Access*, std::set<double>>>
        groups;
    std::set<std::tuple<analysis::Root, int, Polynomial, Polynomial>> stored;
    for (const analysis::Access& access : map_.accesses) {
      if (access.root.kind == analysis::Root::Kind::Local || access.loop == analysis::kNoLoop) continue;
      // What was just stored is still in a register.
      const std::tuple element(access.root, access.loop, access.row, access.offset);
      if (access.writes) stored.insert(element);
      if (!access.writes && stored.contains(element)) continue;
      Polynomial moving;
      for (const auto& [monomial, coefficient] : access.offset.terms()) {
        if (std::ranges::any_of(monomial,
                                [&](analysis::AtomId id) { return map_.atoms[id].scope != analysis::kNoLoop; }))
          moving += Polynomial(coefficient, monomial);
      }
      auto& [first, offsets] = groups[{access.root, access.loop, access.writes, access.row, moving}];
      first = &access;
      offsets.insert(typical(access.offset - moving));
    }
    std::vector<Stream> streams;
    streams.reserve(groups.size());
    for (const auto& [key, group] : groups) streams.push_back(make_stream(*group.first, group.second));
    return streams;
  }

 private:
  double typical(const Polynomial& value) const {
    const auto range = ranges_.of(value);
    return range ? (static_cast<double>(range->lowest) + static_cast<double>(range->highest)) / 2 : kTypicalSize;
  }

  double stride_of(const analysis::Access& access, int loop) const {
    constexpr double kShortRow = 20;
    const analysis::AtomId counter = map_.loops[loop].counter;
    const auto follows = [&](const Polynomial& value, bool counts_counter) {
      return std::ranges::any_of(value.atoms(), [&](analysis::AtomId id) {
        return (counts_counter || id != counter) && map_.atoms[id].depends.contains(loop);
      });
    };
    if (follows(access.row, true) || access.root.kind == analysis::Root::Kind::Unknown) return kScattered;
    double stride = std::abs(typical(access.offset.coefficient_of(counter)));
    for (const analysis::AtomId id : access.offset.atoms()) {
      if (id == counter || !map_.atoms[id].depends.contains(loop)) continue;
      // An inner loop that starts where data says most often goes on where the last one ended.
      const auto inner = std::ranges::find(map_.loops, id, &analysis::LoopRange::counter);
      if (inner == map_.loops.end()) return kScattered;
      if (tree_.loops[inner - map_.loops.begin()].is_triangular) continue;
      stride += kShortRow * std::abs(typical(access.offset.coefficient_of(id)));
    }
    return stride;
  }

  Stream make_stream(const analysis::Access& access, const std::set<double>& offsets) const {
    Stream stream{.loop = access.loop,
                  .writes = access.writes,
                  .size = typical(access.size),
                  .accesses = static_cast<double>(offsets.size())};
    for (int loop = access.loop; loop != analysis::kNoLoop; loop = tree_.loops[loop].parent) {
      stream.loops.push_back(loop);
      stream.strides.push_back(stride_of(access, loop));
    }
    std::vector<size_t> order(stream.loops.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, std::greater(), [&](size_t k) { return stream.strides[k]; });
    std::vector<double> rests(offsets.begin(), offsets.end());
    const double middle = rests[rests.size() / 2];
    for (double& rest : rests) rest -= middle;
    stream.halos.resize(order.size());
    for (const size_t k : order) {
      const double stride = stream.strides[k];
      if (stride == 0) break;
      std::set<double> steps;
      for (double& rest : rests) rest -= *steps.insert(std::round(rest / stride)).first * stride;
      stream.halos[k] = static_cast<double>(steps.size() - 1);
    }
    stream.width = std::min(std::ranges::max(rests) - std::ranges::min(rests), stream.size * stream.accesses);
    find_phase(access, middle, stream);
    return stream;
  }

  /// `middle` is the part of the middle point's offset that no loop moves.
  void find_phase(const analysis::Access& access, double middle, Stream& stream) const {
    const Situation& situation = tree_.situation;
    const size_t walking = std::ranges::find(stream.strides, stream.size) - stream.strides.begin();
    if (walking == stream.strides.size() || stream.size == 0 || access.root.kind != analysis::Root::Kind::Parameter)
      return;
    const analysis::AtomId counter = map_.loops[stream.loops[walking]].counter;
    const std::optional<Polynomial>& start = map_.atoms[counter].lower;
    const auto first = start ? ranges_.of(*start) : std::nullopt;
    if (!first || first->lowest != first->highest || typical(access.offset.coefficient_of(counter)) < 0) return;
    std::int64_t period = kCacheLine;
    for (size_t k = 0; k < stream.strides.size(); ++k) {
      if (k != walking) period = stream.strides[k] < kScattered ? std::gcd(period, std::llround(stream.strides[k])) : 1;
    }
    DeviceAddress address = std::llround(middle) + first->lowest * std::llround(stream.size);
    if (!situation.arguments.empty())
      address +=
          situation.arguments[situation.kernel.analysis->parameter_index.at(access.root.variable)].get<DeviceAddress>();
    stream.walking_loop = stream.loops[walking];
    stream.period = static_cast<int>(period);
    stream.phase = static_cast<int>(address % period);
  }

  const LoopTree& tree_;
  const analysis::AccessMap& map_;
  analysis::Ranges ranges_;
};

}  // namespace

double Stream::stride_along(int around) const {
  const size_t k = std::ranges::find(loops, around) - loops.begin();
  return k < strides.size() ? strides[k] : 0;
}

bool Stream::is_aligned(double bytes, double shift) const {
  return period >= bytes && std::fmod(phase - shift * size, bytes) == 0;
}

double Stream::footprint(const std::vector<double>& extents, double granule, bool with_halos,
                         double on_boundary) const {
  std::vector<std::pair<double, double>> steps;
  for (size_t k = 0; k < loops.size(); ++k) {
    if (strides[k] > 0) steps.emplace_back(strides[k], extents[loops[k]] + (with_halos ? halos[k] : 0));
  }
  std::ranges::sort(steps);
  double run = size + (with_halos ? width : 0);
  double runs = 1;
  for (const auto& [stride, extent] : steps) {
    if (stride <= std::max(run, granule)) {
      run += stride * (extent - 1);
    } else {
      runs *= extent;
    }
  }
  return runs * std::lerp((run - std::min(size, granule)) / granule + 1, std::ceil(run / granule), on_boundary);
}

std::vector<Stream> find_streams(const LoopTree& tree) { return Finder(tree).run(); }

std::vector<Waits> find_waits(const LoopTree& tree) {
  const std::vector<analysis::Access>& accesses = tree.situation.kernel.analysis->map.accesses;
  std::set<analysis::Root> written;
  for (const analysis::Access& access : accesses)
    if (access.writes) written.insert(access.root);
  std::vector<Waits> waits(tree.loops.size());
  std::set<int> after_a_store;
  std::set<std::tuple<int, analysis::Root, analysis::Polynomial>> met;
  for (const analysis::Access& access : accesses) {
    if (access.loop == analysis::kNoLoop || access.root.kind != analysis::Root::Kind::Parameter || access.is_atomic)
      continue;
    const bool is_new = met.emplace(access.loop, access.root, access.offset).second;
    if (access.writes) after_a_store.insert(access.loop);
    if (access.writes || !is_new) continue;
    ++waits[access.loop].loads;
    if (written.contains(access.root) && after_a_store.erase(access.loop) > 0) ++waits[access.loop].after_stores;
  }
  return waits;
}

}  // namespace acctune::codegen
