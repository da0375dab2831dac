#include "frontend/fortran/host/editor.h"

#include <utility>

#include <fmt/format.h>

namespace acctune::frontend::fortran {
namespace {

std::string line_marker(const Position& position) {
  std::string path;
  for (const char letter : position.file.path()) {
    if (letter == '"' || letter == '\\') path += '\\';
    path += letter == '\n' ? ' ' : letter;
  }
  return fmt::format("# {} \"{}\"\n", position.line, path);
}

}  // namespace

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

void Editor::replace(int line, std::string text) { edits_[line].text = std::move(text); }

void Editor::insert_before_action(const Stmt& action, const Lines& lines) {
  const std::string& text = program_.statement(action.line).text;
  const size_t offset = action_offset(text);
  if (offset == 0) {
    insert_before(action.line, lines);
    return;
  }
  Edit& edit = edits_[action.line];
  if (!edit.text) {
    edit.text = text.substr(0, offset) + " then";
    edit.after.insert(edit.after.begin(), {text.substr(offset), "end if"});
  }
  edit.after.insert(std::ranges::find(edit.after, text.substr(offset)), lines.begin(), lines.end());
}

void Editor::close_loop(const Stmt& loop) {
  const int last = last_line(loop);
  if (loop.end_line != 0 || !edits_.contains(last)) return;
  std::string text = program_.statement(loop.line).text;
  const size_t label = text.find_first_of("oO", loop.name.empty() ? 0 : text.find(':')) + 1;
  size_t end = std::min(text.find_first_not_of(" \t0123456789", label), text.size());
  if (text[end] == ',') ++end;
  replace(loop.line, text.replace(label, end - label, " "));
  if (normalised(program_.statement(last).text) == "enddo" + loop.name) replace(last, "continue");
  insert_after(last, {"end do " + loop.name});
}

std::string Editor::render() const {
  const directive::SourceForm form = program_.source().layout.form;
  std::string text;
  Position next;
  int line = 0;
  for (const directive::FortranStatement& statement : program_.source().statements) {
    const auto write = [&](const std::string& written) {
      if (next.file != statement.begin.file || next.line != statement.begin.line) text += line_marker(statement.begin);
      text += written;
      next = {statement.begin.file, statement.begin.line + 1};
    };
    const auto found = edits_.find(++line);
    const Edit edit = found != edits_.end() ? found->second : Edit();
    std::string label = statement.label;
    if (!edit.before.empty() && !label.empty()) write(write_statement(form, std::exchange(label, {}), "continue"));
    for (const std::string& added : edit.before) write(write_statement(form, "", added));
    if (statement.kind == directive::LineKind::Foreign) write(statement.text + '\n');
    if (statement.kind == directive::LineKind::Code)
      write(write_statement(form, label, edit.text.value_or(statement.text)));
    for (const std::string& added : edit.after) write(write_statement(form, "", added));
  }
  return text;
}

}  // namespace acctune::frontend::fortran
