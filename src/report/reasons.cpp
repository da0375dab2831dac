#include "report/reasons.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

namespace acctune::report {
namespace {

using ir::Axis;

std::vector<Axis> axes_of(const ir::Schedule& schedule) {
  std::vector<Axis> axes;
  for (const ir::Nest& nest : schedule.nests) axes.insert(axes.end(), nest.axes.begin(), nest.axes.end());
  return axes;
}

/// A loop that no axis names runs in order.
Axis axis_with(const std::vector<Axis>& axes, int loop) {
  const auto found =
      std::ranges::find_if(axes, [&](const Axis& axis) { return std::ranges::count(axis.loops, loop) > 0; });
  return found == axes.end() ? Axis{.loops = {loop}} : *found;
}

/// The loop along which the lanes of a warp lie, or -1.
int lane_loop(const std::vector<Axis>& axes) {
  int loop = -1;
  for (const Axis& axis : axes) {
    if (axis.lanes > 1) loop = axis.loops.back();
  }
  return loop;
}

std::vector<int> tile_of(const std::vector<Axis>& axes) {
  std::vector<int> sizes;
  for (const Axis& axis : axes) {
    if (axis.gang && axis.tile() > 1) sizes.push_back(axis.tile());
  }
  return sizes;
}

/// The iterations that one thread runs side by side.
int work_of(const std::vector<Axis>& axes) {
  int work = 1;
  for (const Axis& axis : axes) work *= axis.marches ? 1 : axis.work;
  return work;
}

int threads_of(const ir::Schedule& schedule) {
  int workers = 1;
  int lanes = 1;
  for (const ir::Nest& nest : schedule.nests) {
    Axis all;
    for (const Axis& axis : nest.axes) {
      all.workers *= axis.workers;
      all.lanes *= axis.lanes;
    }
    workers = std::max(workers, all.workers);
    lanes = std::max(lanes, all.lanes);
  }
  return workers * lanes;
}

class Explainer {
 public:
  explicit Explainer(const ScheduleChange& change)
      : change_(change), before_(axes_of(change.before)), after_(axes_of(change.after)) {}

  std::vector<std::string> explain() && {
    for (int loop = 0; std::cmp_less(loop, change_.loops.size()); ++loop) explain_parallelism(loop);
    explain_lanes();
    for (const Axis& axis : after_) explain_axis(axis_with(before_, axis.loops.back()), axis);
    if (!change_.is_cpu) explain_work();
    explain_gangs();
    explain_compilation();
    if (reasons_.empty() && change_.before != change_.after) {
      say("The same work is laid out differently: '{}' in place of '{}'.", to_string(change_.after),
          to_string(change_.before));
    }
    return std::move(reasons_);
  }

 private:
  template <class... Values>
  void say(fmt::format_string<Values...> sentence, Values&&... values) {
    reasons_.push_back(fmt::format(sentence, std::forward<Values>(values)...));
  }

  LoopFacts facts(int loop) const {
    return std::cmp_less(loop, change_.loops.size()) ? change_.loops[loop] : LoopFacts();
  }

  std::string name(int loop) const {
    const LoopFacts found = facts(loop);
    return found.line > 0 ? fmt::format("the {} loop (line {})", found.counter, found.line)
                          : fmt::format("loop {}", loop);
  }

  std::string name(const Axis& axis) const {
    std::vector<std::string> names(axis.loops.size());
    std::ranges::transform(axis.loops, names.begin(), [&](int loop) { return name(loop); });
    return fmt::to_string(fmt::join(names, " and "));
  }

  /// 0 if it is unknown.
  double trips(const Axis& axis) const {
    double count = 1;
    for (const int loop : axis.loops) count *= std::max<double>(facts(loop).trips, 0);
    return count;
  }

  void explain_parallelism(int loop) {
    const Axis before = axis_with(before_, loop);
    const Axis after = axis_with(after_, loop);
    if (after.is_parallel() && !before.is_parallel()) {
      say("Threads now share {}, which ran in order, so more of the device has work.", name(loop));
    } else if (before.is_parallel() && !after.is_parallel() && after.split == 1) {
      say("Each thread now runs {} by itself, which saves sharing it out and waiting for the others.", name(loop));
    } else if (after.gang && !before.gang) {
      say("Gangs now share {} too, so there are more of them to fill the device.", name(loop));
    }
  }

  void explain_lanes() {
    const int before = lane_loop(before_);
    const int after = lane_loop(after_);
    if (before < 0 || after < 0 || before == after) return;
    say("Neighbouring lanes now step along {} instead of {}. That decides which of their accesses merge into one.",
        name(after), name(before));
  }

