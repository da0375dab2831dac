#include "codegen/scheduling/loop_tree.h"

#include "analysis/evaluate.h"

namespace acctune::codegen {

Situation::Situation(const Kernel& launched, Arguments values, const Target& device)
    : kernel(launched),
      arguments(values),
      target(device),
      facts(establish_facts(launched, values)),
      shape(shape_of(launched, values)) {}

std::vector<int> LoopTree::band(int first) const {
  std::vector<int> band{first};
  ir::VariableSet counters;
  while (is_parallel(band.back()) && loops[band.back()].children.size() == 1) {
    counters.insert(loops[band.back()].header.counter);
    const LoopAnalysis& next = loops[loops[band.back()].children.front()];
    const ir::Loop& header = next.header;
    const auto moves = [&](const ir::Expr& expr) { return expr && ir::mentions_any(expr, counters); };
    const bool is_ragged = moves(header.start) || moves(header.limit) || moves(header.step) ||
                           std::ranges::any_of(header.reductions, [&](const ir::Reduction& r) {
                             return moves(r.first_byte) || moves(r.count);
                           });
    if (!next.is_whole_body || !is_parallel(header.id) || is_ragged) break;
    band.push_back(header.id);
  }
  return band;
}

std::vector<int> LoopTree::roots_in(int loop) const {
  std::vector<int> roots;
  for (const int child : loop == analysis::kNoLoop ? situation.kernel.analysis->outermost : loops[loop].children) {
    const bool is_root = is_parallel(child) || (loops[child].freedom == Freedom::GangsOnly && loops[child].may_be_gang);
    const std::vector<int> found = is_root ? std::vector{child} : roots_in(child);
    roots.insert(roots.end(), found.begin(), found.end());
  }
  return roots;
}

double LoopTree::trips(int loop) const {
  constexpr double kTypicalRow = 20;
  if (situation.shape[loop] != ir::kUnknownTrips) return std::max(static_cast<double>(situation.shape[loop]), 1.0);
  const ir::Loop& header = loops[loop].header;
  if (loops[loop].parent == analysis::kNoLoop)
    return loops[loop].children.empty() ? kTypicalSize * kTypicalSize : kTypicalSize;
  // Bounds that data decides for each outer iteration are those of a sparse row or a neighbour list.
  const auto& count = situation.kernel.analysis->map.loops[loop].trips;
  const auto is_steady = [&](analysis::AtomId id) {
    return situation.kernel.analysis->map.atoms[id].is_exact ||
           situation.kernel.analysis->map.atoms[id].depends.empty();
  };
  return (count && std::ranges::all_of(count->atoms(), is_steady)) ||
                 analysis::is_evaluable(header.limit, situation.kernel.analysis->known)
             ? kTypicalSize
             : kTypicalRow;
}

}  // namespace acctune::codegen
