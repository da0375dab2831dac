#pragma once

#include <string>

#include "codegen/statements.h"
#include "ir/schedule.h"

namespace acctune::codegen {

/// One axis as a team sees it: in a tile it runs `items` iterations from `first` on, in runs that lie `stride` apart.
struct Walk {
  const ir::Axis* axis = nullptr;
  std::string name;
  ir::Expr wide_total;  ///< As Int64, and in terms of the arguments if the host can evaluate it.
  ir::Expr total;
  ir::Expr offset;  ///< Of `first` in its tile.
  ir::Expr first;   ///< It is negative for some teams of a shifted axis.
  int items = 1;
  int width = 1;  ///< Of a run.
  int stride = 1;
  int shift = 0;
  int unbroken = 1;  ///< So many neighbours stay neighbours at the ends of the range, though some do not exist.

  /// Makes `unbroken` as long as it can be, with at most so many iterations past each end.
  void overhang_by(int allowed);

  ir::Expr distance_to(const ir::Expr& item) const;
  /// As Int64, and at least 1.
  ir::Expr tiles() const;
  /// Whether the tile lies wholly within the range, which is the same for all its teams.
  ir::Expr is_whole() const;
  /// Whether many tiles hold an end of the range, and code for those is nearly as fast as for whole ones.
  bool is_mostly_edge() const;
  /// Whether the team has a part in the tile. With one item, that item then exists.
  ir::Expr takes_part() const;
  /// For a team that takes part: whether the iteration so far from `first` exists,
  ir::Expr exists(int distance) const;
  /// and the number of one that is safe to compute in its place.
  ir::Expr nearest(int distance) const;

 private:
  bool may_pass_end(int distance) const;
};

}  // namespace acctune::codegen
