#pragma once

#include <algorithm>
#include <vector>

#include "support/error.h"

namespace acctune::frontend {

/// Adds the diagnostic unless one with its position and message is there.
inline void add_once(std::vector<Diagnostic>& diagnostics, Diagnostic diagnostic) {
  const auto is_same = [&](const Diagnostic& other) {
    return other.position == diagnostic.position && other.message == diagnostic.message;
  };
  if (std::ranges::none_of(diagnostics, is_same)) diagnostics.push_back(std::move(diagnostic));
}

}  // namespace acctune::frontend
