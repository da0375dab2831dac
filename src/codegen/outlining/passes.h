// The passes that turn a region into kernels. outline.cpp lists them in order.
#pragma once

#include <map>
#include <span>

#include "codegen/kernel_analysis.h"
#include "codegen/outline.h"

namespace acctune::codegen {

/// A region on its way to kernels. `parameters` and region.parameters grow together.
struct Draft {
  ir::Region region;
  std::vector<OutlineParameter> parameters;
  std::vector<ir::Function> functions;
  std::map<int, LoopNote> notes;  ///< By loop id.
  std::vector<Diagnostic> warnings;
  std::vector<LoopAnalysis> host_loops;

  void add_parameter(ir::VariableId variable, OutlineParameter parameter);
  bool is_shared(ir::VariableId variable) const;
  /// The variables that are read after the region.
  ir::VariableSet results() const;
  /// The integer parameters that keep, all through the region, a value that the host has.
  ir::VariableSet known() const;
};

/// The code of one kernel.
struct Piece {
  ir::Block body;
  std::optional<int> gang_loop;  ///< The id of the one loop that the piece is there to run, if it is parallel.
  std::vector<ir::Expr> conditions;
  bool has_redundant_gangs = false;
  bool pins_gangs = false;
};

/// Whether gangs that reach the loop, and are in no other such loop, run each iteration once between them.
inline bool invites_gangs(const ir::Loop& loop) {
  return loop.promise == ir::Promise::Independent || loop.promise == ir::Promise::Auto;
}

/// Replaces calls by their callees, but for recursive ones, and globals by parameters.
void inline_calls(Draft& draft, std::span<const ir::Module* const> modules, size_t home);

/// Ends the block with the label, or does without it where nested Ifs can say the same as the gotos to it.
void end_with_label(ir::Block& block, int label);
int unused_label(const ir::Block& block);
/// Leaves no Continue, and no While with a step.
void remove_continues(ir::Block& body);

/// Gives each assigned parameter that is not shared a local copy.
void copy_assigned_parameters(Draft& draft);
/// Replaces variables that only rename a value, a place or a launch-time integer.
void propagate_copies(Draft& draft);
/// Turns storage that is only used field by field into scalar variables. Says whether it found any.
bool promote_storage(ir::Procedure& code);
/// Drops reductions into scalars that their loops never assign. Other passes take such a scalar to be the same
/// everywhere, which a private copy of it would not be.
void remove_idle_reductions(ir::Block& body);
void remove_dead_code(Draft& draft);

/// Gives loops their own copies of the scalars that they assign, and finds their undeclared reductions.
void privatise(Draft& draft);
/// Moves declarations and cheap definitions into inner loops, to make nests perfect.
void tighten_nests(Draft& draft);

/// Has each gang run just its own chunks of the gang(static:) loops. The loops must be numbered without gaps.
void deal_out_static_loops(ir::Region& region);

/// Cuts the region into pieces, and adds the parameters that they share.
std::vector<Piece> split_into_pieces(Draft& draft, std::vector<Step>& steps);

/// Decides how the kernel's gangs share each scalar that it writes, and gives the pointers to those kept in memory.
ir::VariableSet share_scalars(ir::Region& region, const Piece& piece);

Kernel make_kernel(const Draft& draft, Piece piece, const ir::VariableSet& known);
/// Fills in Kernel::uses and the flags beside it.
void summarise_uses(Kernel& kernel, const KernelAnalysis& found);
std::string structural_hash(const Kernel& kernel, const KernelAnalysis& found);

}  // namespace acctune::codegen
