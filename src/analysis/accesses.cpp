// Walks the code once in order, keeping each variable's symbolic value and forgetting it where paths join.
#include "analysis/accesses.h"

#include <algorithm>
#include <utility>

#include "analysis/evaluate.h"
#include "analysis/symbolic.h"
#include "ir/build.h"
#include "support/overloaded.h"

namespace acctune::analysis {

using ir::Expr;
using ir::Op;
using ir::Type;
using ir::VariableId;

namespace {

constexpr int kLoad = -2;

class Mapper {
 public:
  Mapper(const ir::Region& region, const ir::VariableSet& known) : code_(region.code) {
    survey();
    for (const ir::Parameter& parameter : region.parameters) {
      const Expr value = code_.read(parameter.variable);
      Symbolic& initial = values_[parameter.variable];
      if (known.contains(parameter.variable)) {
        initial = {.number = algebra_.at_launch(value), .launch_value = value};
      } else if (value->type == Type::Pointer && parameter.passing >= ir::Passing::Array) {
        initial.root = {Root::Kind::Parameter, parameter.variable};
      } else {
        initial.number = algebra_.arbitrary(kNoLoop);
      }
    }
  }

  AccessMap run() && {
    visit(code_.body);
    return std::move(map_);
  }

 private:
  void survey() {
    ir::VariableSet unassigned;
    ir::walk(code_.body, [&](const ir::Stmt& stmt) {
      if (const auto id = ir::declared_by(stmt)) unassigned.insert(*id);
      if (const auto id = ir::assigned_by(stmt); id && unassigned.erase(*id) == 0) reassigned_.insert(*id);
      if (const auto* store = stmt.as<ir::Store>()) note_stored(store->value->type);
      if (const auto* atomic = stmt.as<ir::Atomic>()) note_stored(code_[atomic->old].type);
      has_labels_ = has_labels_ || stmt.is<ir::Label>();
      stores_anything_ = stores_anything_ || stmt.is<ir::Copy>() || stmt.is<ir::Call>();
    });
  }

  static std::pair<int, int> storage_class(Type type) {
    return {ir::is_floating(type) ? 2 : static_cast<int>(type == Type::Pointer), ir::size_of(ir::part_type(type))};
  }

  void note_stored(Type type) {
    stored_.insert(storage_class(type));
    stores_anything_ = stores_anything_ || ir::size_of(type) == 1;
  }

  Symbolic value_of(const Expr& expr) {
    switch (expr->op) {
      case Op::Variable: {
        const auto found = values_.find(expr->variable);
        return found != values_.end() ? found->second : arbitrary();
      }
      case Op::Address: return address_of(expr);
      case Op::Load: return load(expr);
      case Op::And:
      case Op::Or:
      case Op::Select: return conditional(expr);
      default: break;
    }
    std::vector<Symbolic> operands;
    for (const Expr& operand : expr->operands) operands.push_back(value_of(operand));
    return combine(expr, operands);
  }

  Symbolic combine(const Expr& expr, const std::vector<Symbolic>& operands) {
    const auto is_whole = [](const Expr& e) { return ir::is_integer(e->type) || e->type == Type::Bool; };
    if (is_whole(expr) && expr->op <= Op::Select && std::ranges::all_of(expr->operands, is_whole)) {
      return algebra_.compute(expr, operands);
    }
    return ir::is_floating(expr->type) ? Symbolic{} : arbitrary();
  }

  Symbolic arbitrary() { return {.number = algebra_.arbitrary(loop_)}; }

  Symbolic conditional(const Expr& expr) {
    std::vector<Symbolic> operands{value_of(expr[0])};
    const Guarding outside = guarding_;
    guarding_ = std::max(guarding_, guarding_of(expr[0]));
    const GuardPointer around = guard_;
    for (size_t k = 1; k < expr->operands.size(); ++k) {
      guard_ = both(around, guard_of(expr[0], k == 1 && !expr.is(Op::Or)));
      operands.push_back(value_of(expr[k]));
    }
    guard_ = around;
    guarding_ = outside;
    return combine(expr, operands);
  }

  /// A condition on loaded values alone says nothing of which subscripts are in range.
  Guarding guarding_of(const Expr& condition) const {
    if (condition.is(Op::Load)) return Guarding::ByData;
    if (condition.is(Op::Variable)) return ir::is_floating(condition->type) ? Guarding::ByData : Guarding::ByIndex;
    Guarding most = Guarding::ByData;
    for (const Expr& operand : condition->operands) most = std::max(most, guarding_of(operand));
    return most;
  }

