#include "frontend/host_flow/structure.h"

#include <clang/AST/Attr.h>

#include <clang/Lex/Lexer.h>

#include "directive/print.h"
#include "frontend/host_flow/directives.h"
#include "frontend/host_flow/host_loops.h"
#include "frontend/host_flow/inputs.h"

namespace acctune::frontend {
namespace {

using host::Kind;
using host::Step;
using Role = Hooks::Role;
using Span = Hooks::Span;

bool is_foreign_pragma(const Piece& piece) { return piece.is_pragma() && piece.end.isInvalid(); }

bool is_openmp(const Piece& piece) {
  return is_foreign_pragma(piece) && StringRef(piece.pragma).ltrim().starts_with("omp");
}

/// Whether the threads that it starts have ended when its statement has.
bool is_self_contained(const Piece& piece) {
  return StringRef(piece.pragma).contains("parallel") || StringRef(piece.pragma).contains("simd");
}

bool is_loop(const Stmt* stmt) { return isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(stmt); }

const FunctionDecl* callee_of(const Stmt* node) {
  if (const auto* called = dyn_cast<CallExpr>(node)) return called->getDirectCallee();
  const auto* construction = dyn_cast<CXXConstructExpr>(node);
  return construction != nullptr ? construction->getConstructor() : nullptr;
}

Kind kind_of_leaf(const Stmt* stmt) {
  if (isa<BreakStmt>(stmt)) return Kind::Break;
  if (isa<ContinueStmt>(stmt)) return Kind::Continue;
  if (isa<ReturnStmt>(stmt)) return Kind::Return;
  return isa<GotoStmt>(stmt) ? Kind::Goto : Kind::Plain;
}

class Structure {
 public:
  Structure(Unit& unit, const FunctionDecl* declaration)
      : unit_(unit), declaration_(declaration), effects_(unit.flow, unit.device, declaration, function_) {
    effects_.meet_directive = [this](const Construct& construct) { add_inner_directive(construct); };
  }

  host::Function start(std::span<const VarDecl* const> globals) && {
    function_.name = "the initialisers of globals";
    function_.body = leaf(nullptr, [&] {
      for (const VarDecl* global : globals) effects_.declare(global);
    });
    return std::move(function_);
  }

  host::Function whole() && {
    const Stmt* body = declaration_->getBody();
    function_.symbol = unit_.flow.symbol(declaration_);
    function_.name = declaration_->getNameAsString();
    function_.is_external = declaration_->isExternallyVisible();
    function_.is_instance = declaration_->isTemplateInstantiation() || declaration_->getParent()->isDependentContext();
    for_each_node(body, [&](const Stmt* node) {
      function_.has_labels = function_.has_labels || isa<LabelStmt>(node);
      function_.catches = function_.catches || isa<CXXTryStmt>(node);
    });
    is_helper_ = !unit_.leading_to_directives.contains(declaration_);
    const bool is_divided = !is_helper_ || (!unit_.hot.contains(declaration_) && !function_.is_instance);
    is_hooked_ = is_divided && can_be_hooked() && (!is_helper_ || may_be_long());

    Step& outer = function_.body = {.kind = Kind::Block, .begin = program_.position(declaration_->getLocation())};
    Step cleanup{.kind = Kind::Cleanup, .begin = program_.position(body->getEndLoc())};
    effects_.cleanup = &cleanup;
    outer.children.push_back(leaf(nullptr, [&] { effects_.construct_members(); }));
    if (has_loose_openmp()) {
      outer.children.push_back(leaf(body, [&] { effects_.statement(body); }));
      outer.children.back().barrier = "it holds OpenMP directives";
    } else if (is_divided && isa<CompoundStmt>(body)) {
      outer.children.emplace_back(block(body)).is_editable = false;
    } else {
      outer.children.push_back(leaf(body, [&] { effects_.statement(body); }));
    }
    effects_.step = &cleanup;
    effects_.destroy_members();
    for (const int parameter : function_.parameters) effects_.access(unit_.flow.address(parameter), 0, host::Use::End);
    outer.children.push_back(std::move(cleanup));
    return std::move(function_);
  }

