// Flang's parser and semantics. Only this folder includes Flang.
#pragma once

#include <memory>

#include "frontend/common/fortran_options.h"
#include "frontend/fortran/tree.h"

namespace acctune::frontend::fortran {

struct Problem {
  int line = 0;  ///< 0 if it is not known.
  std::string message;
};

struct Checked {
  /// Null if the file does not parse, or Flang crashed. What is wrong in it is Unsupported or faulty.
  std::unique_ptr<Tree> tree;
  std::vector<Problem> problems;
  bool has_crashed = false;
};

/// Reads a file that has one statement on each line. If there are no problems, it also writes the module files.
Checked check(const std::filesystem::path& file, bool is_fixed_form, const Options& options);

}  // namespace acctune::frontend::fortran