  /// That the condition has the given outcome.
  GuardPointer guard_of(const Expr& condition, bool holds) {
    if (guarding_of(condition) == Guarding::ByData) return nullptr;
    if (has_labels_) return unknown_guard();  // A goto might pass by the test.
    if (condition.is(Op::Not)) return guard_of(condition[0], !holds);
    if (condition.is(Op::And) || condition.is(Op::Or)) {
      GuardPointer first = guard_of(condition[0], holds);
      return (condition.is(Op::And) == holds ? both : either)(std::move(first), guard_of(condition[1], holds));
    }
    const Op op = condition->op;
    if (op < Op::Equal || op > Op::GreaterEqual || !ir::is_integer(condition[0]->type) ||
        ir::contains(condition, Op::Load))
      return unknown_guard();
    const Polynomial left = value_of(condition[0]).number;
    const Polynomial right = value_of(condition[1]).number;
    const bool is_unsigned = ir::is_unsigned(condition[0]->type);
    const auto is_ordered = [&](bool rises, bool is_strict) {
      return at_most(rises ? left : right, rises ? right : left, is_strict, is_unsigned);
    };
    if (op != Op::Equal && op != Op::NotEqual)
      return is_ordered((op == Op::Less || op == Op::LessEqual) == holds,
                        (op == Op::Less || op == Op::Greater) == holds);
    return (op == Op::Equal) == holds ? both(is_ordered(true, false), is_ordered(false, false))
                                      : either(is_ordered(true, true), is_ordered(false, true));
  }

  Symbolic address_of(const Expr& address, std::vector<Index>* nested = nullptr) {
    Symbolic result = value_of(address[0]);
    std::vector<Index> indices;
    bool nests = nested != nullptr && result.number.is_zero();
    result.number += Polynomial(address->integer);
    for (const ir::Subscript& subscript : ir::subscripts_of(address)) {
      const auto extent = subscript.extent ? std::optional(value_of(subscript.extent).number) : std::nullopt;
      const Polynomial index = value_of(subscript.index).number;
      const Polynomial stride = value_of(subscript.stride).number;
      result.number += algebra_.subscript(index, stride, extent);
      nests =
          nests && (indices.empty() || (extent && indices.back().stride == algebra_.subscript(*extent, stride, {})));
      if (nests) indices.push_back({index, stride});
    }
    if (nests && indices.size() > 1) *nested = std::move(indices);
    return result;
  }

  Symbolic load(const Expr& expr) {
    const Symbolic from = touch(expr[0], expr->type, false, expr->position);
    if (ir::is_floating(expr->type)) return {};
    const Root::Kind kind = from.root.kind;
    if (expr->type == Type::Pointer && kind == Root::Kind::Parameter) {
      return {.root = {Root::Kind::Row, from.root.variable}, .row = from.number};
    }
    const bool is_shared = kind != Root::Kind::Local && kind != Root::Kind::Unknown;
    Symbolic result;
    if (expr->type == Type::Pointer && is_shared) result.root.kind = Root::Kind::Loaded;
    if (!is_shared || stores_anything_ || stored_.contains(storage_class(expr->type))) {
      result.number = algebra_.arbitrary(loop_);
      // It may change anywhere, but its address still tells which loops it follows.
      map_.atoms.back().depends = algebra_.derived_from({from.number, from.row}).depends;
      return result;
    }
    const Polynomial object(static_cast<std::int64_t>(from.root.variable) << 16 | static_cast<int>(kind) << 8 |
                            static_cast<int>(expr->type));
    result.number = algebra_.function_of(kLoad, {object, from.number, from.row});
    return result;
  }

  Symbolic touch(const Expr& address, Type type, bool writes, const Position& position = {}) {
    std::vector<Index> indices;
    Symbolic where = address.is(Op::Address) ? address_of(address, &indices) : value_of(address);
    map_.accesses.push_back({.root = where.root,
                             .offset = where.number,
                             .row = where.row,
                             .size = Polynomial(ir::size_of(type)),
                             .indices = std::move(indices),
                             .type = type,
                             .writes = writes,
                             .guarding = guarding_,
                             .zeros = zeros_,
                             .loop = loop_,
                             .guard = guard_,
                             .address = address,
                             .position = position.line > 0 ? position : position_});
    return where;
  }

  /// A pointer that the statement only advances stays in its object.
  void forget_assignments(const ir::Stmt& stmt) {
    std::map<VariableId, bool> only_advanced;
    ir::walk(stmt, [&](const ir::Stmt& inner) {
      const auto id = ir::assigned_by(inner);
      if (!id || !values_.contains(*id)) return;
      const auto* assign = inner.as<ir::Assign>();
      only_advanced.try_emplace(*id, true).first->second &=
          assign != nullptr && assign->value.is(Op::Address) && assign->value[0] == code_.read(*id);
    });
    for (const auto& [id, advanced] : only_advanced) {
      if (ir::is_floating(code_[id].type)) continue;
      Symbolic& value = values_[id];
      value =
          advanced ? Symbolic{.number = algebra_.arbitrary(loop_), .root = value.root, .row = value.row} : arbitrary();
    }
  }

