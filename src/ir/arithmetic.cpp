#include "ir/arithmetic.h"

#include <algorithm>

namespace acctune::ir {
namespace {

template <class Integer>
std::optional<Integer> apply_by_sign(Op op, Integer left, Integer right) {
  switch (op) {
    case Op::Divide:
    case Op::Remainder:
      if (right == 0 || (std::is_signed_v<Integer> && right == static_cast<Integer>(-1))) return std::nullopt;
      return op == Op::Divide ? left / right : left % right;
    case Op::ShiftRight: return left >> right;
    case Op::Min: return std::min(left, right);
    case Op::Max: return std::max(left, right);
    case Op::Less: return left < right;
    case Op::LessEqual: return left <= right;
    case Op::Greater: return left > right;
    case Op::GreaterEqual: return left >= right;
    default: return std::nullopt;
  }
}

std::optional<std::uint64_t> apply_to_bits(Op op, Type type, std::uint64_t left, std::uint64_t right) {
  switch (op) {
    case Op::Add: return left + right;
    case Op::Subtract: return left - right;
    case Op::Multiply: return left * right;
    case Op::ShiftLeft: return left << right;
    case Op::And:
    case Op::BitAnd: return left & right;
    case Op::Or:
    case Op::BitOr: return left | right;
    case Op::BitXor: return left ^ right;
    case Op::Equal: return left == right;
    case Op::NotEqual: return left != right;
    default: break;
  }
  if (!is_signed(type)) return apply_by_sign(op, left, right);
  if (op == Op::Divide && right == UINT64_MAX) return 0 - left;
  return apply_by_sign(op, static_cast<std::int64_t>(left), static_cast<std::int64_t>(right));
}

}  // namespace

std::int64_t wrap(Type type, std::int64_t value) {
  if (type == Type::Bool) return value != 0 ? 1 : 0;
  const int spare = 64 - 8 * size_of(type);
  const std::uint64_t high = static_cast<std::uint64_t>(value) << spare;
  return is_signed(type) ? static_cast<std::int64_t>(high) >> spare : static_cast<std::int64_t>(high >> spare);
}

std::optional<std::int64_t> apply(Op op, Type type, std::int64_t left, std::int64_t right) {
  if ((op == Op::ShiftLeft || op == Op::ShiftRight) && (right < 0 || right >= 64)) return std::nullopt;
  const auto bits = apply_to_bits(op, type, left, right);
  if (!bits) return std::nullopt;
  return wrap(is_comparison(op) ? Type::Bool : type, static_cast<std::int64_t>(*bits));
}

}  // namespace acctune::ir