 private:
  /// A header that is edited has to be pasted, and a function that may be evaluated early can hold no hook.
  bool can_be_hooked() const {
    const SourceLocation place = sources_.getExpansionLoc(declaration_->getBody()->getBeginLoc());
    const auto is_beside = [&](const Pragma& pragma) {
      return sources_.getFileID(sources_.getExpansionLoc(pragma.location)) == sources_.getFileID(place);
    };
    const auto* method = dyn_cast<CXXMethodDecl>(declaration_);
    const bool is_c_inline =
        !program_.context().getLangOpts().CPlusPlus && declaration_->isInlineSpecified() && function_.is_external;
    return (sources_.isWrittenInMainFile(place) || std::ranges::any_of(program_.transcript().pragmas, is_beside)) &&
           !declaration_->isConstexpr() && !declaration_->hasAttr<PureAttr>() && !declaration_->hasAttr<ConstAttr>() &&
           !is_c_inline && (method == nullptr || !method->getParent()->isLambda());
  }

  /// A function with no loop that only works out a value may be called from the inner loops of another file.
  bool may_be_long() const {
    bool repeats = false;
    for_each_node(declaration_->getBody(), [&](const Stmt* node) { repeats = repeats || is_loop(node); });
    return repeats ||
           (declaration_->getReturnType()->isVoidType() && !isa<CXXConstructorDecl, CXXDestructorDecl>(declaration_));
  }

  /// Other threads may be running the function, and these directives order it against them.
  bool has_loose_openmp() const {
    const std::optional<size_t> first = program_.piece_at(declaration_->getBody()->getBeginLoc());
    const std::optional<size_t> last = program_.piece_at(declaration_->getBody()->getEndLoc());
    return first && last && *first < *last &&
           std::ranges::any_of(
               pieces_.subspan(*first, *last - *first),
               [](const Piece& piece) { return is_openmp(piece) && !is_self_contained(piece); });
  }

  SourceLocation place_of(size_t piece) const { return sources_.getExpansionLoc(pieces_[piece].token.getLocation()); }

  /// Nothing if an edit at either end would split the use of a macro, or land in another file.
  std::optional<Span> checked(Span span) const {
    const FileID file = sources_.getFileID(sources_.getExpansionLoc(declaration_->getBody()->getBeginLoc()));
    const bool is_clean =
        span.first > 0 && span.first <= span.last && span.last + 1 < pieces_.size() &&
        place_of(span.first - 1) != place_of(span.first) && place_of(span.last + 1) != place_of(span.last) &&
        sources_.getFileID(place_of(span.first)) == file && sources_.getFileID(place_of(span.last)) == file;
    return is_clean ? std::optional(span) : std::nullopt;
  }

  std::optional<size_t> first_piece(const Stmt* stmt) const {
    const Construct* construct = program_.construct_at(stmt);
    std::optional<size_t> first =
        construct != nullptr ? construct->pragma->piece : program_.piece_at(stmt->getBeginLoc());
    while (first && *first > 0 && is_foreign_pragma(pieces_[*first - 1])) --*first;
    return first;
  }

  std::optional<Span> span_of(const Stmt* stmt) const {
    const std::optional<size_t> first = first_piece(stmt);
    if (!first || *first == 0 || pieces_[*first].token.is(tok::l_square) || isa<AttributedStmt>(stmt))
      return std::nullopt;
    const Piece& before = pieces_[*first - 1];
    const bool follows_a_head = before.token.is(tok::r_paren) && !isa<DeclStmt>(stmt);
    if (!follows_a_head && !before.is_pragma() &&
        !before.token.isOneOf(tok::semi, tok::l_brace, tok::r_brace, tok::colon, tok::kw_else, tok::kw_do))
      return std::nullopt;
    const Construct* construct = program_.construct_at(stmt);
    if (construct != nullptr && construct->marker == nullptr) return checked({*first, construct->pragma->piece});
    try {
      return checked({*first, program_.last_piece(stmt)});
    } catch (const std::exception&) {
      return std::nullopt;  // Some token of it is not the user's.
    }
  }

  void locate(Step& step, const Stmt* stmt, const std::optional<Span>& span) const {
    const Construct* construct = program_.construct_at(stmt);
    step.begin = program_.position(construct != nullptr ? construct->pragma->location : stmt->getBeginLoc());
    step.is_editable = span.has_value();
    if (!span) return;
    if (construct == nullptr) step.begin = program_.position(place_of(span->first));
    const Piece& last = pieces_[span->last];
    const SourceLocation end = sources_.getExpansionRange(last.token.getLocation()).getEnd();
    step.end = program_.position(
        last.is_pragma() ? last.end : Lexer::getLocForEndOfToken(end, 0, sources_, program_.context().getLangOpts()));
  }

