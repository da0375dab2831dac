#include "frontend/fortran/flow/host_loops.h"

#include <algorithm>

#include <fmt/core.h>

#include "frontend/fortran/device/region.h"
#include "frontend/fortran/flow/memory.h"
#include "frontend/fortran/flow/words.h"
#include "frontend/fortran/uses.h"
#include "ir/walk.h"

namespace acctune::frontend::fortran {
namespace {

using Kind = Stmt::Kind;

bool is_simple(const Type& type) {
  return type.category == Category::Integer || type.category == Category::Logical ||
         (type.category == Category::Real && (type.kind == 4 || type.kind == 8));
}

bool is_exact(const Expr& expr) {
  const bool is_real = expr.type.category == Category::Real;
  switch (expr.op) {
    case Op::Absent:
    case Op::Triplet: return true;
    case Op::Name:
      return is_simple(expr.type) && expr.symbol->role == Role::Variable && !expr.symbol->is_pointer &&
             !expr.symbol->is_optional && !expr.symbol->is_equivalenced &&
             (expr.rank > 0 ? is_contiguous(*expr.symbol) : !expr.symbol->is_allocatable);
    case Op::Subscripted:
      return std::all_of(expr.operands.begin() + 1, expr.operands.end(),
                         [](const Expr& subscript) { return subscript.op == Op::Triplet || subscript.rank == 0; });
    // A device saturates where the host does not, and the two differ over NaN in min and max.
    case Op::Convert: return is_simple(expr.type) && (is_real || expr[0].type.category != Category::Real);
    case Op::Min:
    case Op::Max: return !is_real;
    case Op::Intrinsic:
      return is_simple(expr.type) && (expr.text == "sqrt" || expr.text == "abs" || expr.text == "merge" ||
                                      (is_real && (expr.text == "real" || expr.text == "dble")) ||
                                      (!is_real && (expr.text == "mod" || expr.text == "modulo")));
    case Op::Constant: return is_simple(expr.type);
    case Op::Power: return false;
    default:
      return expr.op == Op::LowerBound || expr.op == Op::Extent ||
             (expr.op >= Op::Parentheses && expr.op <= Op::NotEquivalent && is_simple(expr.type));
  }
}

class Examiner {
 public:
  Examiner(const Program& program, const Unit& unit, const Stmt& whole)
      : program_(program), unit_(unit), whole_(whole) {}

  bool accepts() {
    return accepts(whole_) && stores_ &&
           std::ranges::all_of(assigned_, [&](const Symbol* variable) { return is_dead_afterwards(*variable); });
  }

  /// Compilers fuse across statements too.
  bool multiplies_and_adds() const { return multiplies_ && adds_; }

 private:
  bool accepts(const Block& block) {
    return std::ranges::all_of(block, [&](const Stmt& stmt) { return accepts(stmt); });
  }

  bool accepts(const Stmt& stmt) {
    bool is_fit = true;
    for_each_expr(stmt, [&](const Expr& whole) {
      walk(whole, [&](const Expr& expr) {
        is_fit = is_fit && is_exact(expr);
        const bool is_real = expr.type.category == Category::Real;
        multiplies_ = multiplies_ || (is_real && expr.op == Op::Multiply);
        adds_ = adds_ || (is_real && (expr.op == Op::Add || expr.op == Op::Subtract));
      });
    });
    if (!is_fit || stmt.kind == Kind::Continue) return is_fit;
    if (stmt.kind == Kind::Assign) return changes(stmt.exprs[0]);
    if (stmt.kind == Kind::If)
      return std::ranges::all_of(stmt.branches, [&](const Branch& branch) { return accepts(branch.body); });
    if (stmt.kind != Kind::Do || stmt.exprs[0].type.category != Category::Integer) return false;
    assigned_.insert(counters_.emplace_back(stmt.exprs[0].symbol));
    is_fit = accepts(stmt.body);
    counters_.pop_back();
    return is_fit;
  }

  /// A real that is carried from one iteration to the next might be taken for a reduction, and reordered.
  bool changes(const Expr& target) {
    if (target.op == Op::Name && target.rank == 0) {
      assigned_.insert(target.symbol);
      return !counters_.empty() && !is_read_on_entry(program_, innermost_body(), *target.symbol);
    }
    stores_ = true;
    return target.type.category != Category::Real ||
           std::ranges::all_of(counters_, [&](const Symbol* counter) { return mentions(target, counter); });
  }

