// Fortran with OpenACC directives, to device IR and host sources that call the runtime.
#pragma once

#include <optional>
#include <string>

#include "directive/fortran_source.h"
#include "frontend/fortran/options.h"
#include "ir/module.h"
#include "support/error.h"

namespace acctune::frontend::fortran {

struct Translation {
  ir::Module module;
  /// What gfortran compiles in place of the source, in the same form, with no limit on the length of lines and no
  /// preprocessing. Absent if the original will do.
  std::optional<std::string> host_source;
  /// Goes with `host_source`: a C file that embeds the module, and makes the runtime's calls for each directive.
  std::string companion_source;
  std::vector<Diagnostic> warnings;
  /// The data clauses that each compute construct implies, such as "implicit copy(a)", at its directive.
  std::vector<Diagnostic> notes;
};

/// Also writes the files for the modules that the source defines. Throws UserError, with file, line and cause, if the
/// source is wrong, uses what a device cannot do, or makes Flang fail.
Translation translate(const directive::FortranSource& source, const Options& options);

}  // namespace acctune::frontend::fortran
