// Fused multiply-adds are chosen here, and NVRTC is told to make none, so that all variants round alike.
#include <array>

#include "codegen/lowering/lowering.h"
#include "ir/math_functions.h"

namespace acctune::codegen {
namespace {

using ir::Expr;
using ir::Op;

Expr fuse(const Expr& expr) {
  if ((!expr.is(Op::Add) && !expr.is(Op::Subtract)) || !ir::is_real(expr->type)) return expr;
  const auto fused = [&](const Expr& left, const Expr& right, const Expr& addend) {
    return *ir::math_call(expr->type == ir::Type::Float32 ? "fmaf" : "fma", std::array{left, right, addend});
  };
  const auto with_sign = [&](const Expr& value) {
    return expr.is(Op::Subtract) ? ir::unary(Op::Negate, value) : value;
  };
  if (expr[1].is(Op::Multiply)) return fused(with_sign(expr[1][0]), expr[1][1], expr[0]);
  return expr[0].is(Op::Multiply) ? fused(expr[0][0], expr[0][1], with_sign(expr[1])) : expr;
}

}  // namespace

void fuse_multiply_adds(ir::Block& body) {
  ir::walk(body, [](ir::Stmt& stmt) {
    // The hardware's atomic addition has no fused form.
    if (!stmt.is<ir::Atomic>()) ir::for_each_expr(stmt, [](Expr& expr) { expr = ir::rewrite(expr, fuse); });
  });
}

}  // namespace acctune::codegen