  /// A step with the effects that `add` gives.
  Step leaf(const Stmt* stmt, llvm::function_ref<void()> add) {
    Step step;
    if (stmt != nullptr) step.begin = program_.position(stmt->getBeginLoc());
    Step* const outer = std::exchange(effects_.step, &step);
    Step* const outer_cleanup = effects_.cleanup;
    if (outer_cleanup == nullptr || (stmt != nullptr && !isa<Expr, DeclStmt>(stmt))) effects_.cleanup = &step;
    const bool skipped = std::exchange(effects_.skips, false);
    add();
    if (effects_.skips || (step.jumps && !isa_and_nonnull<ReturnStmt>(stmt))) {
      for (host::Access& access : step.accesses) access.is_certain = false;
    }
    effects_.skips = skipped;
    effects_.step = outer;
    effects_.cleanup = outer_cleanup;
    return step;
  }

  std::vector<std::string> inputs_of(Step& step) const {
    return function_.is_instance ? std::vector<std::string>() : choose_inputs(effects_, step);
  }

  void hook(Step& step, const std::optional<Span>& span) {
    const auto is_indirect = [&](const host::Access& access) {
      return access.address == kNone || unit_.flow[access.address].form != Form::Address;
    };
    if (is_helper_ && step.calls.empty() && step.barrier.empty() && std::ranges::none_of(step.accesses, is_indirect))
      return;
    if (is_hooked_ && span) step.hook = unit_.hooks.add(Role::Before, *span, inputs_of(step));
  }

  /// A loop's test or step, which needs a hook each time.
  Step expression(const Expr* expr, const Stmt* variable = nullptr) {
    if (expr == nullptr) return {};
    Step step = leaf(expr, [&] {
      effects_.statement(variable);
      effects_.statement(expr);
    });
    const std::optional<size_t> first = program_.piece_at(expr->getBeginLoc());
    const bool begins_clause =
        first && pieces_[*first - 1].token.isOneOf(tok::semi, tok::l_paren) && !pieces_[*first].token.is(tok::l_square);
    if (!is_hooked_ || variable != nullptr || !begins_clause || place_of(*first - 1) == place_of(*first)) return step;
    step.hook = unit_.hooks.add(Role::InExpression, {*first, *first}, inputs_of(step));
    return step;
  }

  /// The statements of a compound statement, or the one that stands where a compound statement could.
  Step block(const Stmt* stmt) {
    Step step{.kind = Kind::Block};
    Step cleanup{.kind = Kind::Cleanup, .begin = program_.position(stmt->getEndLoc())};
    Step* const outer_cleanup = std::exchange(effects_.cleanup, &cleanup);
    const std::optional<Span> span = span_of(stmt);
    locate(step, stmt, span);
    const auto* compound = dyn_cast<CompoundStmt>(stmt);
    if (compound != nullptr && !is_threaded(stmt)) {
      for (const Stmt* child : compound->body()) add_statement(step, child);
    } else {
      step.has_braces = false;
      const bool was_hooked = is_hooked_;
      is_hooked_ = is_hooked_ && span;
      if (is_hooked_) unit_.hooks.add(Role::Braces, *span);
      add_statement(step, stmt);
      is_hooked_ = was_hooked;
    }
    effects_.cleanup = outer_cleanup;
    if (!cleanup.accesses.empty()) step.children.push_back(std::move(cleanup));
    return step;
  }

  bool is_threaded(const Stmt* stmt) const {
    const std::optional<size_t> first = first_piece(stmt);
    const std::span<const Piece> rest = pieces_.subspan(first.value_or(pieces_.size()));
    return std::any_of(rest.begin(), std::ranges::find_if_not(rest, &Piece::is_pragma), is_openmp);
  }

  /// Whether it is a directive, or the call of a function that holds one.
  bool calls_runtime(const Stmt* stmt) const {
    if (const Construct* construct = program_.construct_at(stmt)) return directive::is_for_host(construct->kind());
    const FunctionDecl* callee = callee_of(stmt);
    return callee != nullptr && unit_.holding_directives.contains(callee->getDefinition());
  }

