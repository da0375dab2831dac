// The space is too large to list, so schedules are drawn at random and the cost model thins them out.
#include "search/schedule_space.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <map>
#include <random>
#include <ranges>
#include <set>

#include "codegen/gpu_limits.h"

namespace acctune::search {
namespace {

using codegen::LoopTree;

constexpr size_t kDrawsPerCandidate = 8;

int most_work(const ir::Schedule& schedule) {
  int most = 1;
  for (const ir::Nest& nest : schedule.nests) {
    int work = 1;
    for (const ir::Axis& axis : nest.axes) work *= axis.work;
    most = std::max(most, work);
  }
  return most;
}

class Drawer {
 public:
  Drawer(const LoopTree& tree, const codegen::CostModel& model, std::uint64_t seed)
      : tree_(tree), model_(model), random_(seed) {}

  ir::Schedule draw() {
    schedule_ = {};
    const int threads =
        is_gpu() ? pick({32, 64, 128, 128, 128, 256, 256, 256, 512, 1024}) : pick({1, 8, 64, 256, 1024});
    for (const int root : tree_.roots_in(analysis::kNoLoop)) spread(root, threads, true);
    const bool has_gangs =
        std::ranges::any_of(schedule_.nests, [](const ir::Nest& nest) { return nest.axes.front().gang; });
    const codegen::Situation& situation = tree_.situation;
    if (const int window = model_.contention().window(); window > 0 && chance(0.8))
      schedule_.combine = std::max(1, window / pick({1, 1, 1, 4}));
    const bool reduces = !situation.kernel.region.reductions.empty() || schedule_.combine > 0;
    if (is_gpu() && has_gangs && !situation.kernel.analysis->pins_gangs && chance(reduces ? 0.7 : 0.1)) {
      schedule_.gangs =
          std::int64_t{situation.target.processors} *
          std::max(1, situation.target.max_threads_per_processor / threads * pick({1, 2, 2, 4, 8, 16}) / 2);
    }
    if (is_gpu()) unroll_sequential_loops();
    if (has_gangs && chance(0.3)) split_a_reduction();
    if (is_gpu()) allot_registers(threads);
    schedule_.folds = chance(0.75);
    if (const int loads = model_.loads_to_gather(); loads > 0 && chance(0.6))
      schedule_.preload = std::min(static_cast<int>(std::bit_ceil<unsigned>(loads)), pick({16, 32, 32, 64, 64, 128}));
    return schedule_;
  }

 private:
  bool is_gpu() const { return tree_.situation.target.kind == codegen::TargetKind::Cuda; }
  // The standard's distributions differ between libraries, and a seed should mean one search everywhere.
  size_t below(size_t count) { return random_() % count; }
  bool chance(double probability) { return static_cast<double>(below(1000)) < probability * 1000; }
  int pick(std::initializer_list<int> values) { return values.begin()[below(values.size())]; }
  int power_up_to(int limit) { return 1 << below(std::bit_width(static_cast<unsigned>(limit))); }

