#include "codegen/outline.h"

#include <algorithm>

#include <fmt/core.h>

#include "codegen/emitting/names.h"
#include "codegen/outlining/passes.h"
#include "codegen/statements.h"

namespace acctune::codegen {
namespace {

constexpr int kMostSimplifications = 8;

Draft start_draft(const ir::Region& region) {
  Draft draft{.region = region};
  for (const ir::Parameter& parameter : region.parameters) {
    const ir::Variable& variable = region.code[parameter.variable];
    draft.parameters.push_back({.name = variable.name, .type = variable.type, .passing = parameter.passing});
  }
  return draft;
}

void note_tight_loops(Draft& draft) {
  analysis::number_loops(draft.region.code.body);
  ir::walk(draft.region.code.body, [&](const ir::Stmt& stmt) {
    const auto* loop = stmt.as<ir::Loop>();
    if (loop == nullptr) return;
    const auto is_clause = [&](const ir::Stmt& inner) {
      return inner.is<ir::Declare>() && inner.position.line < stmt.position.line;
    };
    draft.notes[loop->id].is_tight = !loop->body.empty() && loop->body.back().is<ir::Loop>() &&
                                     std::all_of(loop->body.begin(), loop->body.end() - 1, is_clause);
  });
}

void simplify(Draft& draft) {
  int rounds = 0;
  do {
    remove_idle_reductions(draft.region.code.body);
    propagate_copies(draft);
    remove_dead_code(draft);
  } while (++rounds < kMostSimplifications && promote_storage(draft.region.code));
}

Position first_position(const ir::Block& body, std::optional<int> gang_loop) {
  Position position;
  ir::walk(body, [&](const ir::Stmt& stmt) {
    const auto* loop = stmt.as<ir::Loop>();
    const bool counts = gang_loop ? loop != nullptr && loop->id == gang_loop : !stmt.is<ir::Declare>();
    if (counts && position.line == 0) position = stmt.position;
  });
  return position;
}

void name_kernels(Outline& outline) {
  std::map<std::string, int> seen;
  for (Kernel& kernel : outline.kernels) {
    kernel.is_whole_region = outline.kernels.size() == 1 && !outline.steps.front().loop;
    if (outline.kernels.size() == 1 || kernel.position.line == 0) kernel.position = kernel.region.site.position;
    kernel.name = fmt::format("{}_{}", as_identifier(kernel.region.function), kernel.position.line);
    if (const int earlier = seen[kernel.name]++; earlier > 0) kernel.name += fmt::format("_{}", earlier + 1);
  }
}

void collect_host_variables(const std::vector<Step>& steps, ir::VariableSet& variables) {
  for (const Step& step : steps) {
    if (!step.loop) continue;
    for (const ir::Expr& bound : {step.loop->start, step.loop->limit, step.loop->step})
      ir::collect_variables(bound, variables);
    collect_host_variables(step.steps, variables);
  }
}

void summarise_parameters(Outline& outline, const ir::Region& region) {
  ir::VariableSet on_host;
  collect_host_variables(outline.steps, on_host);
  const bool has_host_loop = std::ranges::any_of(outline.steps, [](const Step& step) { return step.loop.has_value(); });
  for (const OutlineParameter& parameter : outline.parameters) {
    if (parameter.bytes) ir::collect_variables(parameter.bytes, on_host);
  }
  for (size_t index = 0; index < outline.parameters.size(); ++index) {
    OutlineParameter& parameter = outline.parameters[index];
    parameter.used = parameter.deciding = on_host.contains(region.parameters[index].variable);
    int users = 0;
    bool is_cell = parameter.origin == Origin::Temporary;
    for (const Kernel& kernel : outline.kernels) {
      const ParameterUse& use = kernel.uses[index];
      users += use.used ? 1 : 0;
      parameter.written |= use.written;
      parameter.deciding |= use.deciding;
      is_cell |= kernel.analysis->cells.contains(kernel.region.parameters[index].variable);
    }
    parameter.used |= users > 0;
    parameter.needs_device_cell = parameter.passing == ir::Passing::SharedScalar &&
                                  (is_cell || (parameter.written && (users > 1 || has_host_loop)));
  }
}

}  // namespace

Outline outline_region(std::span<const ir::Module* const> modules, size_t home, size_t region) {
  Draft draft = start_draft(modules[home]->regions.at(region));
  inline_calls(draft, modules, home);
  note_tight_loops(draft);
  remove_continues(draft.region.code.body);
  copy_assigned_parameters(draft);
  simplify(draft);
  privatise(draft);
  simplify(draft);
  tighten_nests(draft);

  Outline outline;
  std::vector<Piece> pieces = split_into_pieces(draft, outline.steps);
  const ir::VariableSet known = draft.known();
  for (Piece& piece : pieces) {
    const Position position = first_position(piece.body, piece.gang_loop);
    const std::vector<ir::Expr> conditions = piece.conditions;
    outline.kernels.push_back(make_kernel(draft, std::move(piece), known));
    outline.kernels.back().conditions = conditions;
    outline.kernels.back().position = position;
    draft.warnings.clear();
    draft.host_loops.clear();
  }
  outline.parameters = std::move(draft.parameters);
  name_kernels(outline);
  summarise_parameters(outline, draft.region);
  return outline;
}

}  // namespace acctune::codegen
