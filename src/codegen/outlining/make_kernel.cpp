#include <algorithm>

#include "codegen/outlining/passes.h"
#include "codegen/statements.h"

namespace acctune::codegen {
namespace {

bool is_inside_gang_loop(const KernelAnalysis& found, const LoopAnalysis& loop) {
  if (loop.parent == analysis::kNoLoop) return false;
  const LoopAnalysis& parent = found.loops[loop.parent];
  const bool is_dealt_out = parent.header.clauses.static_gangs && parent.header.promise == ir::Promise::Seq;
  return parent.may_be_gang || is_dealt_out || is_inside_gang_loop(found, parent);
}

/// With redundant gangs, what lies outside the gang loops is run whole by each gang, and encloses them as written.
void choose_gang_loops(KernelAnalysis& found) {
  for (LoopAnalysis& loop : found.loops) {
    loop.may_be_gang = invites_gangs(loop.header) && !is_inside_gang_loop(found, loop);
    for (int outer = loop.parent; loop.may_be_gang && outer != analysis::kNoLoop; outer = found.loops[outer].parent) {
      found.loops[outer].freedom = Freedom::Sequential;
      found.loops[outer].obstacle = "every gang runs all of it, around a gang loop";
    }
  }
}

}  // namespace

Kernel make_kernel(const Draft& draft, Piece piece, const ir::VariableSet& known) {
  const ir::Region& whole = draft.region;
  Kernel kernel{.region = {.construct = whole.construct,
                           .function = whole.function,
                           .site = whole.site,
                           .parameters = whole.parameters,
                           .code = {whole.code.variables, std::move(piece.body)},
                           .sizes = whole.sizes,
                           .reductions = whole.reductions,
                           .is_host_loop = whole.is_host_loop}};
  ir::Region& region = kernel.region;
  if (holds<ir::Call>(region.code.body)) kernel.functions = draft.functions;
  auto found = std::make_shared<KernelAnalysis>();
  found->cells = share_scalars(region, piece);
  found->known = known;
  found->has_redundant_gangs = piece.has_redundant_gangs;
  found->pins_gangs = piece.pins_gangs;
  for (const ir::Parameter& parameter : region.parameters)
    found->parameter_index.emplace(parameter.variable, found->parameter_index.size());

  for (size_t index = 0; index < draft.parameters.size(); ++index) {
    if (draft.parameters[index].origin == Origin::Counter)
      found->host_counters.insert(region.parameters[index].variable);
  }

  std::vector<int> draft_ids;
  ir::walk(region.code.body, [&](const ir::Stmt& stmt) {
    if (const auto* loop = stmt.as<ir::Loop>()) draft_ids.push_back(loop->id);
  });
  analysis::number_loops(region.code.body);
  found->map = analysis::map_accesses(region, known);
  found->loops = analyse_loops(region, found->map);
  for (LoopAnalysis& loop : found->loops) {
    const int id = loop.header.id;
    loop.note = draft.notes.at(draft_ids[id]);
    loop.may_be_gang = draft_ids[id] == piece.gang_loop;
    if (loop.parent == analysis::kNoLoop) found->outermost.push_back(id);
    found->tests_ranges = found->tests_ranges || !loop.guards.pointers.empty();
    // One gang stands for them all here, and it has one copy of its private data.
    if (loop.freedom == Freedom::GangsOnly && !piece.has_redundant_gangs) loop.freedom = Freedom::Sequential;
  }
  if (piece.has_redundant_gangs) choose_gang_loops(*found);

  summarise_uses(kernel, *found);
  kernel.hash = structural_hash(kernel, *found);
  found->warnings = draft.warnings;
  found->host_loops = draft.host_loops;
  kernel.analysis = std::move(found);
  return kernel;
}

}  // namespace acctune::codegen