  int useful_threads(const ir::Axis& axis) const {
    double trips = 1;
    for (const int loop : axis.loops) trips *= tree_.trips(loop);
    return static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::min(trips, 65536.0))));
  }

  ir::Nest arrange(std::vector<int> loops, bool gang) {
    const int lane_loop = chance(0.8) ? model_.best_for_lanes(loops) : loops[below(loops.size())];
    std::erase(loops, lane_loop);
    if (loops.size() > 1 && chance(0.25)) std::swap(loops.front(), loops.back());
    loops.push_back(lane_loop);
    ir::Nest nest;
    for (const int loop : loops) {
      if (nest.axes.empty() || chance(0.75)) nest.axes.push_back({.gang = gang && (nest.axes.empty() || chance(0.85))});
      nest.axes.back().loops.push_back(loop);
    }
    return nest;
  }

  void share_threads(ir::Nest& nest, int threads, bool has_lanes) {
    ir::Axis& last = nest.axes.back();
    const int lanes =
        nest.axes.size() == 1
            ? threads
            : std::min({threads, useful_threads(last), pick({8, 16, 32, 32, 32, 64, 64, 128, 128, 256, 1024})});
    (has_lanes ? last.lanes : last.workers) = lanes;
    int rest = threads / lanes;
    for (size_t k = nest.axes.size() - 1; k-- > 0;) {
      nest.axes[k].workers = k == 0 || chance(0.8) ? std::min(rest, useful_threads(nest.axes[k])) : power_up_to(rest);
      rest /= nest.axes[k].workers;
    }
  }

  void share_work(ir::Nest& nest, bool holds_loops) {
    constexpr int kLargestRegisterTile = 128;
    int left = holds_loops && nest.axes.size() > 1 ? kLargestRegisterTile : pick({16, 16, 32, 64});
    for (ir::Axis& axis : nest.axes) {
      if (!axis.gang) axis.unroll = is_gpu() && &axis == &nest.axes.back() ? pick({0, 0, 1, 2, 4, 8, 16}) : 0;
      if (!axis.gang && is_gpu()) continue;
      const int wanted =
          axis.lanes > 1 && !holds_loops && chance(0.15) ? left / pick({1, 2}) : pick({1, 1, 2, 4, 4, 8, 8, 16});
      axis.work = std::clamp(std::min(wanted, useful_threads(axis) / axis.threads()), 1, left);
      left /= axis.work;
      if (is_gpu() && axis.lanes > 1) axis.width = std::min(axis.work, pick({1, 1, 2, 4, 4}));
    }
  }

  void reuse_in_tile(ir::Nest& nest) {
    const int lane_loop = nest.axes.back().loops.back();
    for (ir::Axis& axis : nest.axes | std::views::take(nest.axes.size() - 1)) {
      if (model_.reads_transposed(axis.loops.back(), lane_loop) && chance(0.6)) {
        axis.stage = 1;
        axis.work = std::max(axis.work, pick({16, 32, 64}) / axis.threads());
        return;
      }
      if (axis.loops.size() == 1 && model_.reads_again_along(axis.loops.back()) && chance(0.3)) {
        axis.marches = true;
        axis.work = pick({4, 8, 16, 32, 64});
        axis.unroll = pick({1, 2, 4, 8});
        return;
      }
    }
  }

  /// Left to itself, the assembler saves registers for more threads, and then makes a thread's loads a few at a time.
  /// Told how few gangs must fit, it makes them all at once.
  void allot_registers(int threads) {
    const codegen::Target& target = tree_.situation.target;
    if (most_work(schedule_) >= 4 && chance(0.4)) {
      schedule_.resident =
          std::clamp(target.registers_per_processor / threads / pick({64, 80, 128, 128}), 1, codegen::kMostResident);
      if (schedule_.gangs > 0) schedule_.gangs = std::int64_t{target.processors} * schedule_.resident;
    } else if (chance(0.1)) {
      schedule_.resident = pick({1, 2, 3, 4, 8});
    }
  }

  void split_a_reduction() {
    const auto loop = std::ranges::find_if(tree_.loops, &codegen::LoopAnalysis::may_split);
    if (loop == tree_.loops.end()) return;
    const auto is_its = [&](const ir::Nest& nest) { return nest.axes.front().loops.front() == loop->header.id; };
    auto nest = std::ranges::find_if(schedule_.nests, is_its);
    if (nest == schedule_.nests.end()) nest = schedule_.nests.insert(nest, {{{.loops = {loop->header.id}}}});
    constexpr int kFewestSteps = 16;
    constexpr int kMostParts = 256;
    ir::Axis& axis = nest->axes.front();
    axis.split = power_up_to(std::clamp(useful_threads(axis) / axis.tile() / kFewestSteps, 1, kMostParts));
  }

  void spread(int first, int threads, bool is_outermost) {
    std::vector<int> loops = tree_.band(first);
    if (chance(0.15)) loops.resize(1 + below(loops.size()));
    const std::vector<int> inner = tree_.roots_in(loops.back());
    const bool is_parallel = tree_.is_parallel(first);
    int inner_threads = inner.empty() || chance(is_outermost ? 0.4 : 0.6) ? 1 : power_up_to(threads);
    if (!is_parallel || (!is_outermost && inner_threads > 1 && chance(0.7))) inner_threads = threads;

    ir::Nest nest = arrange(loops, tree_.loops[first].may_be_gang);
    share_threads(nest, threads / inner_threads, inner_threads == 1 || inner.empty());
    if (is_parallel) share_work(nest, inner_threads == 1 && !tree_.loops[loops.back()].children.empty());
    if (is_parallel && is_gpu()) reuse_in_tile(nest);
    if (ir::Axis& last = nest.axes.back(); last.lanes > 1 && last.loops.size() == 1 && chance(0.85))
      last.shift = model_.aligning_shift(last.loops.front());
    if (std::ranges::any_of(nest.axes, &ir::Axis::is_parallel)) schedule_.nests.push_back(std::move(nest));
    if (inner_threads == 1) return;
    for (const int root : inner) spread(root, inner_threads, false);
  }

  void unroll_sequential_loops() {
    const int factor = pick({0, 0, 1, 2, 4, 8, 16});
    const auto has_work = [](const ir::Axis& axis) { return axis.work > 1; };
    const bool may_stage =
        factor > 2 && schedule_.nests.size() == 1 && std::ranges::any_of(schedule_.nests.front().axes, has_work);
    const int stage = may_stage ? factor * pick({0, 1, 2}) : 0;
    std::set<int> named;
    for (const ir::Nest& nest : schedule_.nests) {
      for (const ir::Axis& axis : nest.axes) named.insert(axis.loops.begin(), axis.loops.end());
    }
    for (const codegen::LoopAnalysis& loop : tree_.loops) {
      if (factor == 0 || !loop.children.empty() || named.contains(loop.header.id)) continue;
      const bool marches = stage == 0 && model_.reads_again_along(loop.header.id) && chance(0.5);
      schedule_.nests.push_back({{{.loops = {loop.header.id}, .unroll = factor, .stage = stage, .marches = marches}}});
    }
  }

  const LoopTree& tree_;
  const codegen::CostModel& model_;
  std::mt19937_64 random_;
  ir::Schedule schedule_;
};

