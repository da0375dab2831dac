// Lowering rewrites a kernel into the code of one thread. lower.cpp lists the steps.
#pragma once

#include <functional>

#include "codegen/generate.h"
#include "codegen/signature.h"
#include "codegen/statements.h"
#include "codegen/thread_layout.h"

namespace acctune::codegen {

struct LoweredKernel {
  ir::Procedure code;
  std::vector<ir::Function> functions;
  Signature signature;
  std::vector<FaultSite> fault_sites;
  int threads = 1;
  int resident = 0;
  ir::Expr gang;  ///< On the CPU these two are the last parameters.
  ir::Expr gangs;
};

LoweredKernel lower(const Kernel& kernel, const ir::Schedule& schedule, const Facts& facts, const Target& target,
                    const CodeOptions& options);

/// The threads that run a piece of code together. All of them compute its variables; the first has its effects.
struct Team {
  int size = 1;
};

/// The state that the steps share.
class Lowering {
 public:
  Lowering(const Kernel& lowered, const ir::Schedule& schedule, const Facts& proven, const Target& device);

  bool is_cuda() const { return target.kind == TargetKind::Cuda; }
  bool is_known(const ir::Expr& value) const;
  /// Whether the address leads into an array that nothing in the kernel writes.
  bool is_read_only(const ir::Expr& address) const;
  ir::Expr define(ir::Block& block, std::string name, const ir::Expr& value) {
    return codegen::define(out.code, block, std::move(name), value);
  }
  ir::Expr fresh(std::string name, ir::Type type) {
    return out.code.read(out.code.add({.name = std::move(name), .type = type}));
  }

  /// The kernel parameter for this, made at its first use.
  ir::Expr slot(Slot::Kind kind, size_t index, std::string name, ir::Type type);
  /// A value that is_known, computed by the host.
  ir::Expr from_host(const Derived& derived, std::string name, ir::Type type);
  /// The address of a new scratch area.
  ir::Expr add_area(const Area& area);
  /// Gives the address of any gang's part of a new scratch area.
  std::function<ir::Expr(const ir::Expr& of_gang)> add_gang_area(const ir::Expr& bytes_per_gang);

  /// (thread / divisor) % modulus, as Int32.
  ir::Expr thread_digit(int divisor, int modulus) const;
  ir::Expr rank(Team team) const { return thread_digit(1, team.size); }
  void synchronise(Team team, ir::Block& block);
  /// A prelude function whose template arguments begin with the sizes of the team and the gang.
  ir::Expr collective(std::string_view name, Team team, const std::string& more, const ir::Expr& value);

