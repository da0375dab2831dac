// A directive in a Fortran file, laid out again in the file's form, case and width.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "directive/fortran_line.h"

namespace acctune::report {

class SourceText;

class FortranDirective {
 public:
  /// Stands in a body where a line ends. To the editor it looks like a comment, so no edit of a neighbour drops it.
  static constexpr std::string_view kBreak = "\n/";

  /// The directive that begins at the line; null if there is none, or a preprocessor line stands inside it.
  static std::shared_ptr<const FortranDirective> read(const SourceText& text, int number);
  /// An empty directive for a place above or below the line of code, in the style of the file's nearest.
  static FortranDirective beside(const SourceText& text, int number);

  /// What follows the sentinels, without comments and continuation marks.
  const std::string& body() const { return body_; }
  size_t size() const { return size_; }  ///< In the file.
  std::string in_own_case(std::string text) const;

  /// All its lines with another body. A line whose text is the same keeps its bytes; with no text, only comments stay.
  std::string with_body(std::string_view body) const;

 private:
  struct Line {
    std::string above;   ///< Comment lines between it and the previous one.
    std::string prefix;  ///< Up to the end of its sentinel or continuation mark.
    std::string text;
    std::string tail;  ///< The '&', a comment and what lies beyond the last column, with the blanks in front.
    std::string comment;
    std::string beyond;  ///< Of fixed form: a sequence number, or the '&' of a file that serves in both forms.
    std::string ending;
  };

  explicit FortranDirective(const directive::FortranLayout& layout) : layout_(layout) {}

  bool is_fixed() const { return layout_.form == directive::SourceForm::Fixed; }
  std::string continuation_prefix() const;
  std::string first_prefix() const { return lines_.front().prefix; }
  std::string write_line(const Line& line, std::string prefix, std::string_view text, bool is_last) const;

  directive::FortranLayout layout_;
  std::vector<Line> lines_;
  std::string body_;
  size_t size_ = 0;
  bool is_upper_case_ = false;
};

}  // namespace acctune::report
