#include "frontend/fortran/shadow.h"

#include <algorithm>
#include <set>

#include <fmt/ranges.h>

#include "frontend/fortran/walk.h"
#include "support/files.h"

namespace acctune::frontend::fortran {
namespace {

using directive::ClauseKind;
using directive::Kind;

constexpr int kMostRetries = 4;

std::string marker_of(const directive::Directive& directive) {
  if (directive.kind == Kind::Declare || directive.kind == Kind::Routine) return {};
  std::vector<std::string> names;
  for (const directive::Text* operand : operands_of(directive))
    names.push_back(fmt::format("acctune_{} => ({})", names.size(), operand->text));
  return names.empty() ? "continue" : fmt::format("associate ({}); end associate", fmt::join(names, ", "));
}

Checked check_without(const std::set<int>& left_out, const directive::FortranSource& source,
                      const Directives& directives, const Options& options) {
  std::string text;
  int line = 0;
  for (const directive::FortranStatement& statement : source.statements) {
    if (left_out.contains(++line) || statement.kind == directive::LineKind::Foreign) {
      text += '\n';
    } else {
      const bool is_code = statement.kind == directive::LineKind::Code;
      text += write_statement(source.layout.form, statement.label,
                              is_code ? statement.text : marker_of(directives.at(line)));
    }
  }
  const TemporaryFolder folder;
  write_file(folder.path() / "shadow", text);
  // Flang looks for modules in the working folder first, whatever it is told.
  Options placed = options;
  for (std::filesystem::path& each : placed.module_folders) each = absolute(each);
  for (std::filesystem::path* each : {&placed.module_output, &placed.intrinsic_folder}) *each = absolute(*each);
  const std::filesystem::path shadow = absolute(folder.path() / "shadow");
  const std::filesystem::path working = std::filesystem::current_path();
  std::filesystem::current_path(shadow.parent_path());
  Checked checked = check(shadow, source.layout.form == directive::SourceForm::Fixed, placed);
  std::filesystem::current_path(working);
  return checked;
}

/// Flang's parser keeps no record of where it is, so this looks for the shortest beginning of the file that it fails
/// on.
int line_of_crash(const directive::FortranSource& source, const Directives& directives, const Options& options) {
  const int count = static_cast<int>(source.statements.size());
  const auto lines = std::views::iota(1, count);
  return 1 + static_cast<int>(std::ranges::partition_point(
                                  lines,
                                  [&](int last) {
                                    std::set<int> left_out;
                                    for (int line = last + 1; line <= count; ++line) left_out.insert(line);
                                    return !check_without(left_out, source, directives, options).has_crashed;
                                  }) -
                              lines.begin());
}

/// Whether a module's users can do without the declaration, since it is only of a procedure's own.
bool is_dispensable(const Tree& tree, const Problem& problem) {
  const auto holds = [&](const Unit& unit) { return problem.line > unit.line && problem.line < unit.body_end; };
  return std::ranges::any_of(tree.units, holds) || problem.message.find("module file") != std::string::npos;
}

void write_modules_anyway(const Checked& first, const directive::FortranSource& source, const Directives& directives,
                          const Options& options) {
  const Tree& tree = *first.tree;
  const auto is_own_module = [](const Scope& scope) {
    return scope.kind == Scope::Kind::Module && scope.first_line > 0;
  };
  if (std::ranges::none_of(tree.scopes, is_own_module)) return;
  std::set<int> left_out;
  for (const Unit& unit : tree.units) {
    const auto start = std::ranges::find_if(unit.body, [](const Stmt& stmt) { return stmt.line > 0; });
    for (int line = start != unit.body.end() ? start->line : unit.body_end; line < unit.body_end; ++line)
      left_out.insert(line);
  }
  std::vector<Problem> problems = first.problems;
  for (int retries = 0; !problems.empty() && retries < kMostRetries; ++retries) {
    for (const Problem& problem : problems) {
      if (!is_dispensable(tree, problem)) return;
      left_out.insert(problem.line);
    }
    problems = check_without(left_out, source, directives, options).problems;
  }
}

}  // namespace

Directives parse_directives(const directive::FortranSource& source, std::vector<Diagnostic>& warnings) {
  Directives directives;
  int line = 0;
  for (const directive::FortranStatement& statement : source.statements) {
    ++line;
    if (statement.kind == directive::LineKind::Directive)
      directives.emplace(line, directive::for_device(directive::parse(statement, warnings), "nvidia"));
  }
  return directives;
}

std::vector<const directive::Text*> operands_of(const directive::Directive& directive) {
  std::vector<const directive::Text*> operands;
  for (const directive::Clause& clause : directive.clauses) {
    if (clause.kind == ClauseKind::Default || clause.kind == ClauseKind::DeviceType || clause.kind == ClauseKind::Bind)
      continue;
    for (const directive::Argument& argument : clause.arguments)
      if (argument.value.text != "*") operands.push_back(&argument.value);
    for (const directive::Variable& variable : clause.variables) {
      for (const directive::Subscript& subscript : variable.subscripts) {
        if (subscript.lower) operands.push_back(&*subscript.lower);
        if (subscript.upper) operands.push_back(&*subscript.upper);
      }
    }
  }
  return operands;
}

Checked check_shadow(const directive::FortranSource& source, const Directives& directives, const Options& options) {
  Checked checked = check_without({}, source, directives, options);
  if (checked.has_crashed && checked.problems[0].line == 0)
    checked.problems[0].line = line_of_crash(source, directives, options);
  if (checked.tree && !checked.problems.empty()) write_modules_anyway(checked, source, directives, options);
  return checked;
}

}  // namespace acctune::frontend::fortran
