#include "frontend/common/code_builder.h"

#include <algorithm>
#include <utility>

#include "ir/walk.h"

namespace acctune::frontend {
namespace {

using ir::Op;

/// A jump may pass a declaration in the source, but not in the languages that kernels are written in.
void declare_before_jumps(ir::Block& block) {
  if (!ir::any_stmt(block, [](const ir::Stmt& stmt) { return stmt.is<ir::Label>(); })) return;
  auto first_other = block.begin();
  for (auto stmt = block.begin(); stmt != block.end(); ++stmt) {
    const auto* declare = stmt->as<ir::Declare>();
    if (declare != nullptr && (!declare->bytes || declare->bytes.is(Op::Constant)))
      std::rotate(first_other++, stmt, stmt + 1);
  }
}

}  // namespace

void CodeBuilder::append(ir::Block block) { std::ranges::move(block, std::back_inserter(block_)); }

ir::Block CodeBuilder::collect(const std::function<void()>& work) {
  ir::Block outer = std::exchange(block_, {});
  const Position outer_position = position;
  work();
  position = outer_position;
  return std::exchange(block_, std::move(outer));
}

ir::Procedure CodeBuilder::finish(ir::Block prologue) && {
  code_.body = std::move(prologue);
  std::ranges::move(block_, std::back_inserter(code_.body));
  ir::edit_blocks(code_.body, declare_before_jumps);
  return std::move(code_);
}

ir::Expr CodeBuilder::declare(ir::Variable variable) {
  ir::Expr added = add(std::move(variable));
  emit(ir::Declare{added->variable});
  return added;
}

ir::Expr CodeBuilder::storage(ir::Variable variable, const ir::Expr& bytes, int alignment) {
  variable.type = ir::Type::Pointer;
  ir::Expr added = add(std::move(variable));
  emit(ir::Declare{added->variable, bytes, alignment});
  return added;
}

ir::Expr CodeBuilder::snapshot(const ir::Expr& value) {
  if (value.is(Op::Constant)) return value;
  ir::Expr copy = declare({.type = value->type});
  assign(copy, value);
  return copy;
}

void CodeBuilder::assign(const ir::Expr& variable, const ir::Expr& value) {
  emit(ir::Assign{variable->variable, ir::cast(variable->type, value)});
}

ir::Expr CodeBuilder::spill(const ir::Expr& value, const std::string& name) {
  const int bytes = ir::size_of(value->type);
  ir::Expr cell = storage({.name = name, .element = value->type}, int64(bytes), bytes);
  emit(ir::Store{cell, value});
  return cell;
}

ir::Expr CodeBuilder::with_fixed_operands(const ir::Expr& expr, ir::VariableId old) {
  if (!ir::contains(expr, ir::Op::Load)) return expr;
  if (!ir::mentions(expr, old)) return snapshot(expr);
  std::vector<ir::Expr> operands;
  for (const ir::Expr& operand : expr->operands) operands.push_back(with_fixed_operands(operand, old));
  return ir::with_operands(expr, std::move(operands));
}

ir::Expr advance(const ir::Expr& address, const ir::Expr& bytes) {
  if (const auto known = ir::as_integer(bytes)) return *known == 0 ? address : ir::member(address, *known);
  return ir::element(address, {bytes, int64(1)});
}

}  // namespace acctune::frontend
