#include "codegen/scheduling/contention.h"

#include <bit>

#include "codegen/atomics.h"

namespace acctune::codegen {

int Contention::window() const {
  constexpr double kMostBytes = 32 << 10;
  return updates == 0 ? 0
                      : static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::min(elements, kMostBytes / size))));
}

double Contention::cycles(int combine, double gangs, const Target& target) const {
  if (updates == 0) return 0;
  // The second-level cache takes about one update of a line in 8 cycles, and 32 in a cycle all told.
  const double per_cycle = std::clamp(elements * size / 128 / 8, 1.0, 32.0);
  const double inside = std::min(combine / elements, 1.0);
  const double passed_on = std::min(gangs * inside * elements, inside * updates);
  constexpr double kSharedPerCycle = 8;
  return ((1 - inside) * updates + passed_on) / per_cycle +
         (inside * updates + gangs * combine) / (kSharedPerCycle * target.processors);
}

Contention find_contention(const LoopTree& tree) {
  constexpr double kTypicalElements = 1 << 20;
  const Situation& situation = tree.situation;
  const KernelAnalysis& found = *situation.kernel.analysis;
  Contention contention;
  if (!situation.facts.no_overlap) return contention;
  for (const AccumulatedArray& array : find_accumulated_arrays(situation.kernel)) {
    const Extent extent =
        situation.arguments.empty() ? Extent() : situation.arguments[found.parameter_index.at(array.variable)].extent;
    const double size = ir::size_of(array.type);
    const double elements =
        extent.is_known() ? static_cast<double>(extent.end - extent.begin) / size : kTypicalElements;
    contention.elements = std::max({contention.elements, found.cells.contains(array.variable) ? 1 : elements, 1.0});
    contention.size = std::max(contention.size, size);
    contention.is_exact = contention.is_exact && !ir::is_floating(array.type);
    for (const analysis::Access& access : found.map.accesses) {
      double runs = access.root.variable == array.variable ? 1 : 0;
      for (int loop = access.loop; loop != analysis::kNoLoop; loop = tree.loops[loop].parent) runs *= tree.trips(loop);
      contention.updates += runs;
    }
  }
  return contention;
}

}  // namespace acctune::codegen
