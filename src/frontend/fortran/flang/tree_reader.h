// Turns Flang's procedures and statements into those of the tree.
// It is all in this header because one more source file with Flang's headers adds half a minute to the build.
#pragma once

#include <flang/Evaluate/fold.h>
#include <flang/Parser/parse-tree-visitor.h>
#include <flang/Semantics/semantics.h>

#include "frontend/fortran/flang/converter.h"

namespace acctune::frontend::fortran {

template <class T>
using ThingOf = decltype(T::thing);
template <class T>
using ValueOf = decltype(std::declval<const T&>().value());
template <class T>
using StatementOf = decltype(T::statement);

/// Takes off the parse tree's wrappers.
template <class Node>
const auto& bare(const Node& node) {
  if constexpr (kHas<ThingOf, Node>) {
    return bare(node.thing);
  } else if constexpr (kHas<ValueOf, Node>) {
    return bare(node.value());
  } else {
    return node;
  }
}

inline std::string name_of(const std::optional<parser::Name>& name) { return name ? name->ToString() : std::string(); }

inline Expr one() { return {.op = Op::Constant, .type = {Category::Integer, 4}, .integer = 1}; }

inline Expr triplet(Expr lower, Expr upper) {
  return {.op = Op::Triplet, .operands = {std::move(lower), std::move(upper), one()}};
}

template <class Node, class... Kinds>
constexpr bool kIsAmong = (std::is_same_v<Node, Kinds> || ...);

inline const semantics::SomeExpr* typed(const parser::TypedExpr& wrapper) {
  return wrapper.get() != nullptr && wrapper->v ? &*wrapper->v : nullptr;
}

/// Fills Stmt::reads and Stmt::defines. parser::Walk gives its methods their names.
struct OperandFinder {
  Converter& converter;
  Stmt& stmt;

  // NOLINTBEGIN(readability-identifier-naming)
  template <class Node>
  bool Pre(const Node& node) {
    if constexpr (kIsAmong<Node, parser::Expr, parser::Variable>)
      (std::is_same_v<Node, parser::Expr> ? stmt.reads : stmt.defines).push_back(converter.expr(typed(node.typedExpr)));
    return !kIsAmong<Node, parser::Expr, parser::Variable>;
  }
  template <class Node>
  void Post(const Node& /*node*/) {}
  // NOLINTEND(readability-identifier-naming)
};

/// Finds declarations such as x(n, 1). Flang's symbols do not tell that from a named constant whose value is 1.
struct LastExtentFinder {
  Converter& converter;

  void note(const parser::Name& name, const parser::ArraySpec* shape) const {
    const auto* extents = shape != nullptr ? std::get_if<std::list<parser::ExplicitShapeSpec>>(&shape->u) : nullptr;
    if (extents == nullptr || name.symbol == nullptr) return;
    const auto& [lower, upper] = extents->back().t;
    if (!lower && bare(upper.v).source == "1") converter.note_last_extent_one(*name.symbol);
  }

  // NOLINTBEGIN(readability-identifier-naming)
  template <class Node>
  bool Pre(const Node& /*node*/) {
    return true;
  }
  template <class Node>
  void Post(const Node& /*node*/) const {}
  void Post(const parser::DimensionStmt::Declaration& node) const { note(std::get<0>(node.t), &std::get<1>(node.t)); }
  void Post(const parser::TypeDeclarationStmt& node) const {
    const parser::ArraySpec* common = nullptr;
    for (const parser::AttrSpec& attribute : std::get<1>(node.t))
      if (const auto* shape = std::get_if<parser::ArraySpec>(&attribute.u)) common = shape;
    for (const parser::EntityDecl& entity : std::get<2>(node.t)) {
      const std::optional<parser::ArraySpec>& own = std::get<1>(entity.t);
      note(std::get<0>(entity.t), own ? &*own : common);
    }
  }
  // NOLINTEND(readability-identifier-naming)
};

class TreeReader {
 public:
  TreeReader(semantics::SemanticsContext& context, Converter& converter) : context_(context), converter_(converter) {}

  template <class Node>
  void read_units(const std::list<Node>& units) {
    for (const Node& unit : units) std::visit([&](const auto& held) { read_unit(bare(held)); }, unit.u);
  }

