// Decides how freely each loop's iterations may run, and keeps the reason where they may not.
#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "analysis/reductions.h"
#include "codegen/kernel_analysis.h"
#include "codegen/statements.h"
#include "ir/print.h"

namespace acctune::codegen {
namespace {

using ir::Expr;
using ir::Op;
using ir::Promise;

constexpr double kDivision = 10;

double cost_of(const Expr& expr) {
  constexpr double kLibraryCall = 25;
  const double width = ir::part_type(expr->type) == ir::Type::Float64 ? 2 : 1;
  if (expr.is(Op::Constant) || expr.is(Op::Variable)) return 0;
  if (expr.is(Op::Divide) || expr.is(Op::Remainder)) return kDivision * width;
  if (expr.is(Op::Math) && !expr->name.starts_with("fabs"))
    return (expr->name.starts_with("sqrt") ? kDivision : kLibraryCall) * width;
  // Most integer arithmetic is on subscripts, and compilers share or hoist it.
  return ir::is_floating(expr->type) || expr.is(Op::Load) ? width : 0.4;
}

std::string spell(const Expr& address, const ir::Procedure& code) {
  if (address.is(Op::Load)) return spell(address[0], code);
  if (address.is(Op::Variable)) return code[address->variable].name;
  if (!address.is(Op::Address)) return ir::to_string(address, code);
  std::string text = spell(address[0], code);
  const auto plain = [](const Expr& expr) { return expr.is(Op::Cast) ? expr[0] : expr; };
  for (const ir::Subscript& subscript : ir::subscripts_of(address))
    text += fmt::format("[{}]", ir::to_string(plain(subscript.index), code));
  return address->name.empty() ? text : text + '.' + address->name;
}

/// The IR's subscripts count from zero and come in C's order, so a Fortran array goes by its name alone.
std::string name_in_fortran(const Expr& address, const ir::Procedure& code) {
  if (address.is(Op::Load)) return name_in_fortran(address[0], code);
  if (!address.is(Op::Address)) return spell(address, code);
  return name_in_fortran(address[0], code) + (address->name.empty() ? "" : '%' + address->name);
}

std::string spell(const analysis::Access& access, const ir::Procedure& code) {
  const std::string ending = std::filesystem::path(access.position.file.path()).extension();
  const bool is_fortran = ending.starts_with(".f") || ending.starts_with(".F");
  return is_fortran ? fmt::format("'{}'", name_in_fortran(access.address, code)) : spell(access.address, code);
}

std::string describe(const analysis::Conflict& conflict, const analysis::AccessMap& map, const ir::Procedure& code) {
  const auto words = [&](size_t index) {
    const analysis::Access& access = map.accesses[index];
    return fmt::format("the {} {} at line {}", access.writes ? "write to" : "read of", spell(access, code),
                       access.position.line);
  };
  return fmt::format("{} and {}", words(conflict.write),
                     conflict.write == conflict.other ? "the same write" : words(conflict.other));
}

bool leaves_a_mark(const ir::Stmt& stmt) {
  return has_effect(stmt) || (stmt.is<ir::Declare>() && stmt.as<ir::Declare>()->bytes);
}

class LoopAnalyser {
 public:
  LoopAnalyser(const ir::Region& region, const analysis::AccessMap& map)
      : region_(region), code_(region.code), map_(map) {
    for (const ir::Parameter& parameter : region.parameters) parameters_.insert(parameter.variable);
  }

  void visit(const ir::Block& block, int parent, bool is_loop_body) {
    bool is_repeatable = is_loop_body;
    for (const ir::Stmt& stmt : block) {
      const auto* loop = stmt.as<ir::Loop>();
      is_repeatable = is_repeatable && !ir::any_stmt(stmt, leaves_a_mark);
      if (parent != analysis::kNoLoop) {
        ir::for_each_expr(stmt, [&](const Expr& root) {
          ir::walk(root, [&](const Expr& expr) {
            const double cost = cost_of(expr);
            loops[parent].operations += cost;
            if (cost >= kDivision && ir::is_floating(expr->type)) loops[parent].in_calls += cost;
          });
        });
      }
      if (loop == nullptr) {
        ir::for_each_block(stmt, [&](const ir::Block& inner) { visit(inner, parent, false); });
        continue;
      }
      loops.push_back(analyse(stmt, parent));
      loops.back().is_whole_body = is_loop_body && block.size() == 1;
      loops.back().is_in_branch = !is_loop_body && parent != analysis::kNoLoop;
      loops.back().may_split = is_repeatable && loops.back().may_interleave && !loop->reductions.empty() &&
                               loops[parent].may_interleave && loops[parent].header.reductions.empty();
      loops.back().is_triangular = is_triangular(stmt, parent);
      if (parent != analysis::kNoLoop) loops[parent].children.push_back(loop->id);
      visit(loop->body, loop->id, true);
    }
  }

  std::vector<LoopAnalysis> loops;

 private:
  LoopAnalysis analyse(const ir::Stmt& stmt, int parent) const {
    const ir::Loop& loop = *stmt.as<ir::Loop>();
    LoopAnalysis result{.header = loop, .position = stmt.position, .parent = parent, .operations = 1};
    result.header.body = ir::Block();
    ir::walk(loop.body, [&](const ir::Stmt& inner) { result.statements += inner.is<ir::Declare>() ? 0 : 1; });
    result.obstacle = obstacle_in_control(stmt);
    if (!result.obstacle.empty() || !passes_scalars(stmt, result) || !passes_memory(loop, result)) return result;
    if (result.freedom != Freedom::GangsOnly) result.freedom = Freedom::Parallel;
    result.may_interleave =
        !holds<ir::Label>(loop.body) && std::ranges::all_of(loop.reductions, [&](const ir::Reduction& reduction) {
          return reduction.is_scalar() && analysis::find_reduction(loop, reduction.variable) == reduction.reducer;
        });
    return result;
  }

