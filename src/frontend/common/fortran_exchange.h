// What passes between acctune and acctune-fortran, the program that holds Flang. Both are of one build.
#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "directive/fortran_line.h"
#include "frontend/common/fortran_options.h"
#include "ir/module.h"
#include "support/error.h"

namespace acctune::frontend::fortran {

struct Request {
  std::filesystem::path source;  ///< As positions are to spell it.
  std::filesystem::path text;    ///< The source, or what the preprocessor made of it.
  std::filesystem::path reply;   ///< The file to write.
  directive::FortranLayout layout;
  std::vector<std::filesystem::path> include_folders;
  Options options;
};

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

/// The arguments of acctune-fortran, each NAME=VALUE.
std::vector<std::string> to_words(Request request);
Request request_from(std::span<const std::string> words);

std::string encode(const Translation& translation);
std::string encode(const UserError& error);
/// Throws the error again, if that is what was encoded.
Translation decode(std::string_view reply);

}  // namespace acctune::frontend::fortran
