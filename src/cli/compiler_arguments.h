// A command line in the style of gcc, sorted as far as a driver in front of gcc must understand it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ir/module.h"

namespace acctune::cli {

/// The last step to take; of several, the earliest counts.
enum class Stage : std::uint8_t { Preprocess, CheckSyntax, Assemble, Compile, Link };

struct Input {
  std::string path;
  std::string forced_language;           ///< From -x; empty if the name decides.
  std::optional<ir::Language> language;  ///< Absent for objects, archives and all else that only gcc reads.
  size_t flags_before = 0;               ///< Its place among the flags, which matters to the linker.
};

struct CompilerArguments {
  ir::Language driver = ir::Language::C;  ///< cc, c++ or fc.
  Stage stage = Stage::Link;
  std::vector<Input> inputs;
  std::string output;
  std::vector<std::string> flags;             ///< For the host compiler and the front end, in order.
  std::vector<std::string> dependency_flags;  ///< -M and its kin; each value follows as a word of its own.
  std::vector<std::string> ignored_flags;     ///< Other compilers' flags that have no effect here.
  std::string host_compiler;                  ///< From --host-compiler.
  /// Variables that the linked program sets for itself, unless its environment has them.
  std::map<std::string, std::string> run_time_defaults;
  bool obeys_directives = true;  ///< Not -noacc.
  bool explains = false;         ///< -Minfo.
  bool warns = true;             ///< Not -w.
  bool keeps_modules =
      true;  ///< Fortran's module files go where gfortran would put them, and not to a temporary folder.
};

/// -E, -fsyntax-only or -S; and -c, which also comes before linking.
std::string_view stage_flag(Stage stage);

/// The flag's value is the next word, as in `-I folder`.
bool takes_next_word(std::string_view flag);

/// The words, with those of each @file in its place.
std::vector<std::string> expand_response_files(std::span<const std::string> words);

/// Reads @files, and translates other compilers' flags. Throws UserError for what acctune cannot honour.
CompilerArguments sort_arguments(ir::Language driver, std::span<const std::string> words);

}  // namespace acctune::cli