  bool is_triangular(const ir::Stmt& stmt, int parent) const {
    if (parent == analysis::kNoLoop) return false;
    const ir::Loop& loop = *stmt.as<ir::Loop>();
    const analysis::Atom& counter = map_.atoms[map_.loops[loop.id].counter];
    const analysis::AtomId outer = map_.loops[parent].counter;
    if (ir::as_integer(loop.step) != 1 || !counter.lower || !counter.upper ||
        counter.lower->coefficient_of(outer).as_constant() != 1 || !counter.upper->coefficient_of(outer).is_zero())
      return false;
    return loop.declares_counter && has_steady_range(stmt) && !holds<ir::Loop>(loop.body) &&
           !holds<ir::Label>(loop.body);
  }

  std::string obstacle_in_control(const ir::Stmt& stmt) const {
    const ir::Loop& loop = *stmt.as<ir::Loop>();
    if (region_.construct == ir::Construct::Serial) return "it is in a serial construct";
    if (loop.promise == Promise::Seq) return "it has a seq clause";
    if (ir::exits_early(loop)) return "a jump may leave it early";
    const ir::VariableSet assigned = ir::variable_use(stmt).assigned;
    if (ir::mentions_any(loop.limit, assigned) || ir::mentions_any(loop.step, assigned))
      return "it changes its own bounds";
    if (!loop.declares_counter) return fmt::format("the last value of '{}' is used after it", code_[loop.counter].name);
    if (loop.promise == Promise::Independent) return {};
    if (holds<ir::Print>(loop.body)) return "it prints";
    if (holds<ir::Call>(loop.body)) return "it calls a recursive function";
    const bool is_plain = loop.promise == Promise::None && region_.construct != ir::Construct::Kernels;
    return is_plain && holds<ir::Atomic>(loop.body) ? "it has atomic operations and no loop directive" : "";
  }

  /// Whether the promise may have been made for gangs alone, each of which has its own private data.
  bool is_promised_for_gangs(const ir::Loop& loop, int parent) const {
    for (; parent != analysis::kNoLoop; parent = loops[parent].parent) {
      if (loops[parent].header.promise == Promise::Independent) return false;
    }
    return loop.promise == Promise::Independent && region_.construct == ir::Construct::Parallel;
  }

  bool passes_scalars(const ir::Stmt& stmt, LoopAnalysis& result) const {
    const ir::Loop& loop = *stmt.as<ir::Loop>();
    for (const ir::VariableId id : assigned_outside(stmt)) {
      if (reduction_of(loop.reductions, id) != nullptr) continue;
      const std::string& name = code_[id].name;
      const auto reducer = analysis::find_reduction(loop, id);
      result.obstacle =
          fmt::format("the scalar '{}' carries a value from one iteration to the next, or out of the loop", name);
      result.remedy =
          reducer ? fmt::format("a loop directive with reduction({}:{}) would free it", ir::to_string(*reducer), name)
                  : fmt::format("if each iteration needs only its own '{0}', add private({0})", name);
      // Only a loop that asks for gangs by name gets a copy in each; otherwise one gang gives the serial result.
      const bool is_for_gangs =
          loop.clauses.levels.gang && !parameters_.contains(id) && is_promised_for_gangs(loop, result.parent);
      result.freedom = is_for_gangs ? Freedom::GangsOnly : Freedom::Sequential;
      if (!is_for_gangs) return false;
    }
    return true;
  }

  /// Where iterations plainly read what others write, any order is as wrong as another, so the serial one is kept.
  bool keeps_promise(const ir::Loop& loop, LoopAnalysis& result) const {
    const auto race = result.freedom == Freedom::GangsOnly ? std::nullopt : analysis::find_certain_conflict(map_, loop);
    if (!race) return true;
    result.race = describe(*race, map_, code_) + " touch the same element in different iterations";
    if (map_.accesses[race->other].writes) return true;
    result.obstacle = result.race;
    return false;
  }

  bool passes_memory(const ir::Loop& loop, LoopAnalysis& result) const {
    if (loop.promise == Promise::Independent) {
      const auto conflict =
          is_promised_for_gangs(loop, result.parent) ? analysis::find_private_conflict(map_, loop) : std::nullopt;
      if (conflict) {
        result.freedom = Freedom::GangsOnly;
        result.obstacle = describe(*conflict, map_, code_) + " share an array that is private to the gang";
        result.remedy = "a private clause on the loop itself would free it";
      }
      return keeps_promise(loop, result);
    }
    result.guards = analysis::find_dependence(map_, code_, loop);
    if (!result.guards.conflict) return true;
    result.obstacle =
        describe(*result.guards.conflict, map_, code_) + " may touch the same element in different iterations";
    result.remedy = "if they never do, a loop directive with 'independent' would free it";
    return false;
  }

  const ir::Region& region_;
  const ir::Procedure& code_;
  const analysis::AccessMap& map_;
  ir::VariableSet parameters_;
};

}  // namespace

std::vector<LoopAnalysis> analyse_loops(const ir::Region& region, const analysis::AccessMap& map) {
  LoopAnalyser analyser(region, map);
  analyser.visit(region.code.body, analysis::kNoLoop, false);
  return std::move(analyser.loops);
}

}  // namespace acctune::codegen
