// A Fortran file as a list of statements and directives, free of how they were laid out in lines.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "directive/directive.h"
#include "directive/fortran_line.h"
#include "support/error.h"

namespace acctune::directive {

struct FortranStatement {
  /// A run of `text` that lies in one piece in the source.
  struct Run {
    size_t offset = 0;
    Position position;
  };

  LineKind kind = LineKind::Code;  ///< Code, Directive or Foreign.
  std::string label;               ///< Digits without leading zeros, or empty.
  /// Continuation lines are joined, and label, sentinel, comments and outer blanks are gone. Fixed-form code may have
  /// blanks anywhere or nowhere. Of another tool's directive, this is one whole line as it was written.
  std::string text;
  Position begin;  ///< Of its label, its sentinel or its text.
  Position end;    ///< Just past its last character.
  std::vector<Run> runs;

  /// Where an offset into `text` lies in the user's file.
  Position position(size_t offset = 0) const;
};

struct FortranSource {
  FortranLayout layout;
  std::vector<FortranStatement> statements;  ///< Those of `include` files stand in place of that line.
  std::vector<std::string> files;            ///< The main file, then all that it includes, as positions spell them.
  std::vector<Diagnostic> warnings;
};

/// `bytes` are the file at `path`, or what the preprocessor made of it, with line markers. An `include` line looks
/// beside the main file, then in `include_folders`, then beside its own file. Throws UserError.
FortranSource read_fortran(std::string_view bytes, const std::filesystem::path& path, const FortranLayout& layout,
                           const std::vector<std::filesystem::path>& include_folders = {});

/// Parses and validates a statement of kind Directive.
Directive parse(const FortranStatement& statement, std::vector<Diagnostic>& warnings);

/// A line of the preprocessor's, which says where the next one comes from.
std::string line_marker(const Position& position);

/// One line with its ending, for a compiler that is told to take lines of any length.
std::string write_statement(SourceForm form, std::string_view label, std::string_view text);

}  // namespace acctune::directive
