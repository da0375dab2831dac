#include "directive/parse.h"

#include <algorithm>

#include <fmt/core.h>

#include "directive/clause_contents.h"
#include "directive/print.h"
#include "directive/validate.h"
#include "support/spelling.h"

namespace acctune::directive {
namespace {

class Parser {
 public:
  Parser(const Text& text, const Context& context, bool is_expanded)
      : scanner_(text, context), context_(&context), is_expanded_(is_expanded) {}

  Directive parse() && {
    take_directive_name();
    take_directive_arguments();
    while (!scanner_.at_end()) {
      if (!scanner_.take(",")) take_clause();
    }
    return std::move(directive_);
  }

 private:
  void take_directive_name() {
    const size_t begin = scanner_.offset();
    std::vector<std::string_view> names;
    for (const auto& [name, kind] : directive_words()) {
      directive_.is_end = context_->dialect == Dialect::Fortran && has_statement(kind) &&
                          scanner_.take_keywords(fmt::format("end {}", name));
      if (directive_.is_end || scanner_.take_keywords(name)) {
        directive_.kind = kind;
        directive_.name = scanner_.since(begin);
        return;
      }
      names.push_back(name);
    }
    if (scanner_.at_end()) context_->fail(begin, "expected an OpenACC directive after 'acc'");
    const std::string found = scanner_.upcoming();
    std::string word = scanner_.take_name().text;
    if (word == "enter" || word == "exit") word += " data";
    context_->fail(begin, "unknown OpenACC directive " + found, suggest_name(word, names));
  }

  void take_directive_arguments() {
    if (directive_.kind == Kind::Wait) add_clause(ClauseKind::Wait, Form::Wait, directive_.name.offset);
    if (directive_.kind == Kind::Cache) add_clause(ClauseKind::Cache, Form::Variables, directive_.name.offset);
    if (directive_.kind != Kind::Routine) return;
    directive_.routine = scanner_.take_brackets('(');
    if (directive_.routine && directive_.routine->text.empty()) {
      context_->fail(directive_.routine->offset, "expected a function's name");
    }
  }

  void take_clause() {
    const Text name = scanner_.take_name();
    if (name.text.empty()) context_->fail(name.offset, "expected a clause, but found " + scanner_.upcoming());
    const ClauseWord& word = look_up(name);
    if (scanner_.looks_at("[")) {
      context_->fail(scanner_.offset(), fmt::format("'{}[...]' is not OpenACC", name.text),
                     "arguments go in parentheses; gang dimensions are written num_gangs(x, y) and gang(dim:2)");
    }
    if (word.is_obsolete) {
      context_->warn(name.offset, fmt::format("'{}' is an obsolete spelling of '{}'", name.text, to_string(word.kind)));
    }
    const bool is_update_list = word.kind == ClauseKind::Self && directive_.kind == Kind::Update;
    add_clause(word.kind, is_update_list ? Form::Variables : word.form, name.offset);
  }

  bool may_stand_here(const ClauseWord& word) const {
    if (word.name == "host") return directive_.kind == Kind::Update;
    const bool is_directive_again = word.name == to_string(directive_.kind);
    return allows(directive_.kind, word.kind) && !is_directive_again && !directive_.is_end;
  }

  const ClauseWord& look_up(const Text& name) const {
    const auto words = clause_words();
    const auto found = std::ranges::find(words, context_->keyword(name.text), &ClauseWord::name);
    if (found != words.end() && may_stand_here(*found)) return *found;

    std::vector<std::string_view> names;
    std::string allowed;
    for (const ClauseWord& word : words) {
      if (!may_stand_here(word) || word.name != to_string(word.kind)) continue;
      names.push_back(word.name);
      allowed += fmt::format("{}{}", allowed.empty() ? "its clauses are " : ", ", word.name);
    }
    const std::string& directive = directive_.name.text;
    if (found != words.end()) {
      context_->fail(name.offset, fmt::format("'{}' is not a clause of '{}'", name.text, directive), allowed);
    }
    const std::string suggestion = suggest_name(name.text, names);
    context_->fail(name.offset, fmt::format("unknown clause '{}' on '{}'", name.text, directive),
                   suggestion.empty() ? allowed : suggestion);
  }

  void add_clause(ClauseKind kind, Form form, size_t begin) {
    const std::optional<Text> contents = scanner_.take_brackets('(');
    Clause& clause = directive_.clauses.emplace_back(Clause{.kind = kind, .whole = scanner_.since(begin)});
    try {
      parse_contents(clause, form, contents, *context_);
    } catch (const UserError&) {
      if (is_expanded_) throw;  // Otherwise a macro may yet make sense of it.
    }
    if (kind == ClauseKind::DeviceType && has_device_groups(directive_.kind)) {
      device_types_.clear();
      for (const Argument& type : clause.arguments) device_types_.push_back(type.value.text);
    } else {
      clause.device_types = device_types_;
    }
  }

  Scanner scanner_;
  const Context* context_;
  bool is_expanded_;
  Directive directive_;
  std::vector<std::string> device_types_;
};

}  // namespace

Directive parse(std::string_view text, Dialect dialect, const Locator& locate, std::vector<Diagnostic>& warnings) {
  const Context context{dialect, locate, warnings};
  const Text whole{std::string(text)};
  Directive directive = Parser(whole, context, true).parse();
  validate(directive, context);
  return directive;
}

std::optional<Directive> parse_unexpanded(std::string_view text, Dialect dialect) {
  const Locator nowhere = [](size_t) { return Position{}; };
  std::vector<Diagnostic> warnings;
  const Context context{dialect, nowhere, warnings};
  const Text whole{std::string(text)};
  try {
    return Parser(whole, context, false).parse();
  } catch (const UserError&) {
    return std::nullopt;
  }
}

}  // namespace acctune::directive
