#include "codegen/property/schedules.h"

#include "codegen/scheduling/loop_tree.h"
#include "search/schedule_space.h"

namespace acctune::test {
namespace {

ir::Nest random_nest(std::vector<int> loops, bool may_be_gang, Dice& dice) {
  for (size_t k = loops.size(); k > 1; --k) std::swap(loops[k - 1], loops[dice.below(k)]);
  ir::Nest nest;
  for (const int loop : loops) {
    if (nest.axes.empty() || dice.chance(60)) {
      nest.axes.push_back({.gang = may_be_gang && dice.chance(75),
                           .workers = dice.pick({1, 1, 1, 2, 3, 4}),
                           .lanes = dice.pick({1, 1, 1, 2, 4, 5, 8, 32, 64}),
                           .work = dice.pick({1, 1, 1, 2, 3, 4}),
                           .unroll = dice.pick({0, 0, 2}),
                           .width = dice.pick({1, 1, 1, 1, 2}),
                           .stage = dice.pick({0, 1})});
    }
    nest.axes.back().loops.push_back(loop);
  }
  if (ir::Axis& last = nest.axes.back(); last.lanes > 1 && dice.chance(30)) {
    last.width = dice.pick({2, 4});
    last.work = last.width * dice.pick({1, 2});
  }
  return nest;
}

/// Staging needs whole tiles that keep all of a gang's threads busy, which random sizes seldom give.
ir::Nest small_tile(const std::vector<int>& loops, bool may_be_gang, Dice& dice) {
  ir::Nest nest;
  for (const int loop : loops) {
    nest.axes.push_back({.loops = {loop}, .gang = may_be_gang, .work = dice.pick({1, 2, 3}), .stage = 1});
    (loop == loops.back() ? nest.axes.back().lanes : nest.axes.back().workers) = dice.pick({1, 2, 4});
  }
  return nest;
}

void add_nests(const codegen::LoopTree& tree, int around, Dice& dice, ir::Schedule& schedule) {
  for (const int root : tree.roots_in(around)) {
    std::vector<int> loops = tree.band(root);
    if (loops.size() > 1 && dice.chance(45)) {
      schedule.nests.push_back(small_tile(loops, tree.loops[root].may_be_gang, dice));
      for (const int inner : tree.loops[loops.back()].children)
        schedule.nests.push_back({{{.loops = {inner}, .stage = dice.pick({2, 4, 5})}}});
      continue;
    }
    if (dice.chance(30)) loops.resize(1 + dice.below(loops.size()));
    if (dice.chance(85)) schedule.nests.push_back(random_nest(loops, tree.loops[root].may_be_gang, dice));
    add_nests(tree, loops.back(), dice, schedule);
  }
}

/// Makes the change if the schedule stays legal.
template <class Change>
void try_to(const codegen::Situation& situation, ir::Schedule& schedule, const Change& change) {
  ir::Schedule changed = schedule;
  change(changed);
  if (!codegen::why_illegal(situation, changed)) schedule = std::move(changed);
}

void vary_axes(const codegen::Situation& situation, Dice& dice, ir::Schedule& schedule) {
  for (size_t nest = 0; nest < schedule.nests.size(); ++nest) {
    const size_t index = dice.below(schedule.nests[nest].axes.size());
    try_to(situation, schedule,
           [&](ir::Schedule& changed) { changed.nests[nest].axes[index].split = dice.pick({1, 2, 3, 7}); });
    try_to(situation, schedule, [&](ir::Schedule& changed) {
      ir::Axis& axis = changed.nests[nest].axes[index];
      if (dice.chance(70)) return;
      axis.marches = true;
      axis.stage = 0;
      axis.lanes = 1;
      if (axis.is_parallel()) axis.work = axis.width * dice.pick({1, 3, 5});
    });
    try_to(situation, schedule,
           [&](ir::Schedule& changed) { changed.nests[nest].axes.back().shift = dice.pick({0, 0, 1, 2, 3, 5, 14}); });
  }
}

}  // namespace

std::vector<ir::Schedule> random_schedules(const codegen::Situation& situation, Dice& dice, size_t count) {
  const std::vector<search::Candidate> space = search::schedule_space(situation, 8, dice.below(1000));
  std::vector<ir::Schedule> schedules{space.front().schedule, space[dice.below(space.size())].schedule};
  const codegen::LoopTree tree(situation);
  while (schedules.size() < count) {
    ir::Schedule schedule{.gangs = dice.pick({0, 0, 1, 3}),
                          .resident = dice.pick({0, 0, 1}),
                          .folds = dice.chance(40),
                          .combine = dice.pick({0, 2, 64}),
                          .preload = dice.pick({0, 2, 32})};
    add_nests(tree, analysis::kNoLoop, dice, schedule);
    for (const codegen::LoopAnalysis& loop : tree.loops) {
      try_to(situation, schedule, [&](ir::Schedule& changed) {
        if (dice.chance(70))
          changed.nests.push_back({{{.loops = {loop.header.id}, .stage = dice.pick({0, 2, 2, 4, 5})}}});
      });
    }
    vary_axes(situation, dice, schedule);
    if (!codegen::why_illegal(situation, schedule)) schedules.push_back(std::move(schedule));
  }
  return schedules;
}

}  // namespace acctune::test
