// A C or C++ file as bytes, and the directives spelt out in it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace acctune::report {

/// One `#pragma acc`, with all its continuation lines.
struct Pragma {
  size_t begin = 0;           ///< Of its first line, in the file.
  std::string_view indent;    ///< What precedes the '#'.
  std::string_view sentinel;  ///< From '#' to the end of "acc".
  std::string_view body;      ///< The rest, up to the last line's ending.
  std::string_view ending;
  std::string plain;  ///< `body` with comments and line splices turned into as many spaces.
  std::vector<std::string_view> comments;

  size_t body_begin() const { return begin + indent.size() + sentinel.size(); }
  size_t end() const { return body_begin() + body.size() + ending.size(); }
};

/// Refers to `bytes`, which must outlive it and what it returns. Lines count from 1, and may end in LF, CRLF or CR.
class SourceText {
 public:
  explicit SourceText(std::string_view bytes);

  bool has_line(int number) const { return number >= 1 && static_cast<size_t>(number) < starts_.size(); }
  size_t line_begin(int number) const { return starts_[number - 1]; }
  std::string_view line(int number) const;  ///< Without its ending.
  std::string_view ending(int number) const;
  std::string_view indent(int number) const;

  /// Nullopt if no `#pragma acc` begins the line.
  std::optional<Pragma> pragma_at(int number) const;

 private:
  std::string_view bytes_;
  std::vector<size_t> starts_;  ///< Ends with the file's size.
};

}  // namespace acctune::report