 private:
  using Kind = Stmt::Kind;

  template <class Node>
  void read_unit(const Node& node) {
    if constexpr (kIsAmong<Node, parser::Module, parser::Submodule>) {
      if (const auto& part = std::get<2>(node.t)) read_units(std::get<1>(part->t));
    } else if constexpr (kIsAmong<Node, parser::MainProgram, parser::FunctionSubprogram, parser::SubroutineSubprogram,
                                  parser::SeparateModuleSubprogram>) {
      const auto& [start, specification, execution, internal, end] = node.t;
      Unit unit{.scope = converter_.scope(context_.FindScope(end.source)), .end_line = line(end)};
      if constexpr (!std::is_same_v<Node, parser::MainProgram>) unit.line = line(start);
      unit.body_end = internal ? line(std::get<0>(internal->t)) : unit.end_line;
      LastExtentFinder finder{converter_};
      Walk(specification, finder);
      unit.body = block(execution.v);
      converter_.tree.units.push_back(std::move(unit));
      if (internal) read_units(std::get<1>(internal->t));
    }
  }

  template <class Statement>
  int line(const Statement& statement) const {
    return statement.source.empty() ? 0 : converter_.line_of(statement.source.begin());
  }

  template <class Node>
  Expr expr(const Node& node) {
    return converter_.expr(typed(bare(node).typedExpr));
  }
  template <class Node>
  Expr expr(const std::optional<Node>& node, Expr otherwise = {}) {
    return node ? expr(*node) : std::move(otherwise);
  }

  template <class Node>
  Block block(const std::list<Node>& nodes) {
    Block made;
    for (const Node& node : nodes) read(node, made.emplace_back());
    return made;
  }

  template <class Node>
  Branch branch(const Node& statement, std::vector<Expr> tests, Block body) {
    return {line(statement), std::move(tests), std::move(body)};
  }

  template <class Statement>
  void place(const Statement& statement, Stmt& made) {
    made.line = line(statement);
    context_.set_location(statement.source);
    made.scope = converter_.scope(context_.FindScope(statement.source));
  }

  /// For a construct whose first statement begins with its name.
  template <class Tuple>
  void open(Kind kind, const Tuple& parts, Stmt& made) {
    const auto& first = std::get<0>(parts);
    place(first, made);
    made.kind = kind;
    made.end_line = line(std::get<std::tuple_size_v<Tuple> - 1>(parts));
    if constexpr (std::is_same_v<decltype(first.statement), parser::BlockStmt>) {
      made.name = name_of(first.statement.v);
    } else {
      made.name = name_of(std::get<0>(first.statement.t));
    }
  }

  /// Statements, wrappers and choices. What no overload takes stays Kind::Other.
  template <class Node>
  void read(const Node& node, Stmt& made) {
    if constexpr (kHas<StatementOf, Node>) {
      place(node, made);
      read(node.statement, made);
    } else if constexpr (kHas<ValueOf, Node>) {
      read(node.value(), made);
      using namespace parser;
      if constexpr (kIsAmong<std::decay_t<ValueOf<Node>>, ReadStmt, WriteStmt, PrintStmt, OpenStmt, CloseStmt,
                             InquireStmt, FlushStmt, RewindStmt, BackspaceStmt, EndfileStmt, AllocateStmt,
                             DeallocateStmt, StopStmt>) {
        OperandFinder finder{converter_, made};
        Walk(node.value(), finder);
      }
    } else if constexpr (kIsAmong<Node, parser::ExecutionPartConstruct, parser::ExecutableConstruct, parser::ActionStmt,
                                  parser::WhereBodyConstruct, parser::ForallBodyConstruct,
                                  parser::ForallAssignmentStmt>) {
      std::visit([&](const auto& held) { read(held, made); }, node.u);
    } else if constexpr (kIsAmong<Node, parser::SelectTypeConstruct, parser::SelectRankConstruct>) {
      open(Kind::Other, node.t, made);
      for (const auto& each : std::get<1>(node.t))
        made.branches.push_back(branch(std::get<0>(each.t), {}, block(std::get<1>(each.t))));
    } else if constexpr (kIsAmong<Node, parser::ContinueStmt, parser::FormatStmt, parser::DataStmt,
                                  parser::CompilerDirective>) {
      made.kind = Kind::Continue;
    }
  }

