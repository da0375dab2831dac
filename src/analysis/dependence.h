// Whether the iterations of a loop can touch the same memory.
#pragma once

#include <optional>
#include <vector>

#include "analysis/dimensions.h"

namespace acctune::analysis {

/// Two accesses, at least one a write, that different iterations may make to the same bytes.
struct Conflict {
  size_t write = 0;  ///< Indices into AccessMap::accesses.
  size_t other = 0;
};

/// Two parameters whose data must not overlap.
struct PointerGuard {
  ir::VariableId first{};
  ir::VariableId second{};
  bool may_be_equal = false;  ///< They may also be the very same pointer.
};

/// With no conflict, the iterations are independent at any launch that passes all the guards.
struct Dependence {
  std::optional<Conflict> conflict;
  std::vector<PointerGuard> pointers;
  std::vector<Dimensions> dimensions;
  ir::VariableSet row_tables;  ///< Parameters that must be packed pointer-to-pointer sections.

  bool is_guarded() const { return !pointers.empty() || !dimensions.empty() || !row_tables.empty(); }
};

/// Looks at all memory that the iterations share, apart from that of the loop's reductions.
Dependence find_dependence(const AccessMap& map, const ir::Procedure& code, const ir::Loop& loop);

/// A conflict on the private storage of enclosing code, which a promise made for gangs does not rule out.
std::optional<Conflict> find_private_conflict(const AccessMap& map, const ir::Loop& loop);

/// A conflict that happens in the first few iterations, whatever the data.
std::optional<Conflict> find_certain_conflict(const AccessMap& map, const ir::Loop& loop);

}  // namespace acctune::analysis