  /// `guard` is what else holds in it.
  void visit(const ir::Block& block, const GuardPointer& guard = nullptr) {
    const Guarding outside = guarding_;
    const GuardPointer around = std::exchange(guard_, both(guard_, guard));
    for (const ir::Stmt& stmt : block) {
      if (stmt.position.line > 0) position_ = stmt.position;
      visit(stmt);
      if (!ir::jumps_out(stmt)) continue;
      guarding_ = Guarding::ByIndex;
      guard_ = both(guard_, unknown_guard());
    }
    guarding_ = outside;
    guard_ = around;
  }

  void visit(const ir::Stmt& stmt) {
    const auto evaluate_operands = [&] { ir::for_each_expr(stmt, [&](const Expr& expr) { value_of(expr); }); };
    std::visit(Overloaded{
                   [&](const ir::Declare& s) {
                     evaluate_operands();
                     if (!s.bytes) return;
                     values_[s.variable] = {.root = {Root::Kind::Local, s.variable}};
                     map_.storage_scopes[s.variable] = loop_;
                   },
                   [&](const ir::Assign& s) { values_[s.variable] = value_of(s.value); },
                   [&](const ir::Goto& s) { jumped_from_.try_emplace(s.label, assigned_.size()); },
                   [&](const ir::Store& s) {
                     value_of(s.value);
                     touch(s.address, s.value->type, true);
                   },
                   [&](const ir::Copy& s) { copy(s); },
                   [&](const ir::Atomic& s) {
                     touch(s.address, code_[s.old].type, static_cast<bool>(s.updated));
                     map_.accesses.back().is_atomic = true;
                     values_[s.old] = arbitrary();
                     if (s.updated) value_of(s.updated);
                   },
                   [&](const ir::Call& s) { call(s); },
                   [&](const ir::If& s) { branch(s, stmt); },
                   [&](const ir::Loop& s) { loop(s, stmt); },
                   [&](const ir::While& s) { repeat(s, stmt); },
                   [&](const ir::Label& s) { arrive_at(s); },
                   [&](const auto&) { evaluate_operands(); },
               },
               stmt.node);
    if (const auto id = has_labels_ ? ir::assigned_by(stmt) : std::nullopt) assigned_.push_back(*id);
  }

  /// An assignment that a jump passes by leaves the value of an earlier turn.
  void arrive_at(const ir::Label& label) {
    ir::VariableSet unsure = reassigned_;
    if (const auto jump = jumped_from_.find(label.id); jump != jumped_from_.end())
      unsure.insert(assigned_.begin() + static_cast<std::ptrdiff_t>(jump->second), assigned_.end());
    for (const VariableId id : unsure) values_[id] = arbitrary();
  }

  void copy(const ir::Copy& copy) {
    const Polynomial size = value_of(copy.bytes).number;
    for (const Expr* address : {&copy.source, &copy.destination}) {
      if (!*address) continue;
      touch(*address, Type::Void, address == &copy.destination);
      map_.accesses.back().size = size;
    }
  }

  /// A recursive callee may write anywhere that it can reach.
  void call(const ir::Call& call) {
    for (const Expr& argument : call.arguments) {
      if (argument->type != Type::Pointer) {
        value_of(argument);
        continue;
      }
      touch(argument, Type::Void, true);
      Access access = map_.accesses.back();
      access.size = map_.accesses.back().size = algebra_.arbitrary(loop_);
      map_.accesses.back().offset = algebra_.arbitrary(loop_);
      access.root = {};
      map_.accesses.push_back(std::move(access));
    }
    if (call.result) values_[*call.result] = arbitrary();
  }

  void note_equalities(const Expr& condition) {
    if (condition.is(Op::And)) {
      note_equalities(condition[0]);
      note_equalities(condition[1]);
    } else if (condition.is(Op::Equal) && ir::is_integer(condition[0]->type) && !ir::contains(condition, Op::Load)) {
      const Polynomial left = value_of(condition[0]).number;
      zeros_.push_back(left - value_of(condition[1]).number);
    }
  }

  void branch(const ir::If& branch, const ir::Stmt& stmt) {
    value_of(branch.condition);
    const Guarding outside = std::exchange(guarding_, std::max(guarding_, guarding_of(branch.condition)));
    std::map<VariableId, Symbolic> before;
    for (const VariableId id : ir::variable_use(branch.then_block).assigned) {
      if (values_.contains(id)) before[id] = values_[id];
    }
    const size_t known_zeros = zeros_.size();
    // A goto into the block would pass by the test.
    if (!ir::any_stmt(stmt, [](const ir::Stmt& s) { return s.is<ir::Label>(); })) note_equalities(branch.condition);
    const GuardPointer otherwise = guard_of(branch.condition, false);
    visit(branch.then_block, guard_of(branch.condition, true));
    zeros_.resize(known_zeros);
    for (auto& [id, value] : before) values_[id] = std::move(value);
    visit(branch.else_block, otherwise);
    guarding_ = outside;
    forget_assignments(stmt);
  }

