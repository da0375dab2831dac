#include "search/baseline_check.h"

#include <algorithm>

#include "ir/walk.h"
#include "runtime/capture/capture.h"

namespace acctune::search {
namespace {

/// A lone GPU thread waits for nearly every load.
constexpr Microseconds kGpuIteration{0.05};
constexpr double kCpuLanes = 4;

Microseconds sequential_estimate(const Problem& problem) {
  const codegen::Target& target = problem.situation().target;
  return target.kind == codegen::TargetKind::Cuda ? problem.iterations() * kGpuIteration
                                                  : problem.group().median * target.processors * kCpuLanes;
}

bool reduces_into_array(const std::vector<ir::Reduction>& reductions) {
  return !std::ranges::all_of(reductions, &ir::Reduction::is_scalar);
}

/// Some iterations leave final values in arrays only if no other iteration adds to them or depends on them.
bool can_be_sampled(const codegen::Situation& situation, int id) {
  const codegen::Kernel& kernel = situation.kernel;
  const bool loop_reduces = ir::any_stmt(kernel.region.code.body, [&](const ir::Stmt& stmt) {
    const auto* loop = stmt.as<ir::Loop>();
    return loop != nullptr && loop->id == id && reduces_into_array(loop->reductions);
  });
  return codegen::is_parallel(kernel, situation.facts, id) && !loop_reduces &&
         !reduces_into_array(kernel.region.reductions);
}

bool writes_an_array(const codegen::Kernel& kernel) {
  for (size_t parameter = 0; parameter < kernel.uses.size(); ++parameter) {
    if (kernel.uses[parameter].written && runtime::is_pointer(kernel, parameter)) return true;
  }
  return kernel.writes_untracked_memory;
}

}  // namespace

std::optional<codegen::CodeOptions> plan_sequential_check(const Problem& problem, Microseconds allowed) {
  const Microseconds whole = sequential_estimate(problem);
  const std::optional<int> loop = codegen::sampled_loop(problem.kernel());
  const auto trips = static_cast<double>(loop ? problem.key().shape.at(*loop) : 0);
  if (trips > 0 && writes_an_array(problem.kernel()) && can_be_sampled(problem.situation(), *loop)) {
    if (whole / trips <= allowed) return codegen::CodeOptions{.sampled = true};
  } else if (whole <= allowed) {
    return codegen::CodeOptions{};
  }
  return std::nullopt;
}

}  // namespace acctune::search
