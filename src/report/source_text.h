// A source file as bytes, and the directives spelt out in it.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "directive/directive.h"
#include "ir/module.h"
#include "report/fortran_directive.h"

namespace acctune::report {

/// One `#pragma acc` or `!$acc`, with all its continuation lines.
struct Pragma {
  size_t begin = 0;           ///< Of its first line, in the file.
  std::string_view indent;    ///< What precedes the '#'.
  std::string_view sentinel;  ///< From '#' to the end of "acc".
  std::string_view body;      ///< The rest, up to the last line's ending.
  std::string_view ending;
  std::string plain;  ///< `body` with comments and line splices turned into as many spaces.
  std::vector<std::string_view> comments;
  /// If it is Fortran. This then holds the body, and the indent, sentinel, ending and comments above are empty.
  std::shared_ptr<const FortranDirective> fortran;

  size_t end() const;
  directive::Dialect dialect() const { return fortran ? directive::Dialect::Fortran : directive::Dialect::C; }
  /// The whole directive with another body.
  std::string with_body(std::string_view other) const;
  /// What stays when it is removed.
  std::string comments_alone() const;
};

/// Refers to `bytes`, which must outlive it and what it returns. Lines count from 1, and may end in LF, CRLF or CR.
class SourceText {
 public:
  explicit SourceText(std::string_view bytes, std::optional<directive::FortranLayout> layout = std::nullopt);
  SourceText(std::string_view bytes, const ir::SourceFile& file);

  /// Nullopt for C and C++.
  const std::optional<directive::FortranLayout>& fortran_layout() const { return layout_; }

  bool has_line(int number) const { return number >= 1 && static_cast<size_t>(number) < starts_.size(); }
  size_t line_begin(int number) const { return starts_[number - 1]; }
  std::string_view line(int number) const;  ///< Without its ending.
  std::string_view ending(int number) const;
  std::string_view indent(int number) const;

  /// Nullopt if no directive begins the line.
  std::optional<Pragma> pragma_at(int number) const;

 private:
  std::string_view bytes_;
  std::optional<directive::FortranLayout> layout_;
  std::vector<size_t> starts_;  ///< Ends with the file's size.
};

}  // namespace acctune::report
