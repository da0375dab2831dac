// What is known of a kernel before any launch. Scheduling and lowering read it; outlining makes it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/dependence.h"
#include "codegen/kernel.h"
#include "ir/directive_edits.h"
#include "support/error.h"

namespace acctune::codegen {

/// What outlining learnt or changed about a loop that the code no longer shows.
struct LoopNote {
  bool is_tight = false;  ///< In the source its body is one loop and nothing else, as `collapse` needs.
  std::vector<std::string> privates;
  std::vector<ir::NamedReduction> reductions;
  bool needs_more_than_clauses = false;  ///< It is parallel through a rewrite that no clause can ask for.
};

enum class Freedom : std::uint8_t {
  Sequential,
  GangsOnly,  ///< Its iterations share gang-private state, so within one gang they run in order.
  Parallel,   ///< At any launch that passes the guards.
};

struct LoopAnalysis {
  ir::Loop header;  ///< The loop without its body.
  Position position;
  LoopNote note;
  int parent = analysis::kNoLoop;
  std::vector<int> children;
  bool is_whole_body = false;  ///< Of its parent.
  bool is_in_branch = false;   ///< Not every iteration of its parent comes to it.
  Freedom freedom = Freedom::Sequential;
  std::string obstacle;  ///< Why it is not Parallel, and
  std::string remedy;    ///< what would free it.
  analysis::Dependence guards;
  std::string race;  ///< Accesses that collide, though the iterations are promised independent.
  bool may_be_gang = false;
  bool may_interleave = false;  ///< One thread may run several iterations statement by statement.
  bool may_split = false;       ///< It only reduces, and gangs that take parts of it may repeat what precedes it.
  bool is_triangular = false;   ///< It is innermost, and runs from its parent's counter to a limit that all share.
  double operations = 0;        ///< Roughly the instructions of one iteration, without inner loops.
  double in_calls = 0;          ///< Those of them in divisions and library functions, which do not interleave.
  size_t statements = 0;        ///< In its body, at any depth.
};

struct KernelAnalysis {
  analysis::AccessMap map;
  std::vector<LoopAnalysis> loops;  ///< By id.
  std::vector<int> outermost;
  ir::VariableSet known;          ///< The integer parameters whose values the host has at launch.
  ir::VariableSet host_counters;  ///< Those of them that change from launch to launch.
  ir::VariableSet cells;          ///< Pointers that stand for a SharedScalar, and lead to its Argument::result.
  std::map<ir::VariableId, size_t> parameter_index;
  /// All gangs run the code outside the gang loops, and keep private state between them.
  bool has_redundant_gangs = false;
  bool pins_gangs = false;    ///< The program can observe num_gangs.
  bool tests_ranges = false;  ///< The offsets of accesses are deciding, so guards may compare accessed ranges.
  /// These two are of the whole region, and only its first kernel has them.
  std::vector<Diagnostic> warnings;
  std::vector<LoopAnalysis> host_loops;
};

/// The loops of a region whose loops are numbered and mapped. Leaves `note` and `may_be_gang` to the caller.
std::vector<LoopAnalysis> analyse_loops(const ir::Region& region, const analysis::AccessMap& map);

}  // namespace acctune::codegen
