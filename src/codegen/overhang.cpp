#include "codegen/overhang.h"

#include <algorithm>
#include <cmath>
#include <map>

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

/// Bounds on the absolute values of a kernel's integers, if each loop runs a little past its ends. The analysis takes
/// no sum to overflow, which only real iterations promise. A pointer's bound is finite if its subscripts' are.
class Magnitudes {
 public:
  Magnitudes(const Kernel& kernel, const analysis::LaunchValues& values) {
    for (const ir::Parameter& parameter : kernel.region.parameters) {
      const auto value = parameter.passing >= ir::Passing::Array ? 0 : values(parameter.variable);
      bounds_[parameter.variable] = value ? std::abs(static_cast<double>(*value)) : HUGE_VAL;
    }
    // What grows in a second pass over the code may grow in each iteration.
    for (bool is_first = true, has_grown = true; has_grown; is_first = false) {
      has_grown = false;
      ir::walk(kernel.region.code.body, [&](const ir::Stmt& stmt) {
        const auto variable = ir::assigned_by(stmt);
        const double bound = variable ? assigned_in(stmt) : 0;
        if (!variable || bound <= bounds_[*variable]) return;
        bounds_[*variable] = is_first ? bound : HUGE_VAL;
        has_grown = true;
      });
    }
  }

  double of(const ir::Expr& expr) const {
    return expr->type == ir::Type::Pointer ? unchecked(expr) : within(expr->type, unchecked(expr));
  }

 private:
  static double within(ir::Type type, double bound) {
    return ir::is_integer(type) && bound < std::ldexp(1, 8 * ir::size_of(type) - 1) ? bound : HUGE_VAL;
  }

  double assigned_in(const ir::Stmt& stmt) const {
    if (const auto* assign = stmt.as<ir::Assign>()) return of(assign->value);
    const auto* loop = stmt.as<ir::Loop>();
    if (loop == nullptr) return HUGE_VAL;
    return within(loop->start->type, std::max(of(loop->start), of(loop->limit)) + kOverhangingRun * of(loop->step));
  }

  double unchecked(const ir::Expr& expr) const {
    if (const auto value = ir::as_integer(expr)) return std::abs(static_cast<double>(*value));
    if (expr.is(ir::Op::Variable)) return bounds_.contains(expr->variable) ? bounds_.at(expr->variable) : 0;
    if (expr.is(ir::Op::Multiply)) return std::max(of(expr[0]), 1.0) * std::max(of(expr[1]), 1.0);
    using enum ir::Op;
    if (std::ranges::count(std::array{Address, Cast, Negate, Add, Subtract, Divide, Min, Max}, expr->op) == 0)
      return HUGE_VAL;
    double sum = 0;
    for (const ir::Expr& operand : expr->operands) sum += operand ? of(operand) : 0;
    return sum;
  }

  std::map<ir::VariableId, double> bounds_;
};

/// The answer is remembered by the deciding arguments, so it may rest on no others.
analysis::LaunchValues deciding_values(const Kernel& kernel, Arguments arguments) {
  return [&kernel, values = launch_values(kernel, arguments)](ir::VariableId id) {
    const auto value = values(id);
    return value && kernel.uses[kernel.analysis->parameter_index.at(id)].deciding ? value : std::nullopt;
  };
}

class Prover {
 public:
  Prover(const Kernel& kernel, Arguments arguments)
      : found_(*kernel.analysis),
        arguments_(arguments),
        ranges_(found_.map, deciding_values(kernel, arguments)),
        magnitudes_(kernel, deciding_values(kernel, arguments)) {}

  int overhang_of_loop(int loop) const {
    int overhang = kOverhangingRun - 1;
    for (const analysis::Access& access : found_.map.accesses) {
      if (overhang > 0 && access.loop == loop && !access.writes) overhang = overhang_of_read(access, overhang);
    }
    return overhang;
  }

 private:
  int overhang_of_read(const analysis::Access& access, int most) const {
    const analysis::AtomId counter = found_.map.loops[access.loop].counter;
    const analysis::Polynomial slope = access.offset.coefficient_of(counter);
    // Bounds on what data decides hold only where a real iteration makes the access.
    const auto is_doubtful = [&](analysis::AtomId id) { return !found_.map.atoms[id].is_exact; };
    if (access.root.kind != analysis::Root::Kind::Parameter || !slope.coefficient_of(counter).is_zero() ||
        std::ranges::any_of(access.offset.atoms(), is_doubtful) || magnitudes_.of(access.address) == HUGE_VAL)
      return 0;
    const Argument& array = arguments_[found_.parameter_index.at(access.root.variable)];
    const auto address = array.get<DeviceAddress>();
    const analysis::Interval extent{static_cast<std::int64_t>(array.extent.begin - address),
                                    static_cast<std::int64_t>(array.extent.end - address)};
    const auto stays_inside = [&](int steps) {
      const analysis::Polynomial offset = access.offset + analysis::Polynomial(steps) * slope;
      const auto begin = ranges_.of(offset);
      const auto end = ranges_.of(offset + access.size);
      return begin && end && begin->lowest >= extent.lowest && end->highest <= extent.highest;
    };
    int overhang = 0;
    while (overhang < most && stays_inside(overhang + 1) && stays_inside(-overhang - 1)) ++overhang;
    return overhang;
  }

  const KernelAnalysis& found_;
  Arguments arguments_;
  analysis::Ranges ranges_;
  Magnitudes magnitudes_;
};

}  // namespace

std::vector<int> safe_overhangs(const Kernel& kernel, Arguments arguments) {
  std::vector<int> overhangs(kernel.analysis->loops.size());
  if (arguments.empty()) return overhangs;
  const Prover prover(kernel, arguments);
  ir::walk(kernel.region.code.body, [&](const ir::Stmt& stmt) {
    const auto* loop = stmt.as<ir::Loop>();
    if (loop == nullptr || !kernel.analysis->loops[loop->id].children.empty() || !takes_any_values(stmt)) return;
    overhangs[loop->id] = prover.overhang_of_loop(loop->id);
  });
  return overhangs;
}

}  // namespace acctune::codegen