  void explain_axis(const Axis& before, const Axis& after) {
    if (after.loops.size() > before.loops.size()) {
      say("One range now covers {}, so no thread idles at the end of each row.", name(after));
    }
    if (!change_.is_cpu && before.loops == after.loops && after.threads() < before.threads() && after.threads() > 1) {
      explain_smaller_team(before, after);
    }
    if (!change_.is_cpu && before.loops == after.loops && !after.gang && before.lanes > 1 &&
        after.lanes > before.lanes) {
      say("{} lanes share {}, up from {}, so more of its neighbouring iterations are read at once.", after.lanes,
          name(after), before.lanes);
    }
    if (after.split > before.split) {
      say("{} gangs share the reduction in {}, since the loops around it give too few to fill the device.", after.split,
          name(after));
    }
    if (after.split == 1 && before.split > 1) {
      say("One gang does the whole reduction in {}, which saves combining the parts of {} gangs.", name(after),
          before.split);
    }
    if (after.marches && !before.marches) {
      say("A thread walks along {} and keeps in registers the neighbours that its next step would load again.",
          name(after));
    }
    if (after.stage > 0 && before.stage == 0 && after.is_parallel()) {
      say("What is contiguous along {} passes through shared memory, so that both its reads and its writes merge.",
          name(after));
    } else if (after.stage > 0 && before.stage == 0) {
      say("For {} iterations of {} at a time, the gang copies what its threads share into shared memory, and so reads "
          "it from device memory once.",
          after.stage, name(after));
    }
    if (after.shift > 0 && before.shift == 0)
      say("The tiles of {} start at aligned addresses, so a warp touches fewer cache lines.", name(after));
    if (after.width > before.width) {
      say("A thread takes {} neighbouring elements along {}, which one wide load or store can move.", after.width,
          name(after));
    }
    if (after.unroll > std::max(before.unroll, 1)) {
      say("Unrolling {} {} times overlaps the waits for its loads.", name(after), after.unroll);
    }
  }

  void explain_smaller_team(const Axis& before, const Axis& after) {
    const double count = trips(after);
    if (count > 0 && count < before.threads()) {
      say("{} threads shared the {} iterations of {}, so {:.0f}% of them had nothing to do. Now {} share them.",
          before.threads(), count, name(after), 100 * (1 - count / before.threads()), after.threads());
    } else if (!after.gang) {
      say("{} threads share {}, down from {}, so fewer wait on a short run of it, or add up partial results.",
          after.threads(), name(after), before.threads());
    }
  }

  void explain_work() {
    const int work = work_of(after_);
    const int old_work = work_of(before_);
    if (work > old_work) {
      std::vector<std::string> parts;
      for (const Axis& axis : after_) {
        if (axis.work > 1 && !axis.marches) parts.push_back(fmt::format("{} iterations of {}", axis.work, name(axis)));
      }
      say("Each thread takes {} together, where it took {}. More loads are under way at once, and shared values stay "
          "in registers.",
          fmt::join(parts, " by "), old_work == 1 ? "one" : fmt::format("{} in all", old_work));
    } else if (work < old_work && std::ranges::none_of(after_, &Axis::marches)) {
      say("Each thread takes {} at a time, down from {}, which needs fewer registers and lets more threads run.",
          work == 1 ? "one iteration" : fmt::format("{} iterations", work), old_work);
    }
  }

  void explain_gangs() {
    const std::vector<int> tile = tile_of(after_);
    const std::vector<int> old_tile = tile_of(before_);
    if (tile != old_tile && !tile.empty() && !old_tile.empty() && (tile.size() > 1 || change_.is_cpu)) {
      say("A gang works on a tile of {} iterations instead of {}, which changes how much of its data it finds in the "
          "cache.",
          fmt::join(tile, " × "), fmt::join(old_tile, " × "));
    }
    const int threads = threads_of(change_.after);
    const int old_threads = threads_of(change_.before);
    if (!change_.is_cpu && threads != old_threads) {
      say("A gang has {} threads instead of {}, {}.", threads, old_threads,
          threads > old_threads ? "so a multiprocessor has fewer gangs to start and finish"
                                : "so gangs pack more closely onto a multiprocessor");
    }
    const std::int64_t gangs = change_.after.gangs;
    const std::int64_t old_gangs = change_.before.gangs;
    if (gangs == old_gangs) return;
    if (gangs == 0) {
      say("Every tile gets a gang of its own, where {} took them in turn, so the device balances the work.",
          old_gangs == 1 ? "one gang" : fmt::format("{} gangs", old_gangs));
    } else if (old_gangs == 0 || gangs < old_gangs) {
      say("Only {} gangs are started, and take the tiles in turn, so the cost of starting and ending one is paid less "
          "often.",
          gangs);
    } else {
      say("{} gangs run instead of {}, which keeps more of the device busy.", gangs, old_gangs);
    }
  }

  void explain_compilation() {
    if (change_.after.combine > change_.before.combine) {
      say("A gang gathers its atomic updates in shared memory and passes them on once, so far fewer collide.");
    }
    if (change_.after.preload > change_.before.preload) {
      say("A thread makes up to {} loads at once, ahead of the stores that do not touch them, so it waits for memory "
          "far less often.",
          change_.after.preload);
    }
    if (change_.after.fast_math && !change_.before.fast_math) {
      say("Fast math, which was asked for, puts quick approximations in place of division and the math functions.");
    }
    if (change_.after.resident > 0 && change_.after.resident != change_.before.resident) {
      say("The compiler plans for {} {} on a multiprocessor, and gives each thread as many registers as that allows.",
          change_.after.resident, change_.after.resident == 1 ? "gang" : "gangs");
    }
    if (change_.after.folds && !change_.before.folds) {
      say("The launch's sizes and alignment are compiled in, which removes index arithmetic and tests at the edges.");
    }
  }

  const ScheduleChange& change_;
  std::vector<Axis> before_;
  std::vector<Axis> after_;
  std::vector<std::string> reasons_;
};

}  // namespace

std::vector<std::string> reasons_for(const ScheduleChange& change) { return Explainer(change).explain(); }

}  // namespace acctune::report
