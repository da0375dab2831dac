#include <clang/AST/StmtVisitor.h>
#include <llvm/Support/SaveAndRestore.h>

#include "directive/print.h"
#include "frontend/device/lowering.h"
#include "ir/walk.h"

namespace acctune::frontend {
namespace {

using directive::Kind;
using ir::Op;

/// Whether the statement holds a `break`, or with `Continue` a `continue`, that leaves it.
template <class Jump>
bool holds_jump(const Stmt* stmt) {
  if (stmt == nullptr || isa<ForStmt, CXXForRangeStmt, WhileStmt, DoStmt>(stmt)) return false;
  if (std::is_same_v<Jump, BreakStmt> && isa<SwitchStmt>(stmt)) return false;
  return isa<Jump>(stmt) || std::ranges::any_of(stmt->children(), holds_jump<Jump>);
}

bool holds_label(const Stmt* stmt, bool counts_cases = true) {
  if (stmt == nullptr) return false;
  if (isa<LabelStmt>(stmt) || (counts_cases && isa<SwitchCase>(stmt))) return true;
  return std::ranges::any_of(
      stmt->children(), [&](const Stmt* child) { return holds_label(child, counts_cases && !isa<SwitchStmt>(stmt)); });
}

/// The statements of a switch from one group of labels to the next, without the `break` that ends them.
struct Arm {
  std::vector<const SwitchCase*> cases;
  std::vector<const Stmt*> body;
};

/// Takes the last `break` off. False if the arm runs on into the next one.
bool close_arm(std::vector<const Stmt*>& body) {
  while (!body.empty() && isa<CompoundStmt>(body.back())) {
    const auto* compound = cast<CompoundStmt>(body.back());
    body.pop_back();
    body.insert(body.end(), compound->body_begin(), compound->body_end());
  }
  if (body.empty()) return false;
  if (!isa<BreakStmt>(body.back())) return isa<ReturnStmt, ContinueStmt, GotoStmt>(body.back());
  body.pop_back();
  return true;
}

/// Nothing unless the switch is a plain choice between its arms, which analysis understands better than jumps.
std::optional<std::vector<Arm>> arms_of(const SwitchStmt* choice) {
  const auto* compound = dyn_cast<CompoundStmt>(choice->getBody());
  if (compound == nullptr) return std::nullopt;
  std::vector<Arm> arms;
  for (const Stmt* stmt : compound->body()) {
    if (isa<SwitchCase>(stmt)) arms.emplace_back();
    for (; isa<SwitchCase>(stmt); stmt = cast<SwitchCase>(stmt)->getSubStmt())
      arms.back().cases.push_back(cast<SwitchCase>(stmt));
    if (arms.empty() || isa<DeclStmt>(stmt) || holds_label(stmt)) return std::nullopt;
    arms.back().body.push_back(stmt);
  }
  for (Arm& arm : arms)
    if ((!close_arm(arm.body) && &arm != &arms.back()) || std::ranges::any_of(arm.body, holds_jump<BreakStmt>))
      return std::nullopt;
  return arms;
}

class Visitor : public ConstStmtVisitor<Visitor> {
 public:
  explicit Visitor(Lowering& lowering) : lowering_(lowering) {}

  void VisitStmt(const Stmt* stmt) {
    program_.fail(stmt->getBeginLoc(), "device code cannot use this kind of statement");
  }
  void VisitCXXTryStmt(const CXXTryStmt* stmt) { program_.fail(stmt->getBeginLoc(), "device code cannot use 'try'"); }
  void VisitAsmStmt(const AsmStmt* stmt) { program_.fail(stmt->getBeginLoc(), "device code cannot use 'asm'"); }

  void VisitNullStmt(const NullStmt* /*unused*/) {}
  void VisitExpr(const Expr* expr) { lowering_.discard(expr); }
  void VisitAttributedStmt(const AttributedStmt* stmt) { lowering_.statement(stmt->getSubStmt()); }
  void VisitCompoundStmt(const CompoundStmt* stmt) {
    for (const Stmt* inner : stmt->body()) lowering_.statement(inner);
  }
  void VisitDeclStmt(const DeclStmt* stmt) {
    for (const Decl* declaration : stmt->decls()) {
      if (const auto* variable = dyn_cast<VarDecl>(declaration)) lowering_.declare(variable);
      if (const auto* alias = dyn_cast<TypedefNameDecl>(declaration)) lowering_.fix_extents(alias->getUnderlyingType());
    }
  }

