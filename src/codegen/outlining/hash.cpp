// The hash is of the outlined code, with what each loop may do in place of its clauses. So writing tuned directives
// back, with the private and reduction clauses that were inferred, leaves a region's records in force.
#include <bit>

#include <fmt/core.h>

#include "codegen/outlining/passes.h"
#include "support/hash.h"

namespace acctune::codegen {
namespace {

class Canon {
 public:
  void add(const ir::Block& block, const KernelAnalysis* found) {
    text += '{';
    for (const ir::Stmt& stmt : block) {
      if (const auto* declare = stmt.as<ir::Declare>(); declare != nullptr && !declare->bytes) continue;
      add_number(stmt.node.index());
      if (const auto id = stmt.is<ir::Declare>() ? ir::declared_by(stmt) : ir::assigned_by(stmt)) add(*id);
      ir::for_each_expr(stmt, [&](const ir::Expr& expr) { add(expr); });
      add_particulars(stmt, found);
      ir::for_each_block(stmt, [&](const ir::Block& inner) { add(inner, found); });
    }
    text += '}';
  }

  template <class Number>
  void add_number(Number number) {
    text += fmt::format("{} ", static_cast<std::int64_t>(number));
  }

  std::string text;

 private:
  void add(ir::VariableId id) { add_number(variables_.emplace(id, variables_.size()).first->second); }
  void add_label(int label) { add_number(labels_.emplace(label, labels_.size()).first->second); }

  void add(const ir::Expr& expr) {
    text += '(';
    add_number(expr->op);
    add_number(expr->type);
    add_number(expr->integer ^ std::bit_cast<std::int64_t>(expr->real));
    if (expr.is(ir::Op::Variable)) add(expr->variable);
    if (expr.is(ir::Op::Math) || expr.is(ir::Op::Intrinsic)) text += expr->name;
    for (const ir::Expr& operand : expr->operands) add(operand);
    text += ')';
  }

  void add_particulars(const ir::Stmt& stmt, const KernelAnalysis* found) {
    if (const auto* label = stmt.as<ir::Label>()) add_label(label->id);
    if (const auto* jump = stmt.as<ir::Goto>()) add_label(jump->label);
    if (const auto* call = stmt.as<ir::Call>()) text += call->callee;
    const auto* loop = stmt.as<ir::Loop>();
    if (loop == nullptr) return;
    add_number(loop->comparison);
    if (found == nullptr) return;
    add_number(found->loops[loop->id].freedom);
    add_number(found->loops[loop->id].guards.is_guarded());
  }

  std::map<ir::VariableId, size_t> variables_;
  std::map<int, size_t> labels_;
};

}  // namespace

std::string structural_hash(const Kernel& kernel, const KernelAnalysis& found) {
  Canon canon;
  canon.add_number(found.has_redundant_gangs);
  canon.add_number(found.pins_gangs);
  if (kernel.region.is_host_loop) canon.text += "unfused ";
  canon.add(kernel.region.code.body, &found);
  for (const ir::Function& function : kernel.functions) {
    Canon callee;
    callee.add(function.code.body, nullptr);
    canon.text += callee.text;
  }
  return content_hash(canon.text);
}

}  // namespace acctune::codegen
