// Joins Fortran's physical lines into statements.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "directive/fortran_source.h"

namespace acctune::directive {

class FortranJoiner {
 public:
  explicit FortranJoiner(SourceForm form) : form_(form) {}

  /// `line` is code or a directive, and `start` is the place of its first column.
  void add(std::string_view line, const FortranLine& fields, const Position& start);
  /// A line that is a statement by itself. In the middle of another statement it is a comment.
  void add_foreign(std::string_view line, const Position& start);
  /// Whether the last line ended in '&'.
  bool awaits_line() const { return awaited_.has_value(); }
  /// Throws UserError if a continuation line is missing.
  std::vector<FortranStatement> finish() &&;

 private:
  void begin_line(std::string_view line, const FortranLine& fields, const Position& start);
  void open(LineKind kind, const Position& position);
  void close();
  void append(char letter, const Position& position);
  void add_code(std::string_view text, Position position);
  void add_directive(std::string_view text, bool may_split_word, Position position);
  /// Follows strings and Hollerith constants, in which '!' and ';' mean nothing.
  void track_literals(char letter);
  bool is_in_literal() const { return quote_ != 0 || hollerith_left_ > 0; }

  SourceForm form_;
  std::vector<FortranStatement> statements_;
  std::optional<FortranStatement> open_;
  std::vector<FortranStatement> held_;  ///< Foreign lines that follow the open statement, unless it goes on.
  std::optional<Position> awaited_;     ///< Of the '&' that asks for another line.
  size_t significant_ = 0;              ///< The open statement's length without its last blanks.
  size_t padding_ = 0;
  char quote_ = 0;
  size_t hollerith_left_ = 0;
};

}  // namespace acctune::directive