  template <class Statement>
  const evaluate::Assignment* read_assignment(Kind kind, const Statement& statement, Stmt& made) {
    const auto* wrapper = statement.typedAssignment.get();
    if (wrapper == nullptr || !wrapper->v) return nullptr;
    const evaluate::Assignment& assignment = *wrapper->v;
    if (const auto* defined = std::get_if<evaluate::ProcedureRef>(&assignment.u)) {
      made.kind = Kind::Call;
      made.exprs = {converter_.call(*defined)};
      return nullptr;
    }
    made.kind = kind;
    made.exprs = {converter_.expr(&assignment.lhs), converter_.expr(&assignment.rhs)};
    return &assignment;
  }
  void read(const parser::AssignmentStmt& node, Stmt& made) { read_assignment(Kind::Assign, node, made); }
  void read(const parser::PointerAssignmentStmt& node, Stmt& made) {
    const evaluate::Assignment* assignment = read_assignment(Kind::PointerAssign, node, made);
    if (assignment == nullptr) return;
    if (const auto* lowers = std::get_if<evaluate::Assignment::BoundsSpec>(&assignment->u)) {
      for (const auto& lower : *lowers) made.exprs.push_back(triplet(converter_.integer(lower), {}));
    } else if (const auto* ranges = std::get_if<evaluate::Assignment::BoundsRemapping>(&assignment->u)) {
      for (const auto& [lower, upper] : *ranges)
        made.exprs.push_back(triplet(converter_.integer(lower), converter_.integer(upper)));
    }
  }
  void read(const parser::NullifyStmt& node, Stmt& made) {
    made.kind = Kind::Nullify;
    for (const parser::PointerObject& pointer : node.v) made.exprs.push_back(expr(pointer));
  }
  void read(const parser::CallStmt& node, Stmt& made) {
    if (node.typedCall.get() == nullptr) return;
    made.kind = Kind::Call;
    made.exprs = {converter_.call(*node.typedCall)};
  }
  /// Its name has a symbol even where the rest of the statement is wrong.
  Expr allocated(const parser::AllocateObject& object) {
    const auto* name = std::get_if<parser::Name>(&object.u);
    return name != nullptr ? converter_.name(name->symbol) : expr(object);
  }
  void read(const parser::AllocateStmt& node, Stmt& made) {
    made.kind = Kind::Allocate;
    for (const parser::Allocation& each : std::get<1>(node.t)) made.exprs.push_back(allocated(std::get<0>(each.t)));
  }
  void read(const parser::DeallocateStmt& node, Stmt& made) {
    made.kind = Kind::Deallocate;
    for (const parser::AllocateObject& each : std::get<0>(node.t)) made.exprs.push_back(allocated(each));
  }

  static void read(const parser::CycleStmt& node, Stmt& made) {
    made.kind = Kind::Cycle;
    made.name = name_of(node.v);
  }
  static void read(const parser::ExitStmt& node, Stmt& made) {
    made.kind = Kind::Exit;
    made.name = name_of(node.v);
  }
  static void read(const parser::GotoStmt& node, Stmt& made) {
    made.kind = Kind::Goto;
    made.labels = {static_cast<int>(node.v)};
  }
  void read(const parser::ComputedGotoStmt& node, Stmt& made) {
    made.kind = Kind::ComputedGoto;
    made.labels.assign(std::get<0>(node.t).begin(), std::get<0>(node.t).end());
    made.exprs = {expr(std::get<1>(node.t))};
  }
  void read(const parser::ArithmeticIfStmt& node, Stmt& made) {
    const auto& [value, negative, zero, positive] = node.t;
    made.kind = Kind::ArithmeticIf;
    made.labels = {static_cast<int>(negative), static_cast<int>(zero), static_cast<int>(positive)};
    made.exprs = {expr(value)};
  }
  void read(const parser::ReturnStmt& node, Stmt& made) {
    made.kind = Kind::Return;
    if (node.v) made.exprs = {expr(*node.v)};
  }
  static void read(const parser::StopStmt& /*node*/, Stmt& made) { made.kind = Kind::Stop; }

