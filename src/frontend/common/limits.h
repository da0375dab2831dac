// Code past these limits would take the passes minutes, or all of their stack or memory.
#pragma once

#include <fmt/format.h>

#include "support/error.h"

namespace acctune::frontend {

constexpr int kMostNestedLoops = 32;
constexpr int kMostNestedNodes = 2500;
constexpr int kMostChainedInFortran = 1000;  // Flang's time grows with the cube of it.
constexpr int kMostRegions = 5000;

inline UserError too_many_loops(const Position& position) {
  return {position, fmt::format("more than {} loops are nested here", kMostNestedLoops)};
}

inline UserError too_deep(const Position& position, int limit) {
  return {position, fmt::format("statements and operators are nested more than {} deep here", limit),
          "split it into several statements"};
}

inline UserError too_many_regions(const Position& position) {
  return {position, fmt::format("this file has more than {} compute regions", kMostRegions),
          "split it into several files"};
}

}  // namespace acctune::frontend
