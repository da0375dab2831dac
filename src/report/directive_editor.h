#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "directive/directive.h"
#include "report/source_text.h"

namespace acctune::report {

/// Changes some of a directive's clauses, and keeps the others, the comments and the line breaks as written.
class DirectiveEditor {
 public:
  DirectiveEditor(Pragma pragma, directive::Directive directive);

  const Pragma& pragma() const { return pragma_; }
  const directive::Directive& directive() const { return directive_; }

  /// Puts `clauses` in place of those of the given kinds that a device of ours would obey. If there are none,
  /// they go behind the clauses of the previous call, or behind the directive's name.
  void replace(std::span<const directive::ClauseKind> kinds, const std::vector<std::string>& clauses);
  /// Adds a clause behind the last that holds for every device.
  void append(const std::string& clause);

  /// The edited Pragma::body.
  std::string body() const;

 private:
  /// The directive's name or one clause.
  struct Piece {
    std::string gap;  ///< The space, comments and comma in front of it.
    std::string gap_without_comma;
    std::string text;      ///< Empty once it is removed.
    std::string appended;  ///< New clauses that follow it.
    bool is_replaced = false;
  };

  std::string in_own_case(const std::string& text) const;
  Piece& piece_of(size_t clause) { return pieces_[clause + 1]; }

  Pragma pragma_;
  directive::Directive directive_;
  std::vector<Piece> pieces_;
  std::string tail_;
  size_t cursor_ = 0;       ///< The piece that new tuning clauses follow.
  size_t general_clauses_;  ///< How many come before the first device_type.
};

}  // namespace acctune::report