  void add_statement(Step& parent, const Stmt* stmt) {
    if (isa<LabelStmt, SwitchCase>(stmt)) {
      parent.children.push_back({.kind = Kind::Label, .begin = program_.position(stmt->getBeginLoc())});
      const auto* label = dyn_cast<LabelStmt>(stmt);
      add_statement(parent, label != nullptr ? label->getSubStmt() : cast<SwitchCase>(stmt)->getSubStmt());
      return;
    }
    std::optional<Span> span = span_of(stmt);
    if (span) span->is_slow = calls_runtime(stmt);
    const bool reaches = unit_.may_reach_directive(stmt);
    const bool falls_through = kind_of_leaf(stmt) == Kind::Plain;
    const int after = is_hooked_ && span && reaches && falls_through ? unit_.hooks.add(Role::After, *span) : kNone;
    Step step = statement(stmt, span, reaches);
    step.hook_after = after;
    step.declares = isa<DeclStmt>(stmt);
    parent.children.push_back(std::move(step));
  }

  /// The step's own effects, with its hook. Its children must be added afterwards, as their hooks lie inside.
  Step head(Kind kind, const Stmt* stmt, const std::optional<Span>& span, std::initializer_list<const Stmt*> parts) {
    Step step = leaf(nullptr, [&] {
      for (const Stmt* part : parts) effects_.statement(part);
    });
    step.kind = kind;
    locate(step, stmt, span);
    hook(step, span);
    return step;
  }

  Step statement(const Stmt* stmt, const std::optional<Span>& span, bool reaches) {
    if (is_threaded(stmt)) {
      Step step = plain(stmt, span);
      step.repeats = true;
      if (reaches) step.barrier = "several threads run it";
      return step;
    }
    if (const Construct* construct = program_.construct_at(stmt)) return directive(*construct, stmt, span);
    if (isa<CompoundStmt>(stmt)) {
      Step step = head(Kind::Block, stmt, span, {});
      step.children = block(stmt).children;
      return step;
    }
    if (const auto* branch = dyn_cast<IfStmt>(stmt);
        branch != nullptr && !branch->isConstexpr() && !branch->isConsteval()) {
      Step step = head(Kind::Branch, stmt, span,
                       {branch->getInit(), branch->getConditionVariableDeclStmt(), branch->getCond()});
      step.children.push_back(block(branch->getThen()));
      if (branch->getElse() != nullptr) step.children.push_back(block(branch->getElse()));
      return step;
    }
    if (const auto* choice = dyn_cast<SwitchStmt>(stmt); choice != nullptr && has_no_loose_statement(choice)) {
      Step step = head(Kind::Switch, stmt, span,
                       {choice->getInit(), choice->getConditionVariableDeclStmt(), choice->getCond()});
      step.children.push_back(block(choice->getBody()));
      return step;
    }
    if (const auto* attempt = dyn_cast<CXXTryStmt>(stmt); attempt != nullptr && reaches)
      return try_block(attempt, span);
    return reaches && isa<ForStmt, WhileStmt, DoStmt>(stmt) ? loop(stmt, span) : plain(stmt, span);
  }

  static bool has_no_loose_statement(const SwitchStmt* choice) {
    const auto* body = dyn_cast<CompoundStmt>(choice->getBody());
    return body != nullptr && !body->body_empty() && isa<SwitchCase>(body->body_front());
  }

  Step try_block(const CXXTryStmt* attempt, const std::optional<Span>& span) {
    Step step = head(Kind::Branch, attempt, span, {});
    step.children.push_back(block(attempt->getTryBlock()));
    // A handler is reached only through a barrier, so it needs no hooks; it just must not start a plan again.
    for (unsigned index = 0; index < attempt->getNumHandlers(); ++index) {
      const CXXCatchStmt* handler = attempt->getHandler(index);
      step.children.push_back(leaf(handler, [&] { effects_.statement(handler); }));
      step.children.back().kind = Kind::Handler;
    }
    return step;
  }

  Step loop(const Stmt* stmt, const std::optional<Span>& span) {
    const auto* counted = dyn_cast<ForStmt>(stmt);
    Step step = head(Kind::Loop, stmt, span, {counted != nullptr ? counted->getInit() : nullptr});
    ++loop_depth_;
    if (counted != nullptr) {
      step.children.push_back(expression(counted->getCond(), counted->getConditionVariableDeclStmt()));
      step.children.push_back(block(counted->getBody()));
      step.children.push_back(expression(counted->getInc()));
    } else if (const auto* repeated = dyn_cast<WhileStmt>(stmt)) {
      step.children.push_back(expression(repeated->getCond(), repeated->getConditionVariableDeclStmt()));
      step.children.push_back(block(repeated->getBody()));
    } else {
      step.children.push_back(block(cast<DoStmt>(stmt)->getBody()));
      step.children.push_back(expression(cast<DoStmt>(stmt)->getCond()));
    }
    --loop_depth_;
    return step;
  }

