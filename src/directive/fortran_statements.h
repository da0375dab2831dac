// What can be told of Fortran statements from their text alone.
#pragma once

#include <string>
#include <vector>

#include "directive/fortran_source.h"

namespace acctune::directive {

struct ModuleUse {
  std::string name;
  Position position;
  bool is_intrinsic = false;  ///< The statement says so.
};

/// Names are in lower case. A submodule is named ANCESTOR@NAME, as its file is.
struct FortranModules {
  std::vector<std::string> defined;
  std::vector<ModuleUse> used;  ///< The first use of each that the source does not define itself.
};

FortranModules modules_of(const FortranSource& source);

/// Turns each call of acc_attach, acc_detach and their kin into the directive that means the same, since only a
/// directive can learn where a pointer lies.
void turn_attach_calls_into_directives(FortranSource& source);

/// The source without its directives, a statement to a line and with line markers. See write_statement.
std::string write_source(const FortranSource& source);

}  // namespace acctune::directive
