// Small constructors and questions that many passes share.
#pragma once

#include <string>

#include "ir/build.h"
#include "ir/module.h"
#include "ir/walk.h"

namespace acctune::codegen {

/// Appends the declaration of a new variable that holds `value`, and gives an expression that reads it.
ir::Expr define(ir::Procedure& code, ir::Block& block, std::string name, const ir::Expr& value);

/// A new variable with the name and type of `original`.
ir::VariableId add_twin(ir::Procedure& code, ir::VariableId original);

void append(ir::Block& block, ir::Block more);

/// if (condition) body, or the body alone if the condition always holds.
void append_if(ir::Block& block, const ir::Expr& condition, ir::Block body);

/// for (counter = start; counter < limit; counter += step), which declares its counter.
ir::Loop counting_loop(const ir::Expr& counter, const ir::Expr& start, const ir::Expr& limit, const ir::Expr& step);

/// The counter's value in the iteration `number`, counted from 0.
ir::Expr counter_at(const ir::Loop& loop, const ir::Expr& number);

/// The number of iterations as Int64, at least 0.
ir::Expr iterations_of(const ir::Loop& loop);

/// Whether a loop's header means the same before, in and after the loop, which runs to its end.
bool has_steady_range(const ir::Stmt& stmt);

/// Whether the statement itself changes anything but variables.
bool has_effect(const ir::Stmt& stmt);

template <class Kind, class Code>
bool holds(const Code& code) {
  return ir::any_stmt(code, [](const ir::Stmt& stmt) { return stmt.is<Kind>(); });
}

/// The statement of the block itself that is the loop with this id, or the block's end.
ir::Block::iterator find_loop(ir::Block& block, int id);

/// Replaces the loads that an assignment or a store is sure to evaluate. `replace` gives nothing to leave one.
void rewrite_sure_loads(ir::Stmt& stmt, const ir::Rewriter& replace);

/// The pointer that an address is computed from.
ir::Expr base_of(const ir::Expr& address);

/// The address `bytes` further on.
ir::Expr advance(const ir::Expr& pointer, const ir::Expr& bytes);

/// The variables that the loop assigns and that outlive it.
ir::VariableSet assigned_outside(const ir::Stmt& loop);

/// The variables that any loop of the block names in a reduction.
ir::VariableSet reduced_in(const ir::Block& block);

const ir::Reduction* reduction_of(const std::vector<ir::Reduction>& reductions, ir::VariableId variable);

/// The two intrinsics that outlining makes, and that lowering replaces.
constexpr std::string_view kOwnGang = "own_gang";
constexpr std::string_view kGangCount = "all_gangs";

inline ir::Expr truth(bool value) { return ir::constant(ir::Type::Bool, value ? 1 : 0); }
inline ir::Expr int64(std::int64_t value) { return ir::constant(ir::Type::Int64, value); }
inline ir::Expr both(const ir::Expr& left, const ir::Expr& right) { return ir::binary(ir::Op::And, left, right); }
inline ir::Expr is_less(const ir::Expr& left, const ir::Expr& right) { return ir::binary(ir::Op::Less, left, right); }
inline ir::Expr is_not_negative(const ir::Expr& number) {
  return ir::binary(ir::Op::GreaterEqual, number, ir::constant(number->type, 0));
}
inline ir::Expr at_least_one(const ir::Expr& count) { return ir::binary(ir::Op::Max, count, int64(1)); }
inline ir::Expr is_zero(const ir::Expr& value) {
  return ir::binary(ir::Op::Equal, value, ir::constant(value->type, 0));
}

}  // namespace acctune::codegen