  void read_output(const parser::Format& format, const std::list<parser::OutputItem>& items, Stmt& made) {
    if (!std::holds_alternative<parser::Star>(format.u)) return;
    for (const parser::OutputItem& item : items) {
      const auto* value = std::get_if<parser::Expr>(&item.u);
      if (value == nullptr) return;
      made.exprs.push_back(expr(*value));
    }
    made.kind = Kind::Print;
  }
  void read(const parser::PrintStmt& node, Stmt& made) { read_output(std::get<0>(node.t), std::get<1>(node.t), made); }
  static bool is_standard_output(const parser::IoUnit& unit) {
    constexpr int kOutputUnit = 6;
    const auto* number = std::get_if<Fortran::common::Indirection<parser::Expr>>(&unit.u);
    const semantics::SomeExpr* value = number != nullptr ? typed(number->value().typedExpr) : nullptr;
    return value != nullptr ? evaluate::ToInt64(*value) == kOutputUnit : std::holds_alternative<parser::Star>(unit.u);
  }
  void read(const parser::WriteStmt& node, Stmt& made) {
    const parser::IoUnit* unit = node.iounit ? &*node.iounit : nullptr;
    const parser::Format* format = node.format ? &*node.format : nullptr;
    for (const parser::IoControlSpec& control : node.controls) {
      if (const auto* given_unit = std::get_if<parser::IoUnit>(&control.u)) {
        unit = given_unit;
      } else if (const auto* given_format = std::get_if<parser::Format>(&control.u)) {
        format = given_format;
      } else {
        return;
      }
    }
    if (unit != nullptr && format != nullptr && is_standard_output(*unit)) read_output(*format, node.items, made);
  }

  /// A statement that holds another on its own line.
  template <class Node>
  Block guarded(const Node& node, const Stmt& guard) {
    Block body = {{.line = guard.line, .scope = guard.scope}};
    read(node, body[0]);
    return body;
  }
  void read(const parser::IfStmt& node, Stmt& made) {
    made.kind = Kind::If;
    made.branches = {{made.line, {expr(std::get<0>(node.t))}, guarded(std::get<1>(node.t).statement, made)}};
  }
  template <typename Construct>
  void read_branches(Kind kind, const Construct& node, Stmt& made) {
    const auto& [first, body, others, otherwise, end] = node.t;
    open(kind, node.t, made);
    made.branches = {branch(first, {expr(std::get<1>(first.statement.t))}, block(body))};
    for (const auto& other : others) {
      const auto& [test, statements] = other.t;
      made.branches.push_back(branch(test, {expr(std::get<0>(test.statement.t))}, block(statements)));
    }
    if (otherwise) made.branches.push_back(branch(std::get<0>(otherwise->t), {}, block(std::get<1>(otherwise->t))));
  }
  void read(const parser::IfConstruct& node, Stmt& made) { read_branches(Kind::If, node, made); }
  std::vector<Expr> case_values(const parser::CaseSelector& selector) {
    std::vector<Expr> values;
    const auto* listed = std::get_if<std::list<parser::CaseValueRange>>(&selector.u);
    if (listed == nullptr) return values;
    for (const parser::CaseValueRange& each : *listed) {
      const auto* range = std::get_if<parser::CaseValueRange::Range>(&each.u);
      values.push_back(range != nullptr ? triplet(expr(std::get<0>(range->t)), expr(std::get<1>(range->t)))
                                        : expr(std::get<parser::CaseValue>(each.u)));
    }
    return values;
  }
  void read(const parser::CaseConstruct& node, Stmt& made) {
    open(Kind::Select, node.t, made);
    made.exprs = {expr(std::get<1>(std::get<0>(node.t).statement.t))};
    for (const auto& each : std::get<1>(node.t)) {
      const auto& [test, statements] = each.t;
      made.branches.push_back(branch(test, case_values(std::get<0>(test.statement.t)), block(statements)));
    }
  }
  void read(const parser::WhereStmt& node, Stmt& made) {
    made.kind = Kind::Where;
    made.branches = {{made.line, {expr(std::get<0>(node.t))}, guarded(std::get<1>(node.t), made)}};
  }
  void read(const parser::WhereConstruct& node, Stmt& made) { read_branches(Kind::Where, node, made); }

