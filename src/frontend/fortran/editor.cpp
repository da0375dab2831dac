#include "frontend/fortran/editor.h"

#include <utility>

#include <fmt/format.h>

namespace acctune::frontend::fortran {

size_t action_offset(const std::string& text) {
  if (!normalised(text).starts_with("if(")) return 0;
  size_t next = text.find('(') + 1;
  for (int depth = 1; depth > 0 && next < text.size(); ++next) {
    if (text[next] == '"' || text[next] == '\'') next = std::min(text.find(text[next], next + 1), text.size() - 1);
    if (text[next] == '(') ++depth;
    if (text[next] == ')') --depth;
  }
  return next;
}

void Editor::insert_before(int line, const Lines& lines) {
  std::ranges::copy(lines, std::back_inserter(edits_[line].before));
}

void Editor::insert_after(int line, const Lines& lines) {
  std::ranges::copy(lines, std::back_inserter(edits_[line].after));
}

void Editor::insert_prologue(int line, const Lines& lines) {
  std::ranges::copy(lines, std::back_inserter(edits_[line].prologue));
}

void Editor::insert_epilogue(int line, const Lines& lines) {
  std::ranges::copy(lines, std::back_inserter(edits_[line].epilogue));
}

void Editor::replace(int line, std::string text) { edits_[line].text = std::move(text); }

std::string Editor::text(int line) const {
  const auto found = edits_.find(line);
  return found != edits_.end() ? found->second.text.value_or(program_.statement(line).text)
                               : program_.statement(line).text;
}

void Editor::insert_before_action(const Stmt& action, const Lines& lines) {
  const std::string whole = text(action.line);
  const size_t offset = action_offset(whole);
  if (offset == 0) {
    insert_before(action.line, lines);
    return;
  }
  Edit& edit = edits_[action.line];
  if (edit.action.empty()) {
    edit.text = whole.substr(0, offset) + " then";
    edit.action = {whole.substr(offset), "end if"};
  }
  edit.action.insert(edit.action.end() - 2, lines.begin(), lines.end());
}

void Editor::close_loop(const Stmt& loop) {
  const int last = last_line(loop);
  if (loop.end_line != 0 || !edits_.contains(last)) return;
  std::string header = text(loop.line);
  const size_t label = header.find_first_of("oO", loop.name.empty() ? 0 : header.find(':')) + 1;
  size_t end = std::min(header.find_first_not_of(" \t0123456789", label), header.size());
  if (header[end] == ',') ++end;
  replace(loop.line, header.replace(label, end - label, " "));
  if (normalised(program_.statement(last).text) == "enddo" + loop.name) replace(last, "continue");
  insert_after(last, {"end do " + loop.name});
}

std::string Editor::render() const {
  const directive::SourceForm form = program_.source().layout.form;
  std::string source;
  Position next;
  int line = 0;
  // A main program may begin with its first executable statement.
  if (edits_.contains(0))
    for (const std::string& added : edits_.at(0).after) source += write_statement(form, "", added);
  for (const directive::FortranStatement& statement : program_.source().statements) {
    const auto write = [&](const std::string& written) {
      if (next.file != statement.begin.file || next.line != statement.begin.line)
        source += directive::line_marker(statement.begin);
      source += written;
      next = {statement.begin.file, statement.begin.line + 1};
    };
    const auto found = edits_.find(++line);
    const Edit edit = found != edits_.end() ? found->second : Edit();
    std::string label = statement.label;
    if (!edit.before.empty() && !label.empty()) write(write_statement(form, std::exchange(label, {}), "continue"));
    for (const std::string& added : edit.prologue) write(write_statement(form, "", added));
    for (const std::string& added : edit.before) write(write_statement(form, "", added));
    if (statement.kind == directive::LineKind::Foreign) write(statement.text + '\n');
    if (statement.kind == directive::LineKind::Code)
      write(write_statement(form, label, edit.text.value_or(statement.text)));
    for (const Lines* lines : {&edit.action, &edit.after, &edit.epilogue})
      for (const std::string& added : *lines) write(write_statement(form, "", added));
  }
  return source;
}

}  // namespace acctune::frontend::fortran
