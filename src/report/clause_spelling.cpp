#include "report/clause_spelling.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include <fmt/format.h>

#include "directive/print.h"
#include "directive/vocabulary.h"
#include "support/text.h"

namespace acctune::report {
namespace {

using directive::Clause;
using directive::Directive;
using enum directive::ClauseKind;

std::string sized(std::string_view level, std::int64_t size) {
  return size > 0 ? fmt::format("{}({})", level, size) : std::string(level);
}

/// gang(static:) and collapse(force:) carry meaning, so they outlive a change of numbers.
std::string gang_clause(const Directive& written, std::int64_t gangs) {
  const Clause* gang = written.find(Gang);
  const directive::Text* chunk = gang != nullptr ? gang->argument(directive::Label::Static) : nullptr;
  if (chunk == nullptr) return sized("gang", gangs);
  return fmt::format("gang({}static:{})", gangs > 0 ? fmt::format("num:{}, ", gangs) : "", chunk->text);
}

std::string collapse_clause(const Directive& written, int loops) {
  const Clause* collapse = written.find(Collapse);
  return fmt::format("collapse({}{})", collapse != nullptr && collapse->force ? "force:" : "", loops);
}

std::string tile_clause(const std::vector<int>& tile) {
  std::vector<std::string> sizes;
  sizes.reserve(tile.size());
  for (const int size : tile) sizes.push_back(size > 0 ? std::to_string(size) : "*");
  return fmt::format("tile({})", fmt::join(sizes, ", "));
}

std::vector<std::string> promise_clauses(ir::Promise promise) {
  switch (promise) {
    case ir::Promise::Auto: return {"auto"};
    case ir::Promise::Independent: return {"independent"};
    case ir::Promise::Seq: return {"seq"};
    case ir::Promise::None: break;
  }
  return {};
}

std::vector<std::string> level_clauses(const Directive& written, const ir::LoopEdit& edit) {
  std::vector<std::string> clauses;
  if (edit.levels.gang) clauses.push_back(gang_clause(written, edit.sizes.gangs));
  if (edit.levels.worker) clauses.push_back(sized("worker", edit.sizes.workers));
  if (edit.levels.vector) clauses.push_back(sized("vector", edit.sizes.lanes));
  if (edit.collapse > 1) clauses.push_back(collapse_clause(written, edit.collapse));
  if (!edit.tile.empty()) clauses.push_back(tile_clause(edit.tile));
  return clauses;
}

directive::Operator operator_of(ir::Reducer reducer) {
  const auto words = directive::operator_words(directive::Dialect::C);
  return std::ranges::find(words, to_string(reducer), &directive::OperatorWord::name)->reduction;
}

bool privatises(const Clause& clause) { return clause.kind == Private || clause.kind == Reduction; }

/// The private and reduction clauses that a directive lacks. No variable is named twice.
class MissingClauses {
 public:
  MissingClauses(const Directive& written, directive::Dialect dialect) : dialect_(dialect) {
    for (const Clause& clause : written.clauses) {
      if (!privatises(clause)) continue;
      named_.insert(clause.whole.text);
      for (const directive::Variable& variable : clause.variables) named_.insert(key(variable.base.text));
    }
  }

  void add(const Directive& absorbed) {
    for (const Clause& clause : absorbed.clauses) {
      if (!privatises(clause)) continue;
      const bool holds_macro = clause.variables.empty();
      if (holds_macro && named_.insert(clause.whole.text).second) verbatim_.push_back(clause.whole.text);
      const std::string opening =
          clause.kind == Private ? "private(" : reduction(to_string(clause.reduction, dialect_));
      for (const directive::Variable& variable : clause.variables)
        add(opening, variable.base.text, variable.whole.text);
    }
  }

  void add(const ir::LoopEdit& edit) {
    for (const auto& [reducer, name] : edit.reductions)
      add(reduction(to_string(operator_of(reducer), dialect_)), name, name);
    for (const std::string& name : edit.privates) add("private(", name, name);
  }

  void append_to(DirectiveEditor& editor) const {
    for (const auto& [opening, items] : lists_) editor.append(fmt::format("{}{})", opening, fmt::join(items, ", ")));
    for (const std::string& clause : verbatim_) editor.append(clause);
  }

 private:
  static std::string reduction(std::string_view reducer) { return fmt::format("reduction({}:", reducer); }

  std::string key(const std::string& name) const {
    return dialect_ == directive::Dialect::Fortran ? lower_case(name) : name;
  }

  void add(const std::string& opening, const std::string& name, const std::string& item) {
    if (named_.insert(key(name)).second) lists_[opening].push_back(item);
  }

  directive::Dialect dialect_;
  std::set<std::string> named_;
  std::map<std::string, std::vector<std::string>> lists_;
  std::vector<std::string> verbatim_;
};

}  // namespace

void spell_sizes(DirectiveEditor& construct, const ir::SizeEdit& sizes) {
  std::vector<std::string> clauses;
  if (sizes.gangs > 0) clauses.push_back(sized("num_gangs", sizes.gangs));
  if (sizes.workers > 0) clauses.push_back(sized("num_workers", sizes.workers));
  if (sizes.lanes > 0) clauses.push_back(sized("vector_length", sizes.lanes));
  construct.replace(std::array{NumGangs, NumWorkers, VectorLength}, clauses);
}

void spell_loop(DirectiveEditor& editor, std::span<const ir::LoopEdit> loops, std::span<const Directive> absorbed) {
  const ir::LoopEdit& edit = loops.front();
  const Directive written = for_device(editor.directive(), "nvidia");
  if (edit.promise) editor.replace(std::array{Seq, Auto, Independent}, promise_clauses(*edit.promise));
  editor.replace(std::array{Gang, Worker, Vector, Collapse, Tile}, level_clauses(written, edit));

  MissingClauses missing(written, editor.pragma().dialect());
  for (const Directive& inner : absorbed) missing.add(inner);
  for (const ir::LoopEdit& loop : loops) missing.add(loop);
  missing.append_to(editor);
}

}  // namespace acctune::report
