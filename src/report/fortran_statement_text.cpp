#include "report/fortran_statement_text.h"

#include <algorithm>

#include "directive/parse.h"
#include "directive/scanner.h"
#include "report/fortran_directive.h"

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
  for (const std::string& directive : directives) {
    // Only the directive's words follow the file's case; its variables are as the user spelt them.
    std::string body = ' ' + directive;
    int depth = 0;
    for (char& letter : body) {
      depth += static_cast<int>(letter == '(') - static_cast<int>(letter == ')');
      if (depth == 0) letter = blank.in_own_case(std::string(1, letter))[0];
    }
    lines += blank.with_body(body);
  }
  return lines;
}

}  // namespace

bool has_room_above_do(const SourceText& text, const Position& loop) {
  if (loop.line < 2 || !text.has_line(loop.line)) return false;
  const FortranLine fields = fields_of(text, loop.line);
  if (fields.kind != LineKind::Code || fields.is_marked || fields.label.find_first_not_of(' ') != std::string::npos)
    return false;
  std::string code = directive::lower_case(text.line(loop.line).substr(fields.begin, fields.end - fields.begin));
  const bool is_first =
      code.substr(0, std::max<int>(loop.column - 1 - static_cast<int>(fields.begin), 0)).find(';') == std::string::npos;
  std::erase_if(code, [](char letter) { return letter == ' ' || letter == '\t'; });
  const size_t name_end = code.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_");
  if (name_end != std::string::npos && code[name_end] == ':') code.erase(0, name_end + 1);
  int above = loop.line - 1;
  while (above > 1 && fields_of(text, above).kind == LineKind::Comment) --above;
  const std::string_view previous = text.line(above).substr(0, directive::comment_in_directive(text.line(above)));
  const bool is_continued = previous.substr(0, previous.find_last_not_of(" \t") + 1).ends_with('&');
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
    insertions.push_back({text.line_begin(edit.end.line + 1), lines_for(text, edit, after)});
  }
  for (const ir::StatementEdit& edit : edits)
    insertions.push_back({text.line_begin(edit.begin.line), lines_for(text, edit, edit.before)});
  return insertions;
}

}  // namespace acctune::report
