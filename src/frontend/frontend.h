// C and C++ with OpenACC directives, to device IR and a host source that calls the runtime.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "ir/module.h"
#include "support/error.h"

namespace acctune::frontend {

struct Options {
  ir::Language language = ir::Language::C;
  /// The flags that the host compiler gets, -D_OPENACC among them, without inputs and outputs. Those that do not bear
  /// on the meaning of the source are ignored.
  std::vector<std::string> flags;
  std::string host_compiler = "gcc";      ///< Its C++ library is the one that the source is read against.
  std::filesystem::path resource_folder;  ///< lib/acctune/clang, which holds Clang's own headers in include/.
  std::filesystem::path include_folder;   ///< Our include/, with openacc.h.
};

struct Translation {
  ir::Module module;
  /// What the host compiler compiles in place of the source: one file, which may lie in any folder that is otherwise
  /// empty. It embeds the module. Absent if the source has no directive and Clang cannot read it.
  std::optional<std::string> host_source;
  /// To follow the user's flags when compiling `host_source`, from the same working folder. Since headers with
  /// directives are pasted into it, dependency files (-MD) have to be made from the original.
  std::vector<std::string> host_flags;
  std::vector<Diagnostic> warnings;
  /// The data clauses that each compute construct implies, such as "implicit copy(a)", at its directive.
  std::vector<Diagnostic> notes;
};

/// Throws UserError, with file, line and cause, if the source is wrong or uses what a device cannot do.
/// Positions spell the source's path as it is given here.
Translation translate(const std::filesystem::path& source, const Options& options);

}  // namespace acctune::frontend
