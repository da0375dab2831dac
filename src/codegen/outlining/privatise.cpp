// A scalar that a loop assigns keeps its iterations in order, unless each can have its own or it is a reduction.
// Loops are visited from the outside in, so a scalar ends up declared in the innermost loop that can own it.
#include <algorithm>

#include "analysis/liveness.h"
#include "analysis/reductions.h"
#include "codegen/outlining/passes.h"
#include "codegen/statements.h"

namespace acctune::codegen {
namespace {

using ir::Expr;
using ir::Promise;
using ir::VariableId;
using Reductions = std::vector<ir::Reduction>;

bool always_assigns(const ir::Block& block, VariableId variable) {
  return std::ranges::any_of(block, [&](const ir::Stmt& stmt) {
    const auto* branch = stmt.as<ir::If>();
    if (branch == nullptr) return ir::assigned_by(stmt) == variable;
    return always_assigns(branch->then_block, variable) && always_assigns(branch->else_block, variable);
  });
}

/// Whether the text reads the variable before it first assigns it.
bool is_read_first(const ir::Block& block, VariableId variable) {
  std::optional<bool> read_first;
  ir::walk(block, [&](const ir::Stmt& stmt) {
    ir::for_each_expr(stmt, [&](const Expr& expr) {
      if (!read_first && ir::mentions(expr, variable)) read_first = true;
    });
    if (!read_first && ir::assigned_by(stmt) == variable) read_first = false;
  });
  return read_first.value_or(false);
}

template <class Code>
int count_reads(const Code& code, VariableId variable) {
  int count = 0;
  ir::walk_exprs(code,
                 [&](const Expr& expr) { count += expr.is(ir::Op::Variable) && expr->variable == variable ? 1 : 0; });
  return count;
}

/// The work on one loop, which may put statements before and after it.
class LoopPrivatiser {
 public:
  LoopPrivatiser(Draft& draft, ir::Stmt& stmt, const Reductions& enclosing)
      : draft_(draft),
        code_(draft.region.code),
        stmt_(stmt),
        loop_(*stmt.as<ir::Loop>()),
        note_(draft.notes[loop_.id]),
        enclosing_(enclosing) {}

  void run() {
    inherit_array_reductions();
    ir::VariableSet outside = assigned_outside(stmt_);
    std::erase_if(outside, [&](VariableId id) { return reduction_of(loop_.reductions, id) != nullptr; });
    if (outside.empty()) return;
    live_ = analysis::find_liveness(code_.body, draft_.results()).at(loop_.id);
    if (outside.erase(loop_.counter) > 0) own_counter();
    for (const VariableId id : outside) treat(id);
  }

  ir::Block before;
  ir::Block after;

 private:
  void inherit_array_reductions() {
    if (loop_.promise != Promise::Independent) return;
    const ir::VariableSet read = ir::variable_use(loop_.body).read;
    for (const ir::Reduction& outer : enclosing_) {
      if (outer.is_scalar() || !read.contains(outer.variable) ||
          reduction_of(loop_.reductions, outer.variable) != nullptr)
        continue;
      loop_.reductions.push_back(outer);
      note_.needs_more_than_clauses = true;
    }
  }

  void own_counter() {
    const VariableId outer = loop_.counter;
    if (live_.after.contains(outer)) {
      // A directive would make the counter private, and its last value would be lost.
      note_.needs_more_than_clauses = true;
      if (has_steady_range(stmt_)) {
        after.push_back({ir::Assign{outer, counter_at(loop_, iterations_of(loop_))}, stmt_.position});
      } else if (loop_.promise != Promise::Independent) {
        return;
      }
    }
    loop_.counter = add_twin(code_, outer);
    loop_.declares_counter = true;
    ir::rename(loop_.body, {{outer, loop_.counter}});
    const ir::Substitution own{{outer, code_.read(loop_.counter)}};
    for (Expr* bound : {&loop_.limit, &loop_.step}) *bound = ir::rewrite(*bound, ir::substitute(own));
  }

  void treat(VariableId id) {
    // A clause cannot name one member or element of a private record or array.
    if (code_[id].name.find_first_of(".[") != std::string::npos) note_.needs_more_than_clauses = true;
    const bool is_carried = live_.carried.contains(id);
    const bool is_read_later = live_.after.contains(id);
    if (!is_carried && !is_read_later) {
      make_private(id);
      return;
    }
    if (loop_.promise == Promise::Seq || infer_reduction(id)) return;
    if (ir::mentions(loop_.limit, id) || ir::mentions(loop_.step, id)) return;
    if (!is_carried && can_keep_last_value(id)) {
      keep_last_value(id);
    } else if (loop_.promise == Promise::Independent && !is_read_first(loop_.body, id)) {
      trust_promise(id, is_carried, is_read_later);
    }
  }

