// A tile at the edge of a range is filled up with repeats of its iterations, or with ones just outside (overhang.h), so
// that it is interleaved like any other. A filler must leave no mark. It may also read what a real iteration is just
// writing, so whatever it reads from written memory may serve for nothing but floating-point arithmetic.
#include <algorithm>

#include "codegen/lowering/lowering.h"

namespace acctune::codegen {
namespace {

using ir::Expr;

class Predicator {
 public:
  Predicator(Lowering& lowering, const ir::Block& body, Expr is_real)
      : lowering_(lowering), is_real_(std::move(is_real)), own_(ir::variable_use(body).declared) {
    size_t known = 0;
    do {
      known = doubtful_.size();
      ir::walk(body, [&](const ir::Stmt& stmt) {
        const auto* assign = stmt.as<ir::Assign>();
        if (needs_guard(stmt) || (assign != nullptr && is_doubtful(assign->value)))
          doubtful_.merge(ir::variable_use(stmt).assigned);
      });
    } while (known != doubtful_.size());
  }

  ir::Block guard(ir::Block block) {
    ir::Block out;
    for (ir::Stmt& stmt : block) {
      if (!needs_guard(stmt)) {
        ir::for_each_block(stmt, [&](ir::Block& inner) { inner = guard(std::move(inner)); });
        out.push_back(std::move(stmt));
        continue;
      }
      if (auto* store = stmt.as<ir::Store>(); store != nullptr && !is_harmful(store->value))
        store->value = lowering_.define(out, "value", store->value);
      out.push_back({ir::If{is_real_, {std::move(stmt)}}});
    }
    return out;
  }

 private:
  bool is_doubtful(const Expr& expr) const {
    if (expr.is(ir::Op::Variable)) return doubtful_.contains(expr->variable);
    return (expr.is(ir::Op::Load) && !lowering_.is_read_only(expr[0])) ||
           std::ranges::any_of(expr->operands, [&](const Expr& e) { return is_doubtful(e); });
  }

  bool is_harmful(const Expr& expr) const {
    return ir::is_floating(expr->type)
               ? std::ranges::any_of(expr->operands, [&](const Expr& e) { return is_harmful(e); })
               : is_doubtful(expr);
  }

  /// A loop that a doubtful test leaves, or whose whole body is a guarded loop, is guarded as a whole.
  bool needs_guard(const ir::Stmt& stmt) const {
    if (stmt.is<ir::Declare>()) return false;
    const auto assigned = ir::assigned_by(stmt);
    const auto* loop = stmt.as<ir::Loop>();
    bool needs = has_effect(stmt) || (assigned && !own_.contains(*assigned)) || stmt.is<ir::While>();
    ir::for_each_expr(stmt, [&](const Expr& expr) { needs = needs || is_harmful(expr); });
    if (loop == nullptr || needs) return needs;
    return ir::exits_early(*loop) || !std::ranges::all_of(loop->reductions, &ir::Reduction::is_scalar) ||
           (loop->body.size() == 1 && loop->body.front().is<ir::Loop>() && needs_guard(loop->body.front()));
  }

  Lowering& lowering_;
  Expr is_real_;
  ir::VariableSet own_;
  ir::VariableSet doubtful_;
};

}  // namespace

ir::Block predicate(Lowering& lowering, ir::Block body, const Expr& is_real) {
  Predicator predicator(lowering, body, is_real);
  return predicator.guard(std::move(body));
}

}  // namespace acctune::codegen
