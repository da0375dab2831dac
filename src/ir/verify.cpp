#include "ir/verify.h"

#include <fmt/core.h>

#include "ir/walk.h"
#include "support/error.h"

namespace acctune::ir {
namespace {

class Verifier {
 public:
  Verifier(const Procedure& code, const std::vector<VariableId>& parameters, std::optional<Type> result)
      : code_(code), result_(result) {
    for (const VariableId id : parameters) declare(id);
    walk(code.body, [&](const Stmt& stmt) {
      if (const auto* label = stmt.as<Label>()) require(labels_.insert(label->id).second, "a label is defined twice");
    });
  }

  void check(const Block& block, bool in_loop) {
    const VariableSet outside = visible_;
    for (const Stmt& stmt : block) check(stmt, in_loop);
    visible_ = outside;
  }

  void check(const std::vector<Reduction>& reductions) {
    for (const Reduction& reduction : reductions) {
      require((type_of(reduction.variable) == Type::Pointer) != reduction.is_scalar(),
              "a reduction has the wrong form");
      require(reduction.is_scalar() || (is(reduction.first_byte, Type::Int64) && is(reduction.count, Type::Int64)),
              "a reduction's section is not Int64");
    }
  }

 private:
  static bool is(const Expr& expr, Type type) { return expr && expr->type == type; }

  void require(bool holds, std::string_view problem) const {
    if (!holds) throw InternalError(fmt::format("{}: malformed IR: {}", to_string(position_), problem));
  }

  void declare(VariableId id) {
    require(static_cast<size_t>(id) < code_.variables.size(), "an unknown variable is declared");
    require(declared_.insert(id).second, fmt::format("'{}' is declared twice", code_[id].name));
    visible_.insert(id);
  }

  Type type_of(VariableId id) const {
    require(static_cast<size_t>(id) < code_.variables.size(), "an unknown variable is used");
    if (!visible_.contains(id)) require(false, fmt::format("'{}' is used out of scope", code_[id].name));
    return code_[id].type;
  }

  void check(const Stmt& stmt, bool in_loop) {
    if (stmt.position.line > 0) position_ = stmt.position;
    for_each_expr(stmt, [&](const Expr& root) {
      walk(root, [&](const Expr& expr) {
        if (expr.is(Op::Variable)) require(type_of(expr->variable) == expr->type, "a variable is read as another type");
      });
    });
    if (const auto id = declared_by(stmt)) declare(*id);
    if (const auto id = assigned_by(stmt)) {
      type_of(*id);
      require(!fixed_.contains(*id), fmt::format("'{}' is assigned, but is a counter or has storage", code_[*id].name));
    }
    std::visit([&](const auto& node) { check_node(node, in_loop); }, stmt.node);
  }

  template <class Kind>
  void check_node(const Kind& /*node*/, bool /*in_loop*/) {}
  void check_node(const Declare& node, bool /*in_loop*/) {
    if (!node.bytes) return;
    require(is(node.bytes, Type::Int64) && type_of(node.variable) == Type::Pointer, "storage has the wrong types");
    fixed_.insert(node.variable);
  }
  void check_node(const Assign& node, bool /*in_loop*/) {
    require(is(node.value, type_of(node.variable)), "an assignment changes type");
  }
  void check_node(const Store& node, bool /*in_loop*/) {
    require(is(node.address, Type::Pointer) && node.value, "a bad store");
  }
  void check_node(const Copy& node, bool /*in_loop*/) {
    require(is(node.destination, Type::Pointer) && is(node.bytes, Type::Int64), "a bad copy");
  }
  void check_node(const Atomic& node, bool /*in_loop*/) {
    require(is(node.address, Type::Pointer) && (!node.updated || is(node.updated, type_of(node.old))), "a bad atomic");
  }
  void check_node(const If& node, bool in_loop) {
    require(is(node.condition, Type::Bool), "a condition is not Bool");
    check(node.then_block, in_loop);
    check(node.else_block, in_loop);
  }
  void check_node(const While& node, bool /*in_loop*/) {
    require(is(node.condition, Type::Bool), "a condition is not Bool");
    check(node.body, true);
    check(node.step, true);
  }
  void check_node(const Loop& node, bool /*in_loop*/) {
    const Type type = type_of(node.counter);
    require(is_integer(type) && is(node.start, type) && node.limit && is_integer(node.limit->type) && node.step &&
                is_signed(node.step->type) && node.comparison >= Op::Less && node.comparison <= Op::GreaterEqual,
            "a loop has bad bounds");
    check(node.reductions);
    fixed_.insert(node.counter);
    check(node.body, true);
    fixed_.erase(node.counter);
    if (node.declares_counter) visible_.erase(node.counter);
  }
  void check_node(const Break& /*node*/, bool in_loop) { require(in_loop, "break outside a loop"); }
  void check_node(const Continue& /*node*/, bool in_loop) { require(in_loop, "continue outside a loop"); }
  void check_node(const Goto& node, bool /*in_loop*/) { require(labels_.contains(node.label), "goto has no label"); }
  void check_node(const Return& node, bool /*in_loop*/) {
    require(result_ && (!node.value || is(node.value, *result_)), "a return does not fit its function");
  }

  const Procedure& code_;
  std::optional<Type> result_;
  VariableSet declared_;
  VariableSet visible_;
  VariableSet fixed_;
  std::set<int> labels_;
  Position position_;
};

}  // namespace

void verify(const Region& region) {
  std::vector<VariableId> parameters;
  parameters.reserve(region.parameters.size());
  for (const Parameter& parameter : region.parameters) parameters.push_back(parameter.variable);
  Verifier verifier(region.code, parameters, std::nullopt);
  verifier.check(region.reductions);
  verifier.check(region.code.body, false);
}

void verify(const Module& module) {
  for (const Region& region : module.regions) verify(region);
  for (const Function& function : module.functions) {
    Verifier(function.code, function.parameters, function.result).check(function.code.body, false);
  }
}

}  // namespace acctune::ir
