// After inlining, most variables only pass a value on. Analysis wants to see the value itself.
#include <algorithm>

#include "analysis/evaluate.h"
#include "codegen/outlining/passes.h"
#include "codegen/statements.h"

namespace acctune::codegen {
namespace {

using ir::Expr;
using ir::Op;
using ir::VariableId;

constexpr size_t kMostCopiedNodes = 60;

class Propagator {
 public:
  explicit Propagator(const Draft& draft) : known_(draft.known()), reduced_(reduced_in(draft.region.code.body)) {
    std::set<int> passed;
    ir::walk(draft.region.code.body, [&](const ir::Stmt& stmt) {
      if (const auto* label = stmt.as<ir::Label>()) passed.insert(label->id);
      if (const auto* jump = stmt.as<ir::Goto>(); jump != nullptr && passed.contains(jump->label))
        repeated_labels_.insert(jump->label);
      if (const auto id = ir::assigned_by(stmt)) ++assignments_[*id];
    });
  }

  void visit(ir::Block& block) {
    // With a jump back, a value could outlive the values that it was computed from.
    const bool is_straight = std::ranges::none_of(block, [&](const ir::Stmt& stmt) {
      return stmt.is<ir::Label>() && repeated_labels_.contains(stmt.as<ir::Label>()->id);
    });
    ir::VariableSet declared_here;
    for (ir::Stmt& stmt : block) {
      ir::for_each_expr(stmt, [&](Expr& expr) { expr = ir::rewrite(expr, ir::substitute(values_)); });
      if (auto* loop = stmt.as<ir::Loop>()) enter(*loop);
      ir::for_each_block(stmt, [&](ir::Block& inner) { visit(inner); });
      if (const auto* declare = stmt.as<ir::Declare>()) declared_here.insert(declare->variable);
      const auto* assign = stmt.as<ir::Assign>();
      if (assign != nullptr && is_straight && declared_here.contains(assign->variable) &&
          assignments_[assign->variable] == 1) {
        steady_.insert(assign->variable);
        if (is_worth_copying(*assign)) values_[assign->variable] = assign->value;
      }
    }
  }

 private:
  void enter(ir::Loop& loop) {
    if (loop.declares_counter) steady_.insert(loop.counter);
    for (ir::Reduction& reduction : loop.reductions) {
      if (values_.contains(reduction.variable)) reduction.variable = values_[reduction.variable]->variable;
    }
  }

  bool is_worth_copying(const ir::Assign& assign) const {
    const Expr& value = assign.value;
    bool is_steady = true;
    size_t nodes = 0;
    ir::walk(value, [&](const Expr& part) {
      ++nodes;
      const bool changes =
          part.is(Op::Variable) && assignments_.contains(part->variable) && !steady_.contains(part->variable);
      is_steady = is_steady && !changes && !part.is(Op::Load);
    });
    if (!is_steady || nodes > kMostCopiedNodes) return false;
    if (reduced_.contains(assign.variable)) return value.is(Op::Variable) && value->type == ir::Type::Pointer;
    return value.is(Op::Variable) || value.is(Op::Constant) || value.is(Op::Address) ||
           analysis::is_evaluable(value, known_);
  }

  ir::VariableSet known_;
  std::map<VariableId, int> assignments_;
  std::set<int> repeated_labels_;
  ir::VariableSet reduced_;
  ir::VariableSet steady_;
  ir::Substitution values_;
};

}  // namespace

void copy_assigned_parameters(Draft& draft) {
  ir::Procedure& code = draft.region.code;
  const ir::VariableSet assigned = ir::variable_use(code.body).assigned;
  std::map<VariableId, VariableId> names;
  ir::Block body;
  for (const ir::Parameter& parameter : draft.region.parameters) {
    if (parameter.passing == ir::Passing::SharedScalar || !assigned.contains(parameter.variable)) continue;
    const VariableId copy = names[parameter.variable] = add_twin(code, parameter.variable);
    body.push_back({ir::Declare{copy}});
    body.push_back({ir::Assign{copy, code.read(parameter.variable)}});
  }
  ir::rename(code.body, names);
  for (ir::Reduction& reduction : draft.region.reductions) {
    if (names.contains(reduction.variable)) reduction.variable = names[reduction.variable];
  }
  append(body, std::move(code.body));
  code.body = std::move(body);
}

void propagate_copies(Draft& draft) { Propagator(draft).visit(draft.region.code.body); }

}  // namespace acctune::codegen
