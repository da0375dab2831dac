// A schedule as standard OpenACC clauses, in a form that is free of any language's spelling.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ir/clauses.h"

namespace acctune::ir {

/// 0 leaves a size unsaid.
struct SizeEdit {
  std::int64_t gangs = 0;
  int workers = 0;
  int lanes = 0;
};

struct NamedReduction {
  Reducer reducer = Reducer::Add;
  std::string name;
};

/// Replaces a loop's gang, worker, vector, collapse and tile clauses, adding a directive if the loop has none.
struct LoopEdit {
  Position loop;
  DirectiveSite site;
  /// The collapse or tile of an outer loop now reaches this one: its directive goes, and its private and
  /// reduction clauses move to that outer loop, which is the nearest earlier edit that is not absorbed.
  bool absorbed = false;
  Levels levels;
  SizeEdit sizes;  ///< Arguments of the levels; only under `kernels`.
  int collapse = 1;
  std::vector<int> tile;           ///< Innermost first.
  std::optional<Promise> promise;  ///< If set, replaces any seq, auto or independent clause; None removes it.
  /// What analysis inferred. Each is added unless the directive already names the variable.
  std::vector<std::string> privates;
  std::vector<NamedReduction> reductions;
};

struct DirectiveEdits {
  DirectiveSite construct;
  std::optional<SizeEdit> sizes;  ///< If set, replaces num_gangs, num_workers and vector_length.
  std::vector<LoopEdit> loops;    ///< In source order. A loop that is not listed stays as it is.
};

}  // namespace acctune::ir