  const Block& innermost_body() const {
    const Block* body = &whole_.body;
    walk(whole_, [&](const Stmt& stmt) {
      if (stmt.kind == Kind::Do && stmt.exprs[0].symbol == counters_.back()) body = &stmt.body;
    });
    return *body;
  }

  /// Whether the rest of the procedure names it only inside loops that count with it, none of them around this one.
  bool is_dead_afterwards(const Symbol& variable) const {
    const bool is_own = variable.owner == unit_.scope && !variable.is_dummy && !variable.is_target &&
                        variable.common_block == nullptr &&
                        (unit_.scope->symbol == nullptr || (!variable.is_saved && program_.options().automatic &&
                                                            unit_.scope->symbol->result != &variable));
    if (!is_own || is_read_on_entry(program_, {whole_}, variable)) return false;
    std::vector<std::pair<int, int>> harmless = {{whole_.line, last_line(whole_)}};
    for (const Unit& unit : program_.tree().units) {
      walk(unit.body, [&](const Stmt& stmt) {
        const bool sets_it = stmt.kind == Kind::Do && stmt.exprs[0].symbol == &variable &&
                             std::none_of(stmt.exprs.begin() + 1, stmt.exprs.end(),
                                          [&](const Expr& bound) { return mentions(bound, &variable); });
        if (sets_it && (last_line(stmt) < whole_.line || stmt.line >= whole_.line))
          harmless.emplace_back(stmt.line, last_line(stmt));
      });
    }
    for (int line = std::max(unit_.body.front().line, 1); line <= unit_.end_line; ++line) {
      const bool is_harmless =
          std::ranges::any_of(harmless, [&](const auto& lines) { return lines.first <= line && line <= lines.second; });
      if (!is_harmless && program_.spells(line, variable.name)) return false;
    }
    return true;
  }

  const Program& program_;
  const Unit& unit_;
  const Stmt& whole_;
  std::vector<const Symbol*> counters_;
  std::set<const Symbol*> assigned_;
  bool stores_ = false;
  bool multiplies_ = false;
  bool adds_ = false;
};

}  // namespace

std::optional<HostLoop> lower_host_loop(DeviceCode& device, const Unit& unit, const Stmt& stmt, ir::Module& module,
                                        Companion& companion, const std::string& done) {
  Examiner examiner(device.program, unit, stmt);
  if (!examiner.accepts()) return std::nullopt;

  // As `parallel`, its scalars are passed by value. As `kernels`, its loops are parallel only if that is proven.
  Stmt holder{.kind = Kind::Directive, .line = stmt.line, .scope = stmt.scope, .body = {stmt}};
  const Construct construct{.line = stmt.line,
                            .directive = {.kind = directive::Kind::Parallel},
                            .scope = stmt.scope,
                            .unit = &unit,
                            .stmt = &holder};
  holder.construct = &construct;
  const size_t known = module.regions.size();
  try {
    std::vector<Diagnostic> notes;
    const Launches launches = lower_region(device, construct, module, notes);
    ir::Region& region = module.regions.back();
    region.construct = ir::Construct::Kernels;
    region.is_host_loop = true;
    ir::walk(region.code.body, [](ir::Stmt& part) {
      if (auto* inner = part.as<ir::Loop>()) inner->site.editable = false;
    });
    const Visit visit = companion.new_visit();
    const DirectiveCall call{construct.directive, visit.number};
    companion.define(visit, fmt::format("  int {0} = 0;\n  {1}\n  v[0] = {0};\n", call.name("done"),
                                        launch_region(call, launches.usual, companion.add_site(stmt.line, &unit),
                                                      "acctune_offload")));
    Lines launch = visit.open(launches.values, launches.values.count());
    launch.insert(launch.end(), {visit.call(), fmt::format("{} = {}(1) /= 0", done, visit.array), "end block"});
    return HostLoop{launches.usual.region, std::move(launch), examiner.multiplies_and_adds()};
  } catch (const UserError&) {
    module.regions.resize(known);
    return std::nullopt;  // It uses what no device has, and so stays a host loop.
  }
}

}  // namespace acctune::frontend::fortran