  Step plain(const Stmt* stmt, const std::optional<Span>& span) {
    Step step = leaf(stmt, [&] { effects_.statement(stmt); });
    step.kind = kind_of_leaf(stmt);
    locate(step, stmt, span);
    if (offer_to_device(step, stmt, span) || offer_bulk(step, stmt, span)) return step;
    // `__label__` must come first in its block.
    const auto* declarations = dyn_cast<DeclStmt>(stmt);
    const bool does_nothing = step.accesses.empty() && step.calls.empty() && step.barrier.empty() &&
                              step.throws.empty() && step.kind == Kind::Plain && !step.jumps;
    if (!does_nothing && (declarations == nullptr || !isa<LabelDecl>(*declarations->decl_begin()))) hook(step, span);
    return step;
  }

  bool offer_to_device(Step& step, const Stmt* stmt, const std::optional<Span>& span) {
    const bool may_repeat = loop_depth_ > 0 || !declaration_->isMain();
    if (!is_hooked_ || !span || !may_repeat || function_.is_instance || function_.has_labels || !isa<ForStmt>(stmt) ||
        program_.transcript().pragmas.empty())
      return false;
    const int region = static_cast<int>(unit_.module.regions.size());
    std::optional<HostLoop> lowered = lower_host_loop(unit_.device, declaration_, cast<ForStmt>(stmt), region,
                                                      fmt::format("&acctune_host_loops[{}]", unit_.host_loops.size()));
    if (!lowered) return false;
    unit_.host_loops.emplace_back(step.begin, function_.name);
    unit_.module.regions.push_back(std::move(lowered->region));
    step.region = region;
    step.multiplies_and_adds = lowered->multiplies_and_adds;
    step.hook = unit_.hooks.add_offload(*span, inputs_of(step), lowered->done, lowered->launch);
    return true;
  }

  bool offer_bulk(Step& step, const Stmt* stmt, const std::optional<Span>& span) {
    const auto* called = dyn_cast<CallExpr>(stmt);
    const FunctionDecl* callee = called != nullptr ? called->getDirectCallee() : nullptr;
    if (!is_hooked_ || !span || callee == nullptr || !unit_.flow.is_system(callee) || called->getNumArgs() != 3 ||
        function_.is_instance || is_threaded(stmt) || std::ranges::any_of(called->arguments(), [&](const Expr* given) {
          return given->HasSideEffects(program_.context());
        }))
      return false;
    const std::string name = callee->getNameAsString();
    const bool zeroes = name == "memset" &&
                        called->getArg(1)->isNullPointerConstant(program_.context(), Expr::NPC_NeverValueDependent) !=
                            Expr::NPCK_NotNull;
    if (!zeroes && name != "memcpy") return false;
    step.bulk = zeroes ? host::Bulk::Zero : host::Bulk::Copy;
    step.hook =
        unit_.hooks.add_offload(*span, inputs_of(step), "acctune_done", "acctune_done = acctune_offload_bulk();");
    return true;
  }

  Step directive(const Construct& construct, const Stmt* stmt, const std::optional<Span>& span) {
    using Directive = directive::Kind;
    const Directive kind = construct.kind();
    if (!directive::is_for_host(kind)) return plain(stmt, span);
    const auto launch = unit_.launches.find(&construct);
    const bool computes = launch != unit_.launches.end();
    const int region = computes ? launch->second.region : kNone;
    Step step = leaf(
        nullptr, [&] { summarise_directive(effects_, construct, computes ? &unit_.module.regions[region] : nullptr); });
    step.kind = computes ? Kind::Compute : Kind::Directive;
    step.region = region;
    if (kind == Directive::Data) step.kind = Kind::Data;
    if (step.kind == Kind::Directive &&
        !llvm::is_contained({Directive::Update, Directive::Wait, Directive::EnterData, Directive::ExitData}, kind))
      step.barrier = fmt::format("it is a '{}' directive", directive::to_string(kind));
    if (kind == Directive::Declare && effects_.cleanup != nullptr) {
      effects_.cleanup->barrier = "a declare directive ends here";
      effects_.cleanup->accesses.insert(effects_.cleanup->accesses.end(), step.accesses.begin(), step.accesses.end());
    }
    locate(step, stmt, span);
    hook(step, span);
    if (kind == Directive::Data) {
      step.children.push_back(block(construct.body()));
    } else if (directive::has_statement(kind)) {
      step.children.push_back(leaf(construct.body(), [&] { effects_.statement(construct.body()); }));
      const bool may_stay_on_host = construct.directive().has(directive::ClauseKind::If) ||
                                    construct.directive().has(directive::ClauseKind::Self);
      if (computes && may_stay_on_host) hook_fallback(step, construct);
    }
    return step;
  }

