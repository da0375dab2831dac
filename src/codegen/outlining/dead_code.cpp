#include <algorithm>

#include <fmt/core.h>

#include "analysis/liveness.h"
#include "analysis/reductions.h"
#include "codegen/outlining/passes.h"
#include "codegen/statements.h"

namespace acctune::codegen {
namespace {

using ir::VariableId;
using ir::VariableSet;

/// The variables that an effect, a branch or a result depends on.
VariableSet needed_variables(const Draft& draft) {
  VariableSet needed = draft.results();
  std::map<VariableId, VariableSet> sources;
  const auto need_arrays = [&](const std::vector<ir::Reduction>& reductions) {
    for (const ir::Reduction& reduction : reductions) {
      if (!reduction.is_scalar()) needed.insert(reduction.variable);
    }
  };
  need_arrays(draft.region.reductions);
  ir::walk(draft.region.code.body, [&](const ir::Stmt& stmt) {
    const auto* assign = stmt.as<ir::Assign>();
    VariableSet& into = assign != nullptr ? sources[assign->variable] : needed;
    ir::for_each_expr(stmt, [&](const ir::Expr& expr) { ir::collect_variables(expr, into); });
    if (const auto id = ir::assigned_by(stmt); id && assign == nullptr) needed.insert(*id);
    if (const auto* loop = stmt.as<ir::Loop>()) need_arrays(loop->reductions);
  });
  std::vector<VariableId> pending(needed.begin(), needed.end());
  while (!pending.empty()) {
    const VariableId id = pending.back();
    pending.pop_back();
    for (const VariableId source : sources[id]) {
      if (needed.insert(source).second) pending.push_back(source);
    }
  }
  return needed;
}

/// A sum into a firstprivate scalar is legal, and almost always a forgotten reduction clause.
void warn_of_lost_sums(Draft& draft, const VariableSet& needed) {
  const ir::Procedure& code = draft.region.code;
  for (const ir::Stmt& copy : code.body) {
    const auto* assign = copy.as<ir::Assign>();
    const bool copies_parameter = assign != nullptr && copy.position.line == 0 && assign->value.is(ir::Op::Variable);
    if (!copies_parameter || needed.contains(assign->variable)) continue;
    std::optional<Diagnostic> warning;
    ir::walk(code.body, [&](const ir::Stmt& stmt) {
      const auto* loop = stmt.as<ir::Loop>();
      const auto reducer =
          loop != nullptr && !warning ? analysis::find_reduction(*loop, assign->variable) : std::nullopt;
      if (!reducer) return;
      const std::string& name = code[assign->variable].name;
      warning = {Severity::Warning, stmt.position,
                 fmt::format("what this loop accumulates in '{}' is lost, because the variable is firstprivate", name),
                 fmt::format("add reduction({}:{}) to the directive", ir::to_string(*reducer), name)};
    });
    if (warning) draft.warnings.push_back(*warning);
  }
}

bool is_useless(const ir::Stmt& stmt, const VariableSet& needed) {
  if (const auto* assign = stmt.as<ir::Assign>()) return !needed.contains(assign->variable);
  if (const auto* declare = stmt.as<ir::Declare>()) return !needed.contains(declare->variable);
  if (const auto* loop = stmt.as<ir::Loop>()) return loop->body.empty() && loop->declares_counter;
  const auto* branch = stmt.as<ir::If>();
  return branch != nullptr && branch->then_block.empty() && branch->else_block.empty();
}

void prune(ir::Block& block, const VariableSet& needed) {
  ir::Block kept;
  for (ir::Stmt& stmt : block) {
    if (auto* loop = stmt.as<ir::Loop>()) {
      std::erase_if(loop->reductions,
                    [&](const ir::Reduction& reduction) { return !needed.contains(reduction.variable); });
    }
    auto* branch = stmt.as<ir::If>();
    const auto decided = branch != nullptr ? ir::as_integer(branch->condition) : std::nullopt;
    if (decided && !holds<ir::Label>(stmt)) {
      append(kept, std::move(*decided != 0 ? branch->then_block : branch->else_block));
    } else if (!is_useless(stmt, needed)) {
      kept.push_back(std::move(stmt));
    }
  }
  block = std::move(kept);
}

}  // namespace

void remove_idle_reductions(ir::Block& body) {
  ir::walk(body, [](ir::Stmt& stmt) {
    auto* loop = stmt.as<ir::Loop>();
    if (loop == nullptr || loop->reductions.empty()) return;
    const VariableSet assigned = ir::variable_use(loop->body).assigned;
    std::erase_if(loop->reductions, [&](const ir::Reduction& reduction) {
      return reduction.is_scalar() && !assigned.contains(reduction.variable);
    });
  });
}

void remove_dead_code(Draft& draft) {
  ir::Block& body = draft.region.code.body;
  warn_of_lost_sums(draft, needed_variables(draft));
  analysis::remove_dead_assignments(body, draft.results());
  const VariableSet needed = needed_variables(draft);
  ir::edit_blocks(body, [&](ir::Block& block) { prune(block, needed); });
  remove_idle_reductions(body);
  std::erase_if(draft.region.reductions,
                [&](const ir::Reduction& reduction) { return !needed.contains(reduction.variable); });
}

}  // namespace acctune::codegen