  void VisitIfStmt(const IfStmt* stmt) {
    if (const Construct* construct = program_.construct_at(stmt)) {
      directive(*construct);
      return;
    }
    lowering_.statement(stmt->getInit());
    lowering_.statement(stmt->getConditionVariableDeclStmt());
    const ir::Expr test = stmt->isConsteval() ? ir::constant(ir::Type::Bool, stmt->isNegatedConsteval() ? 1 : 0)
                                              : lowering_.condition(stmt->getCond());
    if (const auto known = ir::as_integer(test); known && !holds_label(stmt)) {
      lowering_.statement(*known != 0 ? stmt->getThen() : stmt->getElse());
      return;
    }
    builder_.emit(ir::If{test, lowering_.block(stmt->getThen()), lowering_.block(stmt->getElse())});
  }

  void VisitForStmt(const ForStmt* stmt) { lowering_.loop(stmt, nullptr); }
  void VisitCXXForRangeStmt(const CXXForRangeStmt* stmt) { lowering_.loop(stmt, nullptr); }
  void VisitWhileStmt(const WhileStmt* stmt) {
    lowering_.while_loop(
        stmt->getConditionVariableDeclStmt(), stmt->getCond(), [&] { lowering_.statement(stmt->getBody()); }, nullptr);
  }
  void VisitDoStmt(const DoStmt* stmt) {
    const Stmt* body = stmt->getBody();
    const std::optional<ir::Expr> known = lowering_.constant(stmt->getCond());
    if (known && ir::as_integer(*known) == 0 && !holds_jump<BreakStmt>(body) && !holds_jump<ContinueStmt>(body)) {
      lowering_.statement(body);
      return;
    }
    ir::While loop{ir::constant(ir::Type::Bool, 1), lowering_.loop_body([&] { lowering_.statement(body); })};
    loop.step = builder_.collect([&] {
      builder_.emit(
          ir::If{ir::unary(Op::Not, lowering_.condition(stmt->getCond())), {{ir::Break{}, builder_.position}}});
    });
    builder_.emit(std::move(loop));
  }

  void VisitBreakStmt(const BreakStmt* stmt) {
    if (lowering_.switch_end) {
      builder_.emit(ir::Goto{*lowering_.switch_end});
      return;
    }
    if (lowering_.loop_depth == 0) refuse_exit(stmt, "break");
    builder_.emit(ir::Break{});
  }
  void VisitContinueStmt(const ContinueStmt* stmt) {
    if (lowering_.loop_depth == 0) refuse_exit(stmt, "continue");
    builder_.emit(ir::Continue{});
  }
  void VisitGotoStmt(const GotoStmt* stmt) { builder_.emit(ir::Goto{label(stmt->getLabel())}); }
  void VisitLabelStmt(const LabelStmt* stmt) {
    builder_.emit(ir::Label{label(stmt->getDecl())});
    lowering_.statement(stmt->getSubStmt());
  }
  void VisitSwitchCase(const SwitchCase* stmt) {
    builder_.emit(ir::Label{label(stmt)});
    lowering_.statement(stmt->getSubStmt());
  }

  void VisitReturnStmt(const ReturnStmt* stmt) {
    if (lowering_.inputs != nullptr) refuse_exit(stmt, "return");
    const QualType type = lowering_.function->getReturnType();
    const Expr* returned = stmt->getRetValue();
    ir::Return exit;
    if (returned != nullptr) {
      if (type->isVoidType()) {
        lowering_.discard(returned);
      } else if (type->isRecordType()) {
        lowering_.initialise(Place::at(lowering_.result), type, returned);
      } else {
        exit.value = type->isReferenceType() ? lowering_.address(returned) : lowering_.value(returned);
      }
    }
    builder_.emit(exit);
  }

  void VisitSwitchStmt(const SwitchStmt* stmt) {
    lowering_.statement(stmt->getInit());
    lowering_.statement(stmt->getConditionVariableDeclStmt());
    ir::Expr selector = lowering_.value(stmt->getCond());
    if (!selector.is(Op::Variable)) selector = builder_.snapshot(selector);
    if (std::optional<std::vector<Arm>> arms = arms_of(stmt)) {
      const auto otherwise = std::ranges::find_if(
          *arms, [](const Arm& arm) { return std::ranges::any_of(arm.cases, llvm::IsaPred<DefaultStmt>); });
      if (otherwise != arms->end()) std::rotate(otherwise, otherwise + 1, arms->end());
      choose(selector, *arms);
      return;
    }
    const int end = builder_.new_label();
    int otherwise = end;
    for (const SwitchCase* entry = stmt->getSwitchCaseList(); entry != nullptr; entry = entry->getNextSwitchCase()) {
      if (isa<DefaultStmt>(entry)) {
        otherwise = label(entry);
      } else {
        builder_.emit(ir::If{matches(selector, entry), {{ir::Goto{label(entry)}, builder_.position}}});
      }
    }
    builder_.emit(ir::Goto{otherwise});
    const llvm::SaveAndRestore target(lowering_.switch_end, std::optional(end));
    lowering_.statement(stmt->getBody());
    builder_.emit(ir::Label{end});
  }

