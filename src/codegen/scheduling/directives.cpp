#include <algorithm>

#include "codegen/scheduling/hints.h"

namespace acctune::codegen {
namespace {

/// Under `parallel` a loop directive promises independence, unless it says `auto`; under `kernels` it is the
/// other way round. Another compiler may not prove what we did, and must not be promised what only a guard shows.
std::optional<ir::Promise> promise_for(const LoopTree& tree, const std::vector<int>& reached) {
  const ir::Promise written = tree.loops[reached.front()].header.promise;
  const bool is_kernels = tree.situation.kernel.region.construct == ir::Construct::Kernels;
  if (written == ir::Promise::Independent) return std::nullopt;
  if (std::ranges::any_of(reached, [&](int loop) { return tree.loops[loop].guards.is_guarded(); })) {
    return ir::Promise::None;  // Under `kernels`, where `auto` is implied, and GCC refuses it beside a level.
  }
  return is_kernels || written == ir::Promise::Auto ? std::optional(ir::Promise::Independent) : std::nullopt;
}

ir::LoopEdit plain_edit(const LoopAnalysis& loop) { return {.loop = loop.position, .site = loop.header.site}; }

ir::LoopEdit spelt_out(const LoopTree& tree, const LoopHint& hint, const std::vector<int>& reached) {
  const LoopAnalysis& loop = tree.loops[reached.front()];
  ir::LoopEdit edit = plain_edit(loop);
  edit.levels = hint.levels;
  edit.sizes = hint.sizes;
  edit.collapse = hint.collapse;
  edit.tile = hint.tile;
  edit.promise = promise_for(tree, reached);
  edit.privates = loop.note.privates;
  // The counters of the loops that a directive reaches are private already.
  for (const int id : reached)
    std::erase(edit.privates, tree.situation.kernel.region.code[tree.loops[id].header.counter].name);
  edit.reductions = loop.note.reductions;
  return edit;
}

ir::DirectiveEdits edits_for(const LoopTree& tree, const Hints& written, const Hints& hints) {
  const ir::Region& region = tree.situation.kernel.region;
  ir::DirectiveEdits edits{.construct = region.site};
  if (tree.situation.kernel.is_whole_region && region.site.editable) edits.sizes = hints.sizes;
  for (size_t id = 0; id < hints.loops.size(); ++id) {
    const LoopHint& hint = hints.loops[id];
    const LoopAnalysis& loop = tree.loops[id];
    if (!loop.header.site.editable) continue;
    if (!hint.says_where()) {
      if (written.loops[id].says_where() || written.loops[id].collapse > 1) edits.loops.push_back(plain_edit(loop));
      continue;
    }
    std::vector<int> reached = tree.band(static_cast<int>(id));
    reached.resize(std::max<size_t>(hint.collapse, hint.tile.size()));
    edits.loops.push_back(spelt_out(tree, hint, reached));
    for (size_t k = 1; k < reached.size(); ++k) {
      edits.loops.push_back(plain_edit(tree.loops[++id]));
      edits.loops.back().absorbed = true;
    }
  }
  return edits;
}

/// A collapse or tile clause gives its promise and its private clauses to the loops that it reaches. Taking it away
/// from a loop would change what is said of that loop.
bool keeps_reach(const Hints& written, const Hints& hints) {
  const auto reach = [](const LoopHint& hint) { return std::max<size_t>(hint.collapse, hint.tile.size()); };
  for (size_t id = 0; id < hints.loops.size(); ++id) {
    if (reach(hints.loops[id]) < reach(written.loops[id]) &&
        (id == 0 || reach(hints.loops[id - 1]) <= reach(written.loops[id])))
      return false;
  }
  return true;
}

}  // namespace

std::vector<StandardSchedule> standard_schedules(const Situation& situation) {
  const LoopTree tree(situation);
  const CostModel model(tree);
  const Hints written = hints_as_written(situation);
  std::vector<StandardSchedule> all;
  const auto add = [&](ir::Schedule schedule, const auto& make_edits) {
    if (std::ranges::find(all, schedule, &StandardSchedule::schedule) == all.end())
      all.push_back({std::move(schedule), make_edits()});
  };
  add(schedule_from(tree, model, written),
      [&] { return ir::DirectiveEdits{.construct = situation.kernel.region.site}; });
  for (const Hints& hints : standard_hints(tree)) {
    if (keeps_reach(written, hints))
      add(schedule_from(tree, model, hints), [&] { return edits_for(tree, written, hints); });
  }
  return all;
}

std::optional<ir::DirectiveEdits> directives_for(const Situation& situation, const ir::Schedule& schedule) {
  std::vector<StandardSchedule> all = standard_schedules(situation);
  const auto found = std::ranges::find(all, schedule, &StandardSchedule::schedule);
  return found == all.end() ? std::nullopt : std::optional(std::move(found->edits));
}

}  // namespace acctune::codegen
