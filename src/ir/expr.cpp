#include "ir/expr.h"

#include <bit>

namespace acctune::ir {

bool operator==(const Expr& left, const Expr& right) {
  if (left.is_same_node(right)) return true;
  if (!left || !right) return false;
  // An address's name is only a label.
  return left->op == right->op && left->type == right->type && left->integer == right->integer &&
         std::bit_cast<std::uint64_t>(left->real) == std::bit_cast<std::uint64_t>(right->real) &&
         left->variable == right->variable && (left->op == Op::Address || left->name == right->name) &&
         left->operands == right->operands;
}

// After the base come three operands for each subscript. An absent extent is held as the constant 0.
std::vector<Subscript> subscripts_of(const Expr& address) {
  std::vector<Subscript> subscripts;
  for (size_t first = 1; first + 2 < address->operands.size(); first += 3) {
    const Expr& extent = address[first + 2];
    const bool absent = extent.is(Op::Constant) && extent->integer == 0;
    subscripts.push_back({address[first], address[first + 1], absent ? Expr() : extent});
  }
  return subscripts;
}

}  // namespace acctune::ir