  bool invites_parallelism() const {
    return loop_.promise != Promise::None || draft_.region.construct == ir::Construct::Kernels;
  }

  bool infer_reduction(VariableId id) {
    std::optional<ir::Reducer> reducer = analysis::find_reduction(loop_, id);
    const ir::Reduction* outer = reduction_of(enclosing_, id);
    if (!reducer && outer != nullptr && loop_.promise == Promise::Independent) reducer = outer->reducer;
    // A plain loop in a parallel region asked for no other order of rounding.
    if (!reducer || (outer == nullptr && !invites_parallelism() && analysis::rounds_by_order(*reducer, code_[id].type)))
      return false;
    loop_.reductions.push_back({.reducer = *reducer, .variable = id});
    note_.reductions.push_back({*reducer, code_[id].name});
    return true;
  }

  VariableId make_private(VariableId id) {
    const VariableId own = add_twin(code_, id);
    ir::rename(loop_.body, {{id, own}});
    loop_.body.insert(loop_.body.begin(), {ir::Declare{own}});
    if (!code_[id].name.empty()) note_.privates.push_back(code_[id].name);
    return own;
  }

  bool can_keep_last_value(VariableId id) const {
    return invites_parallelism() && code_[id].type != ir::Type::Pointer && has_steady_range(stmt_) &&
           !holds<ir::Goto>(loop_.body) && always_assigns(loop_.body, id);
  }

  /// The value that the last iteration leaves is a sum to which only that iteration adds.
  void keep_last_value(VariableId id) {
    const Expr own = code_.read(make_private(id));
    const ir::Reducer reducer = own->type == ir::Type::Bool ? ir::Reducer::Or : ir::Reducer::Add;
    const Expr trips = ir::trip_count(loop_);
    append_if(before, is_less(int64(0), trips),
              {{ir::Assign{id, analysis::identity_of(reducer, own->type)}, stmt_.position}});
    append_if(loop_.body, ir::binary(ir::Op::Equal, code_.read(loop_.counter), counter_at(loop_, trips - 1)),
              {{ir::Assign{id, analysis::combine(reducer, code_.read(id), own)}, stmt_.position}});
    loop_.reductions.push_back({.reducer = reducer, .variable = id});
    note_.needs_more_than_clauses = true;
  }

  /// No iteration reads what another assigned, so each starts from the value before the loop. If the host reads
  /// the scalar afterwards, it gets the value of any iteration that assigned it.
  void trust_promise(VariableId id, bool is_carried, bool is_read_later) {
    const bool is_result = is_read_later && draft_.results().contains(id);
    if (is_read_later && !is_result && count_reads(code_.body, id) > count_reads(stmt_, id)) return;
    if (is_result && count_reads(stmt_, id) == 0) return;
    const VariableId own = make_private(id);
    note_.needs_more_than_clauses = true;
    if (is_result) publish(own, id);
    if (is_carried)
      loop_.body.insert(loop_.body.begin() + 1,
                        {ir::Assign{own, is_result ? define(code_, before, "", code_.read(id)) : code_.read(id)}});
  }

  void publish(VariableId own, VariableId shared) {
    ir::edit_blocks(loop_.body, [&](ir::Block& block) {
      for (size_t k = block.size(); k-- > 0;) {
        if (ir::assigned_by(block[k]) != own) continue;
        block.insert(block.begin() + static_cast<std::ptrdiff_t>(k) + 1,
                     {ir::Assign{shared, code_.read(own)}, block[k].position});
      }
    });
  }

  Draft& draft_;
  ir::Procedure& code_;
  ir::Stmt& stmt_;
  ir::Loop& loop_;
  LoopNote& note_;
  const Reductions& enclosing_;
  analysis::LoopLiveness live_;
};

void privatise_in(Draft& draft, ir::Block& block, const Reductions& enclosing) {
  for (size_t k = 0; k < block.size(); ++k) {
    Reductions around = enclosing;
    if (block[k].is<ir::Loop>()) {
      LoopPrivatiser privatiser(draft, block[k], enclosing);
      privatiser.run();
      block.insert(block.begin() + static_cast<std::ptrdiff_t>(k) + 1, privatiser.after.begin(),
                   privatiser.after.end());
      block.insert(block.begin() + static_cast<std::ptrdiff_t>(k), privatiser.before.begin(), privatiser.before.end());
      k += privatiser.before.size();
      const Reductions& own = block[k].as<ir::Loop>()->reductions;
      around.insert(around.begin(), own.begin(), own.end());
    }
    ir::for_each_block(block[k], [&](ir::Block& inner) { privatise_in(draft, inner, around); });
  }
}

}  // namespace

void privatise(Draft& draft) {
  if (draft.region.construct == ir::Construct::Serial) return;
  privatise_in(draft, draft.region.code.body, draft.region.reductions);
}

}  // namespace acctune::codegen