  const Kernel& kernel;
  const KernelAnalysis& found;
  const Facts& facts;
  const Target& target;
  const ThreadLayout layout;
  const ir::Type index_type;
  LoweredKernel out;
  ir::Expr thread;                             ///< Within the gang, as UInt32.
  ir::VariableSet storage;                     ///< The variables that are declared with storage.
  ir::VariableSet in_thread;                   ///< Those whose storage only one thread can reach.
  ir::VariableSet carried;                     ///< Those that one step of a march hands to the next.
  std::map<int, ir::VariableId> march_starts;  ///< By a nest's last loop: what stands for "this is the first step".
  ir::Expr part;                               ///< Of the split reduction, that the gang has.
  Bytes shared_memory;
  int shared_arrays = 0;
  bool has_barriers = false;
};

/// Lowers statements that `team` reaches together. `repeats` says that the team may come to them again at once.
ir::Block lower_for_team(Lowering& lowering, const ir::Block& block, Team team, bool repeats = false);

/// Spreads the nest that begins with `loop` over the gangs and the team.
void lower_nest(Lowering& lowering, const ir::Stmt& loop, Team team, ir::Block& out);

/// Makes a body safe to run for an iteration that is only there to fill a tile, and repeats another's: what could do
/// harm then happens only if `is_real`.
ir::Block predicate(Lowering& lowering, ir::Block body, const ir::Expr& is_real);

/// Appends the code that gives the source's counters their values at a position in a tile.
using Locator = std::function<void(const ir::Expr& position, ir::Block& out)>;

/// One axis of a tile that a whole gang runs, for staging.
struct TileAxis {
  int length = 1;
  ir::Substitution canonical;  ///< The counters of this thread's items, as the counters of the source.
  std::map<ir::VariableId, ir::Expr> positions;  ///< Where in the tile each of them lies.
  Locator locate;
  ir::VariableId fastest{};  ///< Of the source's counters.
  bool is_staged = false;
};

/// Writes the subscripts of loads in terms of counters, where variables only name them, so that staging sees them.
void inline_subscripts(ir::Block& body);
/// Lets an interleaved body read from shared memory what the schedule stages.
void stage_operands(Lowering& lowering, ir::Block& body, const std::vector<TileAxis>& axes);

/// Moves loads up past the stores that miss them, `at_once` at a time. `body` must be as it was analysed.
void preload(Lowering& lowering, int at_once, ir::Block& body);

/// Whether each iteration of this innermost loop keeps its meaning as a lane of `omp simd`.
bool keeps_order_under_simd(const Lowering& lowering, int loop);

/// Lets the loops that march keep in variables what their next iteration would load again.
void carry_neighbours(Lowering& lowering, ir::Block& body);
/// Removes the declarations of these variables, at any depth, and gives them.
ir::Block take_declarations(ir::Block& body, const ir::VariableSet& variables);

/// Leaves the loop only its iterations from `begin` up to `end`, counted from 0.
void restrict_iterations(Lowering& lowering, ir::Loop& loop, const ir::Expr& begin, const ir::Expr& end);
/// Lets threads whose loops start in different iterations fall into step.
void line_up_triangles(Lowering& lowering, ir::Block& body);
/// Gives each gang one part of the loop that the schedule splits.
void split_reduction(Lowering& lowering, ir::Block& body);

/// Makes `body` gather its atomic updates of the first `length` elements of arrays within the gang, and gives the
/// code that passes them on after it.
ir::Block combine_atomics(Lowering& lowering, int length, ir::Block& before, ir::Block& body);

/// Keeps an element that a sequential loop keeps updating in a variable for the length of the loop.
void hold_accumulators(Lowering& lowering, ir::Block& body);

/// Merges copies of one body, which must be independent, so that their loops run as one and their loads come first.
ir::Block interleave(ir::Procedure& code, std::vector<ir::Block> copies);

/// A new array in the gang's shared memory, or nothing if there is no room.
ir::Expr reserve_shared(Lowering& lowering, Bytes bytes);
/// Declares storage that the threads of a team share.
void place_storage(Lowering& lowering, const ir::Stmt& declaration, Team team, ir::Block& out);
void relax_private_atomics(Lowering& lowering);
/// Whether the kernel may need scratch memory for private data, and so cannot have any number of gangs.
bool may_need_scratch(const Lowering& lowering);

/// Makes `body` accumulate into copies that each `inner` team owns, and gives the code that adds them up after it.
ir::Block privatise_reductions(Lowering& lowering, const std::vector<ir::Reduction>& reductions, Team outer, Team inner,
                               ir::Block& before, ir::Block& body);
/// The same for the gangs. The last one to finish adds up, in a fixed order.
ir::Block privatise_gang_reductions(Lowering& lowering, ir::Block& before, ir::Block& body);
/// The value of a SharedScalar when the kernel starts.
ir::Expr initial_value(Lowering& lowering, size_t parameter);

void fuse_multiply_adds(ir::Block& body);
/// Lowers unroll factors where the code would otherwise take very long to compile.
void limit_unrolling(ir::Block& body);
/// Turns Fail into a Fault and, if `checked`, tests the accesses to parameters.
void lower_faults(Lowering& lowering, bool checked);

}  // namespace acctune::codegen
