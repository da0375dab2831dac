#include "codegen/explain.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "codegen/scheduling/loop_tree.h"

namespace acctune::codegen {
namespace {

std::string describe(const LoopTree& tree, const ir::Axis& axis, int loop) {
  std::vector<std::string> words;
  if (axis.gang) words.emplace_back("gang");
  if (axis.workers > 1) words.push_back(fmt::format("worker({})", axis.workers));
  if (axis.lanes > 1) words.push_back(fmt::format("vector({})", axis.lanes));
  std::string text = words.empty() ? "seq" : fmt::format("{}", fmt::join(words, " "));
  if (axis.work > 1) text += fmt::format(", {} iterations to a thread", axis.work);
  if (axis.shift > 0) text += ", aligned with memory";
  if (axis.marches) text += ", keeping neighbours in registers";
  if (axis.split > 1) text += fmt::format(", split among {} gangs", axis.split);
  if (axis.stage > 0) text += ", staged in shared memory";
  if (axis.unroll > 1) text += fmt::format(", unrolled {} times", axis.unroll);
  for (const int other : axis.loops) {
    if (other != loop) text += fmt::format(", collapsed with line {}", tree.loops[other].position.line);
  }
  return text;
}

std::string describe_guards(const analysis::Dependence& guards, const ir::Procedure& code) {
  std::set<std::string> arrays;
  for (const analysis::PointerGuard& guard : guards.pointers)
    arrays.insert({code[guard.first].name, code[guard.second].name});
  std::set<std::string> conditions;
  if (!arrays.empty()) conditions.insert(fmt::format("'{}' do not overlap", fmt::join(arrays, "', '")));
  for (const ir::VariableId table : guards.row_tables)
    conditions.insert(fmt::format("the rows of '{}' are distinct", code[table].name));
  if (!guards.dimensions.empty()) conditions.insert("its subscripts stay within their rows");
  return fmt::format("{}", fmt::join(conditions, " and "));
}

Diagnostic explain_mapping(const LoopTree& tree, const ir::Schedule& schedule, const LoopAnalysis& loop) {
  const int id = loop.header.id;
  const std::string guards = describe_guards(loop.guards, tree.situation.kernel.region.code);
  for (const ir::Nest& nest : schedule.nests) {
    for (const ir::Axis& axis : nest.axes) {
      if (std::ranges::find(axis.loops, id) == axis.loops.end() || (!axis.is_parallel() && !tree.is_parallel(id)))
        continue;
      return {Severity::Note, loop.position,
              "loop is " + describe(tree, axis, id) + (guards.empty() ? "" : "; each launch checks that " + guards)};
    }
  }
  if (tree.is_parallel(id))
    return {Severity::Note, loop.position, "loop is seq: it could be parallel, but other loops have the threads"};
  if (loop.obstacle.empty())
    return {Severity::Note, loop.position, "loop is seq at this launch, which does not show that " + guards};
  return {Severity::Note, loop.position, "loop is seq: " + loop.obstacle, loop.remedy};
}

}  // namespace

std::vector<Diagnostic> explain(const Situation& situation, const ir::Schedule& schedule) {
  const LoopTree tree(situation);
  std::vector<Diagnostic> notes;
  for (const LoopAnalysis& loop : situation.kernel.analysis->host_loops) {
    notes.push_back({Severity::Note, loop.position,
                     "loop is seq, and launches its kernels from the host: " + loop.obstacle, loop.remedy});
  }
  for (const LoopAnalysis& loop : tree.loops) {
    notes.push_back(explain_mapping(tree, schedule, loop));
    if (loop.freedom == Freedom::Sequential) continue;
    for (const ir::NamedReduction& reduction : loop.note.reductions) {
      notes.push_back({Severity::Note, loop.position,
                       fmt::format("implicit reduction({}:{})", ir::to_string(reduction.reducer), reduction.name)});
    }
    if (!loop.note.privates.empty())
      notes.push_back(
          {Severity::Note, loop.position, fmt::format("implicit private({})", fmt::join(loop.note.privates, ", "))});
  }
  return notes;
}

Situation typical_situation(const Kernel& kernel, const Target& target) { return {kernel, {}, target}; }

std::vector<Diagnostic> find_mistakes(const Kernel& kernel) {
  const KernelAnalysis& found = *kernel.analysis;
  std::vector<Diagnostic> warnings = found.warnings;
  std::vector<LoopAnalysis> loops = found.host_loops;
  loops.insert(loops.end(), found.loops.begin(), found.loops.end());
  for (const LoopAnalysis& loop : loops) {
    const bool is_promised =
        loop.header.promise == ir::Promise::Independent && kernel.region.construct != ir::Construct::Serial;
    if (loop.freedom == Freedom::Sequential && !loop.remedy.empty() &&
        (is_promised || loop.header.clauses.levels.any())) {
      warnings.push_back({Severity::Warning, loop.position,
                          "this loop runs in order, though its directive asks for more: " + loop.obstacle,
                          loop.remedy});
    }
    if (loop.race.empty()) continue;
    warnings.push_back(
        {Severity::Warning, loop.position,
         fmt::format("race: the directive promises independent iterations, but {}{}", loop.race,
                     loop.freedom == Freedom::Sequential ? "; the loop runs in order" : ""),
         "add seq or auto to the directive, or protect the element with a reduction or an atomic directive"});
  }
  return warnings;
}

}  // namespace acctune::codegen
