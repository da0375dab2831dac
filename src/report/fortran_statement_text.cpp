#include "report/fortran_statement_text.h"

#include <algorithm>
#include <utility>

#include "directive/parse.h"
#include "report/fortran_directive.h"
#include "support/error.h"
#include "support/text.h"

namespace acctune::report {
namespace {

using directive::FortranLine;
using directive::LineKind;

FortranLine fields_of(const SourceText& text, int line) { return classify(text.line(line), *text.fortran_layout()); }

/// The line whose indentation a directive above `line` should have.
int code_line_from(const SourceText& text, int line) {
  while (text.has_line(line + 1) && fields_of(text, line).kind != LineKind::Code) ++line;
  return line;
}

std::string lines_for(const SourceText& text, const ir::StatementEdit& edit, std::span<const std::string> directives) {
  const FortranDirective blank = FortranDirective::beside(text, code_line_from(text, edit.begin.line));
  std::string lines;
  for (const std::string& directive : directives) lines += blank.with_body(' ' + blank.in_own_case(directive));
  return lines;
}

bool is_guarded(const SourceText& text, const ir::StatementEdit& edit) {
  const FortranLine fields = fields_of(text, edit.begin.line);
  const size_t first = text.line(edit.begin.line).find_first_not_of(" \t", fields.begin);
  return fields.kind == LineKind::Code && std::cmp_greater(edit.begin.column - 1, first);
}

/// `lower` in the case of the `if` that the edit's statement is guarded by, and as far in as that.
std::string keyword_for(const SourceText& text, const ir::StatementEdit& edit, std::string lower, bool is_indented) {
  int line = edit.begin.line;
  const auto code_of = [&](int number) { return text.line(number).substr(text.indent(number).size()); };
  while (line > 1 && !lower_case(code_of(line)).starts_with("if")) --line;
  if (code_of(line).starts_with("IF")) lower = upper_case(lower);
  return is_indented ? std::string(text.indent(line)) + lower : lower;
}

/// Ends the line of the condition with `then`, and gives the statement a line of its own behind the directives.
Insertion open_block(const SourceText& text, const ir::StatementEdit& edit) {
  int line = edit.begin.line;
  const size_t behind = edit.begin.column - 1;
  if (behind > text.line(line).size() || text.line(line)[behind - 1] != ')')
    throw UserError(edit.begin, "a macro makes a part of this 'if'");
  const size_t begin = text.line_begin(line) + behind;
  const size_t end = fields_of(text, line).end;
  size_t column = std::min(text.line(line).find_first_not_of(" \t", behind), end);
  std::string opening = ' ' + keyword_for(text, edit, "then", false);
  const bool is_fixed = text.fortran_layout()->form == directive::SourceForm::Fixed;
  std::string indent = is_fixed ? std::string(std::max<size_t>(column, 6), ' ') : keyword_for(text, edit, "  ", true);
  if (column == end || text.line(line)[column] == '&' || text.line(line)[column] == '!') {
    if (const size_t comment = text.line(line).find('!', column); comment < end)
      opening.append(" ").append(text.line(line).substr(comment));
    for (++line; fields_of(text, line).kind != LineKind::Code; ++line) {
      if (!text.has_line(line + 1) || fields_of(text, line).kind != LineKind::Comment)
        throw UserError(edit.begin, "the preprocessor divides this 'if'");
      opening.append(text.ending(line)).append(text.line(line));
    }
    column = text.line(line).find_first_not_of(" \t", fields_of(text, line).begin);
    indent.assign(is_fixed ? std::max<size_t>(column, 6) : column, ' ');
  }
  return {begin, opening.append(text.ending(line)) + lines_for(text, edit, edit.before) + indent,
          text.line_begin(line) + column - begin};
}

}  // namespace

bool has_room_above_do(const SourceText& text, const Position& loop) {
  if (loop.line < 2 || !text.has_line(loop.line)) return false;
  const FortranLine fields = fields_of(text, loop.line);
  if (fields.kind != LineKind::Code || fields.is_marked || fields.label.find_first_not_of(' ') != std::string::npos)
    return false;
  std::string code = lower_case(text.line(loop.line).substr(fields.begin, fields.end - fields.begin));
  const bool is_first =
      code.substr(0, std::max<int>(loop.column - 1 - static_cast<int>(fields.begin), 0)).find(';') == std::string::npos;
  std::erase_if(code, [](char letter) { return letter == ' ' || letter == '\t'; });
  const size_t name_end = code.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_");
  if (name_end != std::string::npos && code[name_end] == ':') code.erase(0, name_end + 1);
  int above = loop.line - 1;
  while (above > 1 && fields_of(text, above).kind == LineKind::Comment) --above;
  const std::string_view previous = text.line(above).substr(0, directive::comment_in_directive(text.line(above)));
  const bool is_continued = trim_end(previous).ends_with('&');
  return is_first && code.starts_with("do") && !is_continued && fields_of(text, above).kind != LineKind::Foreign;
}

bool has_end_loop_below(const SourceText& text, int line) {
  for (++line; text.has_line(line); ++line) {
    const std::optional<Pragma> pragma = text.pragma_at(line);
    const auto parsed = pragma ? directive::parse_unexpanded(pragma->plain, directive::Dialect::Fortran) : std::nullopt;
    if (parsed && directive::is_compute(parsed->kind)) return false;
    if (parsed && parsed->is_end && parsed->kind == directive::Kind::Loop) return true;
  }
  return false;
}

std::vector<Insertion> fortran_insertions_for(const SourceText& text, std::span<const ir::StatementEdit> edits) {
  std::vector<Insertion> insertions;
  // Where statements meet, what closes the inner and earlier ones comes before what opens the later.
  for (size_t index = edits.size(); index-- > 0;) {
    const ir::StatementEdit& edit = edits[index];
    std::vector<std::string> after = edit.after;
    if (!edit.before.empty() && edit.before.back().starts_with("data")) after.insert(after.begin(), "end data");
    std::string lines = lines_for(text, edit, after);
    if (is_guarded(text, edit)) lines += keyword_for(text, edit, "end if", true).append(text.ending(edit.end.line));
    insertions.push_back({text.line_begin(edit.end.line + 1), std::move(lines)});
  }
  for (const ir::StatementEdit& edit : edits) {
    insertions.push_back(is_guarded(text, edit)
                             ? open_block(text, edit)
                             : Insertion{text.line_begin(edit.begin.line), lines_for(text, edit, edit.before)});
  }
  return insertions;
}

}  // namespace acctune::report
