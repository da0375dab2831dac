#include "codegen/overhang.h"

#include <algorithm>

#include "codegen/launch_values.h"
#include "ir/build.h"

namespace acctune::codegen {
namespace {

/// A divisor could become zero, and an unsigned subscript could wrap where the analysis takes it not to.
bool needs_real_values(const ir::Expr& expr) {
  const bool divides = (expr.is(ir::Op::Divide) || expr.is(ir::Op::Remainder)) && ir::is_integer(expr->type);
  return expr->type == ir::Type::UInt32 || (divides && ir::as_integer(expr[1]).value_or(0) <= 0) ||
         std::ranges::any_of(expr->operands, needs_real_values);
}

bool takes_any_values(const ir::Stmt& loop) {
  return !ir::any_stmt(loop, [](const ir::Stmt& stmt) {
    bool needs = false;
    ir::for_each_expr(stmt, [&](const ir::Expr& expr) { needs = needs || needs_real_values(expr); });
    return needs;
  });
}

class Prover {
 public:
  /// The answer is remembered by the deciding arguments, so it may rest on no others.
  Prover(const Kernel& kernel, Arguments arguments)
      : found_(*kernel.analysis),
        arguments_(arguments),
        ranges_(found_.map, [&kernel, values = launch_values(kernel, arguments)](ir::VariableId id) {
          const auto value = values(id);
          return value && kernel.uses[kernel.analysis->parameter_index.at(id)].deciding ? value : std::nullopt;
        }) {}

  bool reads_stay_inside(int loop) const {
    return std::ranges::all_of(found_.map.accesses, [&](const analysis::Access& access) {
      return access.loop != loop || access.writes || stays_inside(access);
    });
  }

 private:
  bool stays_inside(const analysis::Access& access) const {
    const analysis::AtomId counter = found_.map.loops[access.loop].counter;
    const analysis::Polynomial slope = access.offset.coefficient_of(counter);
    const auto changes = [&](analysis::AtomId id) {
      return id != counter && found_.map.atoms[id].scope == access.loop;
    };
    if (access.root.kind != analysis::Root::Kind::Parameter || !slope.coefficient_of(counter).is_zero() ||
        std::ranges::any_of(access.offset.atoms(), changes))
      return false;
    const Argument& array = arguments_[found_.parameter_index.at(access.root.variable)];
    const auto address = array.get<DeviceAddress>();
    return std::ranges::all_of(std::array{1 - kOverhangingRun, kOverhangingRun - 1}, [&](int steps) {
      const analysis::Polynomial offset = access.offset + analysis::Polynomial(steps) * slope;
      const auto begin = ranges_.of(offset);
      const auto end = ranges_.of(offset + access.size);
      return begin && end && begin->lowest >= static_cast<std::int64_t>(array.extent.begin - address) &&
             end->highest <= static_cast<std::int64_t>(array.extent.end - address);
    });
  }

  const KernelAnalysis& found_;
  Arguments arguments_;
  analysis::Ranges ranges_;
};

}  // namespace

std::vector<int> loops_that_may_overhang(const Kernel& kernel, Arguments arguments) {
  std::vector<int> loops;
  if (arguments.empty()) return loops;
  const Prover prover(kernel, arguments);
  ir::walk(kernel.region.code.body, [&](const ir::Stmt& stmt) {
    const auto* loop = stmt.as<ir::Loop>();
    if (loop != nullptr && kernel.analysis->loops[loop->id].children.empty() && ir::size_of(loop->start->type) >= 4 &&
        prover.reads_stay_inside(loop->id) && takes_any_values(stmt))
      loops.push_back(loop->id);
  });
  return loops;
}

}  // namespace acctune::codegen