 private:
  [[noreturn]] void refuse_exit(const Stmt* stmt, std::string_view word) const {
    program_.fail(stmt->getBeginLoc(), fmt::format("'{}' cannot leave a compute construct", word),
                  "set a flag, and test it after the construct");
  }

  int label(const void* key) {
    const auto [entry, is_new] = lowering_.labels.try_emplace(key);
    if (is_new) entry->second = builder_.new_label();
    return entry->second;
  }

  ir::Expr matches(const ir::Expr& selector, const SwitchCase* entry) {
    const auto* values = dyn_cast<CaseStmt>(entry);
    if (values == nullptr) return ir::constant(ir::Type::Bool, 1);
    const auto compare = [&](Op op, const Expr* bound) {
      return ir::binary(op, selector, ir::cast(selector->type, lowering_.value(bound)));
    };
    if (values->getRHS() == nullptr) return compare(Op::Equal, values->getLHS());
    return ir::binary(Op::And, compare(Op::GreaterEqual, values->getLHS()), compare(Op::LessEqual, values->getRHS()));
  }

  void choose(const ir::Expr& selector, std::span<const Arm> arms) {
    if (arms.empty()) return;
    ir::Expr test = ir::constant(ir::Type::Bool, 0);
    for (const SwitchCase* entry : arms[0].cases) test = ir::binary(Op::Or, test, matches(selector, entry));
    ir::Block body = builder_.collect([&] {
      for (const Stmt* stmt : arms[0].body) lowering_.statement(stmt);
    });
    if (ir::as_integer(test) == 1) {
      builder_.append(std::move(body));
    } else {
      builder_.emit(ir::If{test, std::move(body), builder_.collect([&] { choose(selector, arms.subspan(1)); })});
    }
  }

  void cache(const Construct& construct) {
    for (const Item& item : construct.items) {
      ir::Expr array;
      builder_.collect([&] { array = lowering_.place(item.base).expr; });
      if (array.is(Op::Variable) && array->type == ir::Type::Pointer) lowering_.cached.push_back(array->variable);
    }
  }

  void directive(const Construct& construct) {
    const Kind kind = construct.kind();
    const std::string_view name = directive::to_string(kind);
    if (directive::is_compute(kind))
      program_.fail(construct.pragma->location,
                    fmt::format("'{}' cannot stand in a function that runs on the device", name), "use 'loop' there");
    if (kind == Kind::Loop) {
      lowering_.loop(construct.body(), &construct);
    } else if (kind == Kind::Atomic) {
      lowering_.atomic(construct);
    } else if (kind == Kind::Cache) {
      cache(construct);
    } else {
      program_.warn(construct.pragma->location,
                    fmt::format("'{}' does nothing when this function runs on the device", name));
      lowering_.statement(construct.body());
    }
  }

  Lowering& lowering_;
  Builder& builder_ = lowering_.builder;
  const Program& program_ = lowering_.program;
};

}  // namespace

void Lowering::statement(const Stmt* stmt) {
  if (stmt == nullptr) return;
  const llvm::SaveAndRestore position(builder.position, program.position(stmt->getBeginLoc()));
  Visitor(*this).Visit(stmt);
}

ir::Block Lowering::loop_body(llvm::function_ref<void()> work) {
  const llvm::SaveAndRestore depth(loop_depth, loop_depth + 1);
  const llvm::SaveAndRestore target(switch_end, std::optional<int>());
  return builder.collect(work);
}

void Lowering::while_loop(const Stmt* declaration, const Expr* test, llvm::function_ref<void()> body,
                          const Expr* step) {
  ir::While loop{ir::constant(ir::Type::Bool, 1)};
  ir::Block before = builder.collect([&] {
    statement(declaration);
    if (test != nullptr) loop.condition = condition(test);
  });
  loop.body = loop_body([&] {
    if (!before.empty()) {
      builder.append(std::move(before));
      builder.emit(ir::If{ir::unary(Op::Not, std::exchange(loop.condition, ir::constant(ir::Type::Bool, 1))),
                          {{ir::Break{}, builder.position}}});
    }
    body();
  });
  loop.step = block(step);
  builder.emit(std::move(loop));
}

}  // namespace acctune::frontend