constexpr size_t kPerLoop = 11;
constexpr double kLogOfAllThreads = 11;

std::array<double, kPerLoop> features_of(const ir::Axis& axis, int loop) {
  const double gang = axis.gang ? 1 : 0;
  if (loop != axis.loops.back()) return {gang, 1};
  return {gang,
          0,
          std::log2(axis.threads()),
          std::log2(axis.work),
          axis.lanes > 1 ? 1.0 : 0,
          std::log2(axis.unroll > 0 ? axis.unroll : 4),
          std::log2(axis.width),
          axis.shift > 0 ? 1.0 : 0,
          std::log2(1 + axis.stage),
          std::log2(axis.split),
          axis.marches ? 1.0 : 0};
}

/// Some numbers for each loop, and some for the whole.
std::vector<double> features_of(const ir::Schedule& schedule, size_t loops) {
  std::vector<double> features(loops * kPerLoop);
  double threads = 0;
  double work = 0;
  for (const ir::Nest& nest : schedule.nests) {
    for (const ir::Axis& axis : nest.axes) {
      threads += std::log2(axis.threads());
      work += std::log2(axis.work);
      for (const int loop : axis.loops) {
        const std::array<double, kPerLoop> own = features_of(axis, loop);
        std::ranges::copy(own, features.begin() + static_cast<std::ptrdiff_t>(loop * kPerLoop));
      }
    }
  }
  features.insert(features.end(),
                  {threads, work, schedule.folds ? 1.0 : 0, schedule.resident > 0 ? 1.0 : 0,
                   // The threads that must fit, which tell the registers that each may have.
                   schedule.resident > 0 ? threads + std::log2(schedule.resident) : kLogOfAllThreads,
                   std::log2(1 + schedule.combine), std::log2(1 + schedule.preload),
                   schedule.gangs == 0 ? 0 : 1 / std::log2(2.0 + static_cast<double>(schedule.gangs) / 128)});
  return features;
}

/// Keeps the first `fixed`, then mostly those predicted to be fastest, and some others in case the model is wrong.
void thin_out(std::vector<Candidate>& candidates, size_t fixed, size_t limit) {
  if (candidates.size() <= limit) return;
  const size_t others = (limit - fixed) / 4;
  const auto rest = candidates.begin() + static_cast<std::ptrdiff_t>(fixed + others);
  std::sort(rest, candidates.end(),
            [](const Candidate& a, const Candidate& b) { return a.predicted_cost < b.predicted_cost; });
  candidates.resize(limit);
}

}  // namespace

Candidate candidate_for(const ir::Schedule& schedule, bool is_standard, const LoopTree& tree,
                        const codegen::CostModel& model) {
  return {schedule, features_of(schedule, tree.loops.size()), model.predict(schedule).count(), is_standard};
}

std::vector<Candidate> schedule_space(const codegen::Situation& situation, size_t limit, std::uint64_t seed) {
  const LoopTree tree(situation);
  const codegen::CostModel model(tree);
  std::vector<Candidate> candidates;
  std::set<std::string> seen;
  const auto add = [&](const ir::Schedule& schedule, bool is_standard) {
    if (!seen.insert(ir::to_string(schedule)).second || codegen::why_illegal(situation, schedule)) return;
    candidates.push_back(candidate_for(schedule, is_standard, tree, model));
  };
  for (const codegen::StandardSchedule& standard : codegen::standard_schedules(situation)) add(standard.schedule, true);
  limit = std::max<size_t>(limit, 1);
  thin_out(candidates, 1, divide_up<size_t>(limit, 2));
  const size_t standard = candidates.size();
  Drawer drawer(tree, model, seed);
  for (size_t draw = 0; draw < kDrawsPerCandidate * limit; ++draw) add(drawer.draw(), false);
  thin_out(candidates, standard, limit);
  return candidates;
}

}  // namespace acctune::search
