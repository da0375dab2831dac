// A kernel's accesses as numbers: how far each moves when a loop steps.
#pragma once

#include <vector>

#include "codegen/scheduling/loop_tree.h"

namespace acctune::codegen {

/// A stride that data decides.
constexpr double kScattered = 1e18;

/// The reads, or the writes, of one object that move together, as the points of a stencil do.
struct Stream {
  int loop = analysis::kNoLoop;
  bool writes = false;
  double size = 0;              ///< Of one access.
  double accesses = 0;          ///< Distinct ones.
  std::vector<int> loops;       ///< Those around it, innermost first.
  std::vector<double> strides;  ///< In bytes, for each of `loops`.
  std::vector<double> halos;    ///< The iterations by which its accesses lie apart along each.
  double width = 0;             ///< The bytes that its accesses span besides.
  /// If one loop walks forward through its elements: that loop, and how many bytes past a multiple of `period` each
  /// walk starts. The period is the largest power of two, up to a cache line, for which all walks agree.
  int walking_loop = analysis::kNoLoop;
  int phase = 0;
  int period = 1;

  /// 0 for a loop that is not around it.
  double stride_along(int around) const;

  /// Whether walks that start `shift` elements early do so at a multiple of `bytes`.
  bool is_aligned(double bytes, double shift) const;

  /// The pieces of `granule` bytes that it touches while each loop, by id, runs through `extents` iterations.
  /// `on_boundary` is the share of its runs that start where a piece does.
  double footprint(const std::vector<double>& extents, double granule, bool with_halos, double on_boundary = 0.5) const;
};

std::vector<Stream> find_streams(const LoopTree& tree);

/// What one iteration of a loop waits for, its inner loops aside.
struct Waits {
  double loads = 0;         ///< Distinct ones.
  double after_stores = 0;  ///< How often the first load of an element of a written array follows a store.
};

/// By loop id.
std::vector<Waits> find_waits(const LoopTree& tree);

}  // namespace acctune::codegen
