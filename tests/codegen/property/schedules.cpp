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
                           .width = dice.pick({1, 1, 1, 1, 2})});
    }
    nest.axes.back().loops.push_back(loop);
  }
  return nest;
}

void add_nests(const codegen::LoopTree& tree, int around, Dice& dice, ir::Schedule& schedule) {
  for (const int root : tree.roots_in(around)) {
    std::vector<int> loops = tree.band(root);
    if (dice.chance(40)) loops.resize(1 + dice.below(loops.size()));
    if (dice.chance(85)) schedule.nests.push_back(random_nest(loops, tree.loops[root].may_be_gang, dice));
    add_nests(tree, loops.back(), dice, schedule);
  }
}

}  // namespace

std::vector<ir::Schedule> random_schedules(const codegen::Situation& situation, Dice& dice, size_t count) {
  const std::vector<search::Candidate> space = search::schedule_space(situation, 8, dice.below(1000));
  std::vector<ir::Schedule> schedules{space.front().schedule, space[dice.below(space.size())].schedule};
  const codegen::LoopTree tree(situation);
  while (schedules.size() < count) {
    ir::Schedule schedule{.gangs = dice.pick({0, 0, 1, 3}), .resident = dice.pick({0, 0, 1}), .folds = dice.chance(40)};
    add_nests(tree, analysis::kNoLoop, dice, schedule);
    for (const codegen::LoopAnalysis& loop : tree.loops) {
      ir::Schedule staged = schedule;
      staged.nests.push_back({{{.loops = {loop.header.id}, .stage = dice.pick({2, 4, 5})}}});
      if (!codegen::why_illegal(situation, staged) && dice.chance(60)) schedule = staged;
    }
    if (!codegen::why_illegal(situation, schedule)) schedules.push_back(std::move(schedule));
  }
  return schedules;
}

}  // namespace acctune::test
