#include "report/directive_editor.h"

#include <algorithm>

#include <fmt/format.h>

#include "directive/print.h"

namespace acctune::report {
namespace {

using directive::Clause;
using directive::ClauseKind;

bool has_comment(std::string_view gap) { return gap.find('/') != std::string_view::npos; }
bool has_line_break(std::string_view gap) { return gap.find_first_of("\r\n") != std::string_view::npos; }

/// The one gap that stands for the two around a removed clause.
std::string merge_gaps(const std::string& before, const std::string& after) {
  if (!has_comment(after) && !has_line_break(after)) return before;
  return has_comment(before) || (has_line_break(before) && !has_line_break(after)) ? before + after : after;
}

/// Programs are compiled with the clauses for NVIDIA devices, whichever device then runs them.
bool is_obeyed(const Clause& clause, const directive::Directive& for_nvidia) {
  return clause.device_types.empty() || std::ranges::any_of(for_nvidia.clauses, [&](const Clause& obeyed) {
           return obeyed.whole.offset == clause.whole.offset;
         });
}

}  // namespace

DirectiveEditor::DirectiveEditor(Pragma pragma, directive::Directive directive)
    : pragma_(std::move(pragma)),
      directive_(std::move(directive)),
      general_clauses_(std::ranges::find(directive_.clauses, ClauseKind::DeviceType, &Clause::kind) -
                       directive_.clauses.begin()) {
  size_t done = 0;
  const auto add_piece = [&](const directive::Text& text) {
    Piece& piece = pieces_.emplace_back();
    piece.gap = pragma_.body.substr(done, text.offset - done);
    for (size_t at = done; at < text.offset; ++at) {
      if (pragma_.plain[at] != ',') piece.gap_without_comma += pragma_.body[at];
    }
    piece.text = pragma_.body.substr(text.offset, text.text.size());
    done = text.end();
  };
  add_piece(directive_.name);
  for (const Clause& clause : directive_.clauses) add_piece(clause.whole);
  tail_ = pragma_.body.substr(done);
}

void DirectiveEditor::replace(std::span<const ClauseKind> kinds, const std::vector<std::string>& clauses) {
  const directive::Directive for_nvidia = for_device(directive_, "nvidia");
  std::vector<size_t> old;
  std::vector<std::string> old_clauses;
  for (size_t index = 0; index < directive_.clauses.size(); ++index) {
    const Clause& clause = directive_.clauses[index];
    if (std::ranges::find(kinds, clause.kind) == kinds.end() || !is_obeyed(clause, for_nvidia)) continue;
    old.push_back(index);
    old_clauses.push_back(to_string(clause, pragma_.dialect()));
  }
  const bool has_place = !old.empty() && old.front() < general_clauses_;
  if (has_place) cursor_ = old.front() + 1;
  if (std::ranges::is_permutation(old_clauses, clauses)) return;

  for (const size_t index : old) {
    piece_of(index).text.clear();
    piece_of(index).is_replaced = true;
  }
  if (clauses.empty()) return;
  const std::string text = in_own_case(fmt::to_string(fmt::join(clauses, " ")));
  if (has_place) {
    pieces_[cursor_].text = text;
  } else {
    pieces_[cursor_].appended += ' ' + text;
  }
}

void DirectiveEditor::append(const std::string& clause) {
  pieces_[general_clauses_].appended += ' ' + in_own_case(clause);
}

std::string DirectiveEditor::in_own_case(const std::string& text) const {
  return pragma_.fortran ? pragma_.fortran->in_own_case(text) : text;
}

std::string DirectiveEditor::body() const {
  std::string body;
  std::optional<std::string> left_over;  // The gaps of the clauses that were just removed.
  bool needs_space = false;
  for (const Piece& piece : pieces_) {
    const std::string text =
        piece.text.empty() && !piece.appended.empty() ? piece.appended.substr(1) : piece.text + piece.appended;
    if (left_over) left_over = merge_gaps(*left_over, piece.gap_without_comma);
    if (text.empty()) {
      if (!left_over) left_over = piece.gap_without_comma;
      continue;
    }
    const std::string gap = left_over.value_or(piece.gap);
    body += (gap.empty() && (needs_space || left_over) ? " " : gap) + text;
    left_over.reset();
    needs_space = piece.is_replaced || !piece.appended.empty();
  }
  if (left_over && has_comment(*left_over)) body += left_over->substr(0, left_over->rfind('/') + 1);
  return body + tail_;
}

}  // namespace acctune::report
