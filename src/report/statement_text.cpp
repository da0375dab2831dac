#include "report/statement_text.h"

#include <algorithm>
#include <array>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "directive/parse.h"
#include "report/directive_editor.h"
#include "support/error.h"
#include "support/text.h"

namespace acctune::report {
namespace {

bool is_blank(std::string_view text) { return trim_begin(text).empty(); }

class Layout {
 public:
  explicit Layout(std::string_view bytes) : text_(bytes) {
    for (int line = 1; text_.has_line(line); ++line) {
      const std::optional<Pragma> pragma = text_.pragma_at(line);
      indents_directives_ = indents_directives_ || (pragma && !pragma->indent.empty());
    }
  }

  void open(const ir::StatementEdit& edit, std::vector<Insertion>& insertions) const {
    const int line = edit.begin.line;
    const std::string_view head = text_.line(line).substr(0, column_of(edit.begin));
    const std::string indent = indent_of(edit);
    if (!is_blank(head) && !text_.pragma_at(line)) {
      if (edit.before.empty() && !edit.needs_braces) return;
      const size_t gap = head.size() - head.find_last_not_of(" \t") - 1;
      // The statement's new indentation takes the place of the blanks in front of it.
      insertions.push_back(
          {offset_of(edit.begin) - gap,
           fmt::format("{}{}{}{}", edit.needs_braces ? " {" : "", ending(line), lines(edit.before, edit), indent),
           gap});
      return;
    }
    if (edit.needs_braces) {
      const std::string_view previous = text_.line(line - 1);
      const bool takes_brace = previous.find('#') == std::string_view::npos &&
                               (previous.ends_with(')') || previous.ends_with("else") || previous.ends_with("do")) &&
                               previous.find("//") == std::string_view::npos;
      insertions.push_back(
          takes_brace ? Insertion{text_.line_begin(line - 1) + previous.size(), " {"}
                      : Insertion{text_.line_begin(line), fmt::format("{}{{{}", outer_indent(edit), ending(line))});
    }
    insertions.push_back({text_.line_begin(line), lines(edit.before, edit)});
  }

  Insertion close(const ir::StatementEdit& edit) const {
    const int line = edit.end.line;
    std::string text = lines(edit.after, edit);
    if (edit.needs_braces) text += fmt::format("{}}}{}", outer_indent(edit), ending(line));
    const std::string_view tail = text_.line(line).substr(column_of(edit.end));
    const std::string_view comment = trim_begin(tail);
    const bool ends_line = comment.empty() || comment.starts_with("//") ||
                           (comment.starts_with("/*") && comment.find("*/") == comment.size() - 2);
    if (ends_line && text_.has_line(line + 1)) return {text_.line_begin(line + 1), text};
    return {offset_of(edit.end), text.empty() ? text : fmt::format("{}{}{}", ending(line), text, outer_indent(edit))};
  }

 private:
  size_t column_of(const Position& position) const {
    const size_t skipped = position.line == 1 ? text_.line_begin(1) : 0;  // A byte-order mark.
    return std::min<size_t>(position.column - 1 - skipped, text_.line(position.line).size());
  }
  size_t offset_of(const Position& position) const { return text_.line_begin(position.line) + column_of(position); }
  std::string_view ending(int line) const { return text_.ending(line).empty() ? "\n" : text_.ending(line); }

  /// Of the first line of code at or after `line`.
  std::string_view code_indent(int line, int direction) const {
    while (text_.has_line(line + direction) &&
           (is_blank(text_.line(line)) || text_.line(line).substr(text_.indent(line).size()).starts_with('#')))
      line += direction;
    return text_.indent(line);
  }

  bool begins_line(const ir::StatementEdit& edit) const {
    return text_.pragma_at(edit.begin.line) || is_blank(text_.line(edit.begin.line).substr(0, column_of(edit.begin)));
  }

  std::string indent_of(const ir::StatementEdit& edit) const {
    std::string indent(code_indent(edit.begin.line, 1));
    if (begins_line(edit) || !edit.needs_braces) return indent;
    return indent + (indent.starts_with('\t') ? "\t" : one_level());
  }

  std::string_view outer_indent(const ir::StatementEdit& edit) const {
    return begins_line(edit) && edit.needs_braces ? code_indent(edit.begin.line - 1, -1)
                                                  : code_indent(edit.begin.line, 1);
  }

  std::string one_level() const {
    for (int line = 1; text_.has_line(line + 1); ++line)
      if (text_.indent(line).empty() && text_.line(line).ends_with('{') && !code_indent(line + 1, 1).empty())
        return std::string(code_indent(line + 1, 1));
    return "  ";
  }

  std::string lines(std::span<const std::string> directives, const ir::StatementEdit& edit) const {
    std::string text;
    for (const std::string& directive : directives)
      text += fmt::format("{}#pragma acc {}{}", indents_directives_ ? indent_of(edit) : "", directive,
                          ending(edit.begin.line));
    return text;
  }

  SourceText text_;
  bool indents_directives_ = false;
};

/// Moves items from the `copy` clauses to narrower ones, and keeps their order.
void narrow(DirectiveEditor& editor, std::span<const ir::Narrowing> narrowed) {
  std::map<std::string, std::vector<std::string>> items;
  for (const directive::Clause& clause : editor.directive().clauses) {
    if (clause.kind != directive::ClauseKind::Copy) continue;
    for (const directive::Variable& variable : clause.variables) {
      const auto found = std::ranges::find(narrowed, variable.whole.text, &ir::Narrowing::item);
      items[found != narrowed.end() ? found->clause : "copy"].push_back(variable.whole.text);
    }
  }
  for (const ir::Narrowing& item : narrowed)
    if (item.is_implied) items[item.clause].push_back(item.item);
  if (items.size() == items.count("copy")) return;
  std::vector<std::string> clauses;
  clauses.reserve(items.size());
  for (const auto& [name, list] : items) clauses.push_back(fmt::format("{}({})", name, fmt::join(list, ", ")));
  if (editor.directive().has(directive::ClauseKind::Copy)) {
    editor.replace(std::array{directive::ClauseKind::Copy}, clauses);
  } else {
    for (const std::string& clause : clauses) editor.append(clause);
  }
}

}  // namespace

std::vector<Insertion> insertions_for(std::string_view bytes, std::span<const ir::StatementEdit> edits) {
  const Layout layout(bytes);
  std::vector<Insertion> insertions;
  // Where statements meet, what closes the inner and earlier ones comes before what opens the later.
  for (size_t index = edits.size(); index-- > 0;) insertions.push_back(layout.close(edits[index]));
  for (const ir::StatementEdit& edit : edits) layout.open(edit, insertions);
  return insertions;
}

std::string with_clause(const SourceText& text, const ir::StatementEdit& edit) {
  std::optional<Pragma> found = text.pragma_at(1);
  auto parsed = found ? directive::parse_unexpanded(found->plain, found->dialect()) : std::nullopt;
  if (found && !parsed && edit.clause.empty()) return found->with_body(std::string(found->body));
  if (!parsed) throw UserError(edit.begin, "a macro makes this directive or hides its clauses");
  DirectiveEditor editor(std::move(*found), std::move(*parsed));
  narrow(editor, edit.narrowed);
  if (!edit.clause.empty()) editor.append(edit.clause);
  return editor.pragma().with_body(editor.body());
}

}  // namespace acctune::report