  void hook_fallback(Step& step, const Construct& construct) {
    const std::optional<Span> span = span_of(construct.body());
    if (!is_hooked_ || !span || is_foreign_pragma(pieces_[construct.pragma->piece - 1])) {
      step.barrier = "its statement may run on the host";
    } else {
      step.children[0].hook = unit_.hooks.add(Role::Before, *span);
    }
  }

  /// A directive in a statement that is not divided into steps.
  void add_inner_directive(const Construct& construct) {
    if (!directive::is_for_host(construct.kind())) {
      effects_.statement(construct.body());
      return;
    }
    const bool was_hooked = std::exchange(is_hooked_, false);
    effects_.bar("a directive lies inside it");
    const Stmt* marker = construct.marker != nullptr ? construct.marker : declaration_->getBody();
    Step inner = directive(construct, marker, std::nullopt);
    effects_.step->children.push_back(std::move(inner));
    is_hooked_ = was_hooked;
  }

  Unit& unit_;
  const Program& program_ = unit_.flow.program;
  const SourceManager& sources_ = program_.sources();
  std::span<const Piece> pieces_ = program_.transcript().pieces;
  const FunctionDecl* declaration_;
  host::Function function_;
  Effects effects_;
  bool is_helper_ = false;  ///< It leads to no directive.
  bool is_hooked_ = false;
  int loop_depth_ = 0;
};

std::set<const FunctionDecl*> functions_with_directives(const Program& program) {
  std::set<const FunctionDecl*> functions;
  for (const Construct& construct : program.constructs()) {
    if (construct.function != nullptr && directive::is_for_host(construct.kind())) functions.insert(construct.function);
  }
  return functions;
}

}  // namespace

bool Unit::may_reach_directive(const Stmt* stmt) const {
  bool reaches = false;
  for_each_node(stmt, [&](const Stmt* node) {
    const FunctionDecl* callee = callee_of(node);
    const Construct* construct = flow.program.construct_at(node);
    reaches = reaches || (construct != nullptr && construct->kind() != directive::Kind::Loop &&
                          construct->kind() != directive::Kind::Atomic);
    if (reaches || callee == nullptr || callee->isTrivial() || flow.is_system(callee)) return;
    reaches = !callee->isDefined() || leading_to_directives.contains(callee->getDefinition());
  });
  return reaches;
}

void Unit::classify(std::span<const FunctionDecl* const> functions) {
  holding_directives = functions_with_directives(flow.program);
  for (bool grew = true; std::exchange(grew, false);) {
    for (const FunctionDecl* function : functions) {
      if (!leading_to_directives.contains(function) && may_reach_directive(function->getBody()))
        grew = leading_to_directives.insert(function).second;
    }
  }
  std::vector<const Stmt*> repeated;
  for (const FunctionDecl* function : functions) {
    const bool is_callback = function->isOverloadedOperator() || flow.program.routine_of(function) != nullptr;
    if (is_callback && hot.insert(function).second) repeated.push_back(function->getBody());
    for_each_node(function->getBody(), [&](const Stmt* node) {
      if (is_loop(node) && !may_reach_directive(node)) repeated.push_back(node);
    });
  }
  while (!repeated.empty()) {
    const Stmt* code = repeated.back();
    repeated.pop_back();
    for_each_node(code, [&](const Stmt* node) {
      const FunctionDecl* callee = callee_of(node) != nullptr ? callee_of(node)->getDefinition() : nullptr;
      if (callee != nullptr && !flow.is_system(callee) && hot.insert(callee).second)
        repeated.push_back(callee->getBody());
    });
  }
}

host::Function summarise_function(Unit& unit, const FunctionDecl* function) {
  return Structure(unit, function).whole();
}

host::Function summarise_start(Unit& unit, std::span<const VarDecl* const> globals) {
  return Structure(unit, nullptr).start(globals);
}

}  // namespace acctune::frontend