  void repeat(const ir::While& repeat, const ir::Stmt& stmt) {
    forget_assignments(stmt);
    value_of(repeat.condition);
    const Guarding outside = std::exchange(guarding_, Guarding::ByIndex);
    visit(repeat.body, unknown_guard());
    forget_assignments(stmt);
    visit(repeat.step, unknown_guard());
    guarding_ = outside;
    forget_assignments(stmt);
  }

  void loop(const ir::Loop& loop, const ir::Stmt& stmt) {
    const Symbolic start = value_of(loop.start);
    map_.loops.push_back({.parent = loop_, .counter = static_cast<AtomId>(map_.atoms.size())});
    const int parent = std::exchange(loop_, loop.id);
    const Polynomial counter = algebra_.add({.scope = loop.id, .depends = {loop.id}});
    forget_assignments(stmt);
    values_[loop.counter] = arbitrary();
    const Symbolic limit = value_of(loop.limit);
    const Symbolic step = value_of(loop.step);
    values_[loop.counter] = {.number = describe_counter(loop, counter, start, limit, step)};

    const Guarding outside = guarding_;
    const bool exits_early = ir::exits_early(loop);
    if (exits_early) guarding_ = Guarding::ByIndex;
    visit(loop.body, exits_early ? unknown_guard() : nullptr);
    guarding_ = outside;
    loop_ = parent;
    forget_assignments(stmt);
  }

  /// Bounds the loop's atom, and gives the counter's value in terms of it.
  Polynomial describe_counter(const ir::Loop& loop, const Polynomial& counter, const Symbolic& start,
                              const Symbolic& limit, const Symbolic& step) {
    const auto is_steady = [&](const Symbolic& value) {
      return algebra_.derived_from({value.number}).scope != loop.id;
    };
    if (!is_steady(step)) return algebra_.arbitrary(loop.id);
    const auto stride = step.number.as_constant();
    const bool is_unit = stride == 1 || stride == -1;
    const bool inclusive = loop.comparison == Op::LessEqual || loop.comparison == Op::GreaterEqual;

    std::optional<Polynomial> trips;
    if (is_unit && is_steady(limit)) {
      trips = (limit.number - start.number) * step.number + (inclusive ? 1 : 0);
    } else if (start.launch_value && limit.launch_value && step.launch_value) {
      const ir::Loop header{.start = start.launch_value,
                            .comparison = loop.comparison,
                            .limit = limit.launch_value,
                            .step = step.launch_value};
      trips = algebra_.at_launch(ir::trip_count(header));
    }
    map_.loops[loop.id].trips = trips;

    Atom& atom = map_.atoms[map_.loops[loop.id].counter];
    atom.is_exact = trips && algebra_.is_exact(*trips) && algebra_.is_exact(start.number);
    if (!is_unit) {
      atom.lower = Polynomial();
      if (trips) atom.upper = *trips + -1;
      return start.number + algebra_.subscript(counter, step.number, std::nullopt);
    }
    if (!algebra_.is_exact(start.number)) atom.depends.merge(algebra_.derived_from({start.number}).depends);
    (stride == 1 ? atom.lower : atom.upper) = start.number;
    if (trips) (stride == 1 ? atom.upper : atom.lower) = start.number + (*trips + -1) * step.number;
    return counter;
  }

  const ir::Procedure& code_;
  AccessMap map_;
  Algebra algebra_{map_};
  std::map<VariableId, Symbolic> values_;
  ir::VariableSet reassigned_;
  std::set<std::pair<int, int>> stored_;
  bool stores_anything_ = false;
  int loop_ = kNoLoop;
  bool has_labels_ = false;
  std::vector<VariableId> assigned_;   ///< So far, in order.
  std::map<int, size_t> jumped_from_;  ///< By label: how many of those came before the first jump to it.
  Guarding guarding_ = Guarding::None;
  GuardPointer guard_;
  std::vector<Polynomial> zeros_;
  Position position_;
};

}  // namespace

bool AccessMap::is_within(int inner, int outer) const {
  while (inner > outer) inner = loops[inner].parent;
  return inner == outer;
}

void number_loops(ir::Block& body) {
  int next = 0;
  ir::walk(body, [&](ir::Stmt& stmt) {
    if (auto* loop = stmt.as<ir::Loop>()) loop->id = next++;
  });
}

AccessMap map_accesses(const ir::Region& region, const ir::VariableSet& known) { return Mapper(region, known).run(); }

}  // namespace acctune::analysis
