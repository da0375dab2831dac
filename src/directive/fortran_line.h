// What one physical line of a Fortran file is, by the rules of its source form.
#pragma once

#include <cstdint>
#include <string_view>

namespace acctune::directive {

enum class SourceForm : std::uint8_t { Free, Fixed };

/// The standard's longest lines.
constexpr int kFixedFormColumns = 72;
constexpr int kFreeFormColumns = 132;

struct FortranLayout {
  SourceForm form = SourceForm::Free;
  /// The longest line, or 0 for any. Fixed form ignores what lies beyond; in free form it binds only what we write.
  int columns = 0;
  bool has_openmp = false;       ///< Lines that begin with `!$ ` are code.
  bool has_debug_lines = false;  ///< Fixed-form lines with D in column 1 are code.
};

enum class LineKind : std::uint8_t {
  Comment,  ///< Or blank.
  Code,
  Directive,
  Foreign,  ///< Another tool's directive, such as !$omp or !GCC$.
  Preprocessor,
};

struct FortranLine {
  LineKind kind = LineKind::Comment;
  std::string_view label;  ///< Of fixed-form code: the label field, blanks included.
  bool is_marked = false;  ///< It has a continuation mark: in column 6, or a leading '&'.
  /// Where its text lies: after any label field, sentinel and mark, and up to the last column that counts.
  /// A comment and a closing '&' are still part of it.
  size_t begin = 0;
  size_t end = 0;
  size_t padding = 0;  ///< The blanks that fixed form adds behind a short line.
};

/// `line` has no line ending.
FortranLine classify(std::string_view line, const FortranLayout& layout);

/// Where the comment begins in a directive line's text; its size if there is none.
size_t comment_in_directive(std::string_view text);

/// Whether the line's first word is `!$acc`, wherever it stands.
bool begins_with_sentinel(std::string_view line);

}  // namespace acctune::directive
