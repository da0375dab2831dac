#include "directive/print.h"

#include <algorithm>

#include "directive/vocabulary.h"
#include "support/error.h"

namespace acctune::directive {
namespace {

std::string_view prefix(Label label) {
  switch (label) {
    case Label::Dim: return "dim:";
    case Label::Static: return "static:";
    case Label::Devnum: return "devnum:";
    case Label::None: break;
  }
  return "";
}

std::string modifier(const Clause& clause, Dialect dialect) {
  if (clause.kind == ClauseKind::Reduction) return std::string(to_string(clause.reduction, dialect)) + ':';
  if (clause.readonly) return "readonly:";
  if (clause.zero) return "zero:";
  return clause.force ? "force:" : "";
}

}  // namespace

std::string_view to_string(Kind kind) { return std::ranges::find(directive_words(), kind, &DirectiveWord::kind)->name; }

std::string_view to_string(ClauseKind kind) { return std::ranges::find(clause_words(), kind, &ClauseWord::kind)->name; }

std::string_view to_string(Operator reduction, Dialect dialect) {
  const auto words = operator_words(dialect);
  const auto found = std::ranges::find(words, reduction, &OperatorWord::reduction);
  if (found == words.end()) throw InternalError("C has no spelling for a Fortran reduction operator");
  return found->name;
}

std::string to_string(const Clause& clause, Dialect dialect) {
  std::string contents;
  std::string_view separator;
  const auto add = [&](std::string_view label, const std::string& item) {
    contents.append(separator).append(label);
    if (item.starts_with(':')) contents += ' ';  // A C++ name in the global scope.
    contents += item;
    separator = label == prefix(Label::Devnum) ? ":" : ", ";
  };
  for (const Argument& argument : clause.arguments) add(prefix(argument.label), argument.value.text);
  for (const Variable& variable : clause.variables) add("", variable.whole.text);

  const std::string name(to_string(clause.kind));
  return contents.empty() ? name : name + '(' + modifier(clause, dialect) + contents + ')';
}

std::string to_string(const Directive& directive, Dialect dialect) {
  std::string text = directive.is_end ? "end " : "";
  // Their first clause is spelt like the directive itself.
  if (directive.kind != Kind::Wait && directive.kind != Kind::Cache) text += to_string(directive.kind);
  if (directive.routine) text += '(' + directive.routine->text + ')';
  for (const Clause& clause : directive.clauses) text += (text.empty() ? "" : " ") + to_string(clause, dialect);
  return text;
}

}  // namespace acctune::directive
