// What passes between acctune and acctune-fortran, the program that holds Flang. Both are of one build.
#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "directive/fortran_line.h"
#include "frontend/fortran/options.h"
#include "frontend/fortran/translate.h"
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

/// The arguments of acctune-fortran, each NAME=VALUE.
std::vector<std::string> to_words(Request request);
Request request_from(std::span<const std::string> words);

std::string encode(const Translation& translation);
std::string encode(const UserError& error);
/// Throws the error again, if that is what was encoded.
Translation decode(std::string_view reply);

}  // namespace acctune::frontend::fortran