  void read_header(const parser::ConcurrentHeader& header, Stmt& made) {
    made.exprs = {expr(std::get<2>(header.t))};
    for (const parser::ConcurrentControl& control : std::get<1>(header.t)) {
      const auto& [index, first, last, step] = control.t;
      made.exprs.insert(made.exprs.end(), {converter_.name(index.symbol), expr(first), expr(last), expr(step, one())});
    }
  }
  void add_locality(const std::list<parser::Name>& names, const std::string& kind, Stmt& made) {
    for (const parser::Name& name : names) {
      if (name.symbol != nullptr)
        made.locality.push_back({converter_.symbol(*name.symbol), converter_.symbol(name.symbol->GetUltimate()), kind});
    }
  }
  void read_locality(const parser::LocalitySpec& spec, Stmt& made) {
    constexpr std::array kOperators{"+", "*", "max", "min", "iand", "ior", "ieor", ".and.", ".or.", ".eqv.", ".neqv."};
    if (const auto* local = std::get_if<parser::LocalitySpec::Local>(&spec.u)) add_locality(local->v, "local", made);
    if (const auto* local = std::get_if<parser::LocalitySpec::LocalInit>(&spec.u))
      add_locality(local->v, "local_init", made);
    if (const auto* reduce = std::get_if<parser::LocalitySpec::Reduce>(&spec.u))
      add_locality(std::get<1>(reduce->t), kOperators.at(static_cast<size_t>(std::get<0>(reduce->t).v)), made);
  }
  void read(const parser::DoConstruct& node, Stmt& made) {
    open(Kind::While, node.t, made);
    made.body = block(std::get<1>(node.t));
    const std::optional<parser::LoopControl>& control = node.GetLoopControl();
    if (!control) return;
    if (const auto* bounds = std::get_if<parser::LoopControl::Bounds>(&control->u)) {
      made.kind = Kind::Do;
      made.exprs = {converter_.name(bounds->name.thing.symbol), expr(bounds->lower), expr(bounds->upper),
                    expr(bounds->step, one())};
    } else if (const auto* concurrent = std::get_if<parser::LoopControl::Concurrent>(&control->u)) {
      made.kind = Kind::Concurrent;
      read_header(std::get<0>(concurrent->t), made);
      for (const parser::LocalitySpec& spec : std::get<1>(concurrent->t)) read_locality(spec, made);
    } else {
      made.exprs = {expr(std::get<parser::ScalarLogicalExpr>(control->u))};
    }
  }
  void read(const parser::ForallStmt& node, Stmt& made) {
    made.kind = Kind::Forall;
    read_header(std::get<0>(node.t).value(), made);
    made.body = guarded(std::get<1>(node.t).statement, made);
  }
  void read(const parser::ForallConstruct& node, Stmt& made) {
    open(Kind::Forall, node.t, made);
    read_header(std::get<1>(std::get<0>(node.t).statement.t).value(), made);
    made.body = block(std::get<1>(node.t));
  }

  void read(const parser::BlockConstruct& node, Stmt& made) {
    open(Kind::Block, node.t, made);
    made.scope = converter_.scope(context_.FindScope(std::get<3>(node.t).source));
    made.body = block(std::get<2>(node.t));
  }
  void read(const parser::AssociateConstruct& node, Stmt& made) {
    open(Kind::Associate, node.t, made);
    for (const parser::Association& each : std::get<1>(std::get<0>(node.t).statement.t))
      made.exprs.push_back(converter_.name(std::get<0>(each.t).symbol));
    made.body = block(std::get<1>(node.t));
  }
  void read(const parser::CriticalConstruct& node, Stmt& made) {
    open(Kind::Other, node.t, made);
    made.body = block(std::get<1>(node.t));
  }

  semantics::SemanticsContext& context_;
  Converter& converter_;
};

}  // namespace acctune::frontend::fortran
