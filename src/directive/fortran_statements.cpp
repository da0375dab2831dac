#include "directive/fortran_statements.h"

#include <algorithm>

#include <fmt/format.h>

#include "directive/scanner.h"
#include "support/text.h"

namespace acctune::directive {
namespace {

/// Without case and blanks, a statement reads the same in both forms.
std::string squeezed(std::string_view text) {
  std::string result = lower_case(text);
  std::erase(result, ' ');
  return result;
}

bool take(std::string_view& text, std::string_view start) {
  if (!text.starts_with(start)) return false;
  text.remove_prefix(start.size());
  return true;
}

std::string take_name(std::string_view& text) {
  const std::string_view name = text.substr(0, text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_$"));
  text.remove_prefix(name.size());
  return std::string(name);
}

void note_use(FortranModules& modules, ModuleUse use) {
  const bool is_known =
      std::ranges::count(modules.defined, use.name) + std::ranges::count(modules.used, use.name, &ModuleUse::name) > 0;
  if (!use.name.empty() && !is_known) modules.used.push_back(std::move(use));
}

void note_submodule(FortranModules& modules, std::string_view text, const Position& position) {
  const std::string ancestor = take_name(text);
  const std::string parent = take(text, ":") ? ancestor + '@' + take_name(text) : ancestor;
  const std::string name = take(text, ")") ? take_name(text) : "";
  if (name.empty() || !text.empty()) return;
  note_use(modules, {parent, position});
  modules.defined.push_back(ancestor + '@' + name);
}

/// Reports nothing: a statement that it cannot follow is left for the compiler to judge.
std::optional<std::string> directive_for_call(const Text& text) {
  const Locator nowhere = [](size_t) { return Position{}; };
  std::vector<Diagnostic> warnings;
  const Context context{Dialect::Fortran, nowhere, warnings};
  try {
    Scanner scanner(text, context);
    const std::optional<Text> condition = scanner.take_keywords("if") ? scanner.take_brackets('(') : std::nullopt;
    const std::string_view head = std::string_view(text.text).substr(scanner.offset());
    const std::string routine = squeezed(head.substr(0, head.find('(')));
    while (!scanner.take_name().text.empty()) {
    }
    const std::optional<Text> inside = scanner.take_brackets('(');
    std::string_view rest = routine;
    const bool attaches = take(rest, "callacc_attach");
    if (!inside || !scanner.at_end() || (!attaches && !take(rest, "callacc_detach"))) return std::nullopt;
    const bool finalizes = !attaches && take(rest, "_finalize");
    const bool is_async = take(rest, "_async");
    const std::vector<Text> arguments = Scanner(*inside, context).take_pieces(',');
    if (!rest.empty() || arguments.size() != (is_async ? 2U : 1U) || inside->text.find('=') != kNowhere)
      return std::nullopt;
    return fmt::format("{}({}){}{}{}", attaches ? "enter data attach" : "exit data detach", arguments[0].text,
                       finalizes ? " finalize" : "", is_async ? fmt::format(" async({})", arguments[1].text) : "",
                       condition ? fmt::format(" if({})", condition->text) : "");
  } catch (const UserError&) {
    return std::nullopt;
  }
}

}  // namespace

FortranModules modules_of(const FortranSource& source) {
  FortranModules modules;
  for (const FortranStatement& statement : source.statements) {
    if (statement.kind != LineKind::Code) continue;
    const std::string whole = squeezed(statement.text);
    std::string_view text = whole;
    if (take(text, "use")) {
      const bool is_intrinsic = take(text, ",intrinsic");
      take(text, ",non_intrinsic");
      take(text, "::");
      std::string name = take_name(text);
      if (text.empty() || text.starts_with(',')) note_use(modules, {std::move(name), statement.begin, is_intrinsic});
    } else if (take(text, "submodule(")) {
      note_submodule(modules, text, statement.begin);
    } else if (take(text, "module")) {
      const bool names_procedure = (text.starts_with("procedure") || text.starts_with("subroutine")) &&
                                   statement.text.find_last_of(' ') > statement.text.find_first_not_of(' ', 6);
      std::string name = take_name(text);
      if (text.empty() && !name.empty() && !names_procedure) modules.defined.push_back(std::move(name));
    }
  }
  return modules;
}

void turn_attach_calls_into_directives(FortranSource& source) {
  for (FortranStatement& statement : source.statements) {
    if (statement.kind != LineKind::Code || !statement.label.empty()) continue;
    if (squeezed(statement.text).find("callacc_") == kNowhere) continue;
    if (std::optional<std::string> directive = directive_for_call({statement.text})) {
      statement.kind = LineKind::Directive;
      statement.text = std::move(*directive);
      statement.runs.clear();
    }
  }
}

std::string write_source(const FortranSource& source) {
  std::string text;
  Position next;
  for (const FortranStatement& statement : source.statements) {
    if (statement.kind == LineKind::Directive) continue;
    if (statement.begin.file != next.file || statement.begin.line != next.line) text += line_marker(statement.begin);
    next = {statement.begin.file, statement.begin.line + 1};
    text += statement.kind == LineKind::Foreign ? statement.text + '\n'
                                                : write_statement(source.layout.form, statement.label, statement.text);
  }
  return text;
}

}  // namespace acctune::directive
