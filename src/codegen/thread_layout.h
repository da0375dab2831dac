// A gang's threads are one team. A nest cuts the team that reaches it into smaller teams, one for each iteration
// that it runs at once, and those are cut again by the nests inside.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "codegen/gpu_limits.h"
#include "codegen/kernel_analysis.h"
#include "codegen/target.h"
#include "ir/schedule.h"

namespace acctune::codegen {

struct NestLayout {
  const ir::Nest* nest = nullptr;
  int last_loop = 0;         ///< The innermost in the source.
  int teams = 1;             ///< The iterations that run at once.
  int body_team = 1;         ///< The threads that share each.
  int work = 1;              ///< The iterations of a tile that each team runs, apart from a march.
  bool interleaves = false;  ///< Otherwise it runs them one by one.
  bool has_gangs = false;
  const ir::Axis* marching = nullptr;

  /// Whether it is one loop that runs as written.
  bool is_plain() const {
    return nest->axes.size() == 1 && nest->axes.front().loops.size() == 1 && !has_gangs &&
           nest->axes.front().tile() == 1;
  }
};

struct ThreadLayout {
  std::map<int, NestLayout> nests;  ///< By the id of the outermost loop in the source.
  int threads = 1;
  const ir::Axis* split = nullptr;
  std::optional<std::string> problem;  ///< Why the device cannot have these teams.

  bool has_gangs() const;
};

/// The schedule's nests must name loops of the kernel that nest perfectly. The result refers to the schedule.
ThreadLayout lay_out_threads(const KernelAnalysis& found, const ir::Schedule& schedule, const Target& target);

}  // namespace acctune::codegen
