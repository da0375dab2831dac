#include "frontend/program.h"

#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/Lex/Lexer.h>

#include "directive/print.h"
#include "frontend/common/constructs.h"
#include "frontend/limits.h"

namespace acctune::frontend {
namespace {

using directive::Kind;

/// The operands of a marker's ((void)(a), (void)(n), 0).
std::vector<const Expr*> operands_of(const Expr* chain) {
  chain = chain->IgnoreParenImpCasts();
  if (const auto* size = dyn_cast<UnaryExprOrTypeTraitExpr>(chain))
    chain = size->getArgumentExpr()->IgnoreParenImpCasts();
  std::vector<const Expr*> operands;
  while (const auto* comma = dyn_cast<BinaryOperator>(chain)) {
    if (const auto* entry = dyn_cast<CStyleCastExpr>(comma->getRHS())) operands.push_back(entry->getSubExpr());
    chain = comma->getLHS();
  }
  if (const auto* entry = dyn_cast<CStyleCastExpr>(chain)) operands.push_back(entry->getSubExpr());
  std::ranges::reverse(operands);
  return operands;
}

/// The statement that another ends with, or null.
const Stmt* tail_of(const Stmt* statement) {
  if (const auto* branch = dyn_cast<IfStmt>(statement))
    return branch->getElse() != nullptr ? branch->getElse() : branch->getThen();
  if (!isa<ForStmt, CXXForRangeStmt, WhileStmt, SwitchStmt, SwitchCase, LabelStmt, AttributedStmt>(statement))
    return nullptr;
  const Stmt* last = nullptr;
  for (const Stmt* child : statement->children()) last = child;
  return last;
}

/// v.data()[0:n] is a section of v.
const Expr* without_data_call(const ASTContext& context, const Expr* base) {
  const auto* call = dyn_cast<CXXMemberCallExpr>(base);
  if (call == nullptr || call->getMethodDecl()->getNameAsString() != "data") return base;
  const Expr* object = call->getImplicitObjectArgument();
  return container_element(context, object->getType()).isNull() ? base : object;
}

bool holds(QualType type, const RecordDecl* wanted) {
  const RecordDecl* record = type->getBaseElementTypeUnsafe()->getAsRecordDecl();
  if (record == nullptr || record->getDefinition() == nullptr) return false;
  return declaresSameEntity(record, wanted) ||
         std::ranges::any_of(parts_of(record), [&](const Part& part) { return holds(part.type, wanted); });
}

/// Whether the statement governs its children, as a loop does its body, and does not just list them.
bool governs(const Stmt* statement) { return !isa<CompoundStmt, LabelStmt, SwitchCase>(statement); }

bool has_name(const NamedDecl* declaration, StringRef name) {
  if (declaration->getIdentifier() == nullptr || !name.ends_with(declaration->getName())) return false;
  name.consume_front("::");
  return ("::" + declaration->getQualifiedNameAsString()).ends_with("::" + name.str());
}

}  // namespace

class Program::Indexer : public DynamicRecursiveASTVisitor {
 public:
  explicit Indexer(Program& program) : program_(program) {
    ShouldVisitTemplateInstantiations = true;
    ShouldVisitImplicitCode = true;
  }

  bool VisitFunctionDecl(FunctionDecl* function) override {
    if (seen_.insert(function).second) program_.functions_.push_back(function);
    return true;
  }
  bool VisitLambdaExpr(LambdaExpr* lambda) override {
    if (!lambda->getLambdaClass()->isDependentContext()) program_.lambdas_.push_back(lambda);
    return true;
  }
  bool VisitVarDecl(VarDecl* variable) override {
    if (is_closure(variable->getType())) program_.lambda_variables_.push_back(variable);
    return true;
  }
  bool VisitStaticAssertDecl(StaticAssertDecl* assertion) override {
    const DeclContext* scope = assertion->getDeclContext();
    if (!scope->isFunctionOrMethod() && !scope->isDependentContext()) outside_functions.push_back(assertion);
    return true;
  }

  std::vector<const StaticAssertDecl*> outside_functions;

 private:
  Program& program_;
  llvm::DenseSet<const FunctionDecl*> seen_;
};

const Expr* Construct::operand(const directive::Text& text) const {
  return operands.at(std::ranges::find(pragma->operands, text.offset) - pragma->operands.begin());
}

const Construct* Construct::region() const {
  if (directive::is_compute(kind())) return this;
  return parent != nullptr ? parent->region() : nullptr;
}

Program::Program(ASTContext& context, Transcript& transcript) : context_(context), transcript_(transcript) {
  for (size_t index = 0; index < transcript.pieces.size(); ++index)
    pieces_[transcript.pieces[index].token.getLocation()] = index;
  for (const Pragma& pragma : transcript.pragmas)
    if (pragma.marker.isValid()) markers_[pragma.marker] = &pragma;

  Indexer indexer(*this);
  indexer.TraverseAST(context);
  for (const StaticAssertDecl* assertion : indexer.outside_functions) {
    const Construct* added = add_construct(assertion->getLocation(), assertion->getAssertExpr(), {});
    if (added != nullptr && assertion->getDeclContext()->isRecord())
      fail(added->pragma->location, "a declare directive cannot stand in a class", "put it after the class");
  }
  for (const FunctionDecl* function : functions_) {
    const Construct* parent = nullptr;
    if (!function->doesThisDeclarationHaveABody() || function->isDependentContext()) continue;
    check_nesting_limits(*this, function);
    find_constructs(function->getBody(), function, parent);
  }
  check_region_limit(*this);
  for (const Pragma& pragma : transcript.pragmas)
    if (pragma.directive.kind == Kind::Routine) attach_routine(pragma);
}

/// A declare directive changes `parent` for the rest of its block.
void Program::find_constructs(const Stmt* statement, const FunctionDecl* function, const Construct*& parent) {
  if (statement == nullptr || isa<LambdaExpr>(statement)) return;
  const Construct* inner = parent;
  const Construct here{.function = function, .parent = parent, .marker = dyn_cast<IfStmt>(statement)};
  if (here.marker != nullptr) {
    if (const Construct* added = add_construct(here.marker->getIfLoc(), here.marker->getCond(), here))
      inner = by_marker_[statement] = added;
  } else if (const auto* declarations = dyn_cast<DeclStmt>(statement)) {
    if (const auto* assertion = dyn_cast<StaticAssertDecl>(*declarations->decl_begin()))
      if (const Construct* added = add_construct(assertion->getLocation(), assertion->getAssertExpr(), here))
        parent = by_marker_[statement] = added;
  }
  for (const Stmt* child : statement->children()) {
    find_constructs(child, function, inner);
    const Construct* held = construct_at(child);
    if (held != nullptr && !directive::has_statement(held->kind()) && governs(statement))
      fail(held->pragma->location,
           fmt::format("'{}' cannot take the place of a statement", directive::to_string(held->kind())),
           "put braces around it and the statement that follows");
  }
}

const Construct* Program::add_construct(SourceLocation marker, const Expr* operands, Construct construct) {
  construct.pragma = markers_.lookup(marker);
  if (construct.pragma == nullptr) return nullptr;
  construct.operands = operands_of(operands);
  check_nesting(construct);
  Construct& added = constructs_.emplace_back(std::move(construct));
  for (const directive::Clause& clause : added.directive().clauses) {
    for (const directive::Variable& variable : clause.variables) {
      const Expr* base = added.operand(variable.base)->IgnoreParenImpCasts();
      added.items.push_back({&added, &clause, &variable, base, path_of(without_data_call(context_, base))});
    }
  }
  return &added;
}

void Program::check_nesting(const Construct& construct) const {
  const Kind kind = construct.kind();
  const std::string_view name = directive::to_string(kind);
  if (construct.marker != nullptr && isa<DeclStmt>(construct.body()))
    fail(construct.pragma->location, fmt::format("'{}' must be followed by a statement, not a declaration", name));
  if (directive::is_compute(kind)) check_jumps(construct);
  if (construct.parent != nullptr && construct.parent->region() != nullptr)
    require_device_directive(kind, position(construct.pragma->location));
  // Under kernels the levels are only wishes, and other compilers reorder the loops to meet them.
  if (kind != Kind::Loop || (construct.region() != nullptr && construct.region()->is_kernels())) return;
  for (const Construct* outer = construct.parent; outer != nullptr; outer = outer->parent)
    require_nested_levels(outer->directive(), construct.directive(), position(construct.pragma->location));
}

void Program::check_jumps(const Construct& construct) const {
  std::set<const LabelDecl*> labels;
  for_each_node(construct.body(), [&](const Stmt* node) {
    if (const auto* label = dyn_cast<LabelStmt>(node)) labels.insert(label->getDecl());
  });
  for_each_node(construct.body(), [&](const Stmt* node) {
    if (const auto* jump = dyn_cast<GotoStmt>(node); jump != nullptr && !labels.contains(jump->getLabel()))
      fail(jump->getBeginLoc(), "'goto' cannot leave a compute construct",
           "set a flag, and test it after the construct");
  });
}

void Program::attach_routine(const Pragma& pragma) {
  if (const std::optional<directive::Text>& name = pragma.directive.routine) {
    const std::vector<const FunctionDecl*> named = functions_named(name->text);
    if (named.empty()) fail(pragma.location, fmt::format("'{}' is not a declared function", name->text));
    for (const FunctionDecl* function : named) routines_[function->getLocation()] = &pragma;
    return;
  }
  std::optional<size_t> nearest;
  for (const FunctionDecl* function : functions_) {
    const std::optional<size_t> piece = function->isImplicit() ? std::nullopt : piece_at(function->getLocation());
    if (piece && *piece > pragma.piece && (!nearest || *piece < *nearest)) nearest = piece;
  }
  const std::span pieces(transcript_.pieces);
  const auto ends_declaration = [](const Piece& piece) { return piece.token.isOneOf(tok::semi, tok::r_brace); };
  if (!nearest || std::ranges::any_of(pieces.first(*nearest).subspan(pragma.piece), ends_declaration))
    fail(pragma.location, "a routine directive with no name must be followed by a function");
  routines_[pieces[*nearest].token.getLocation()] = &pragma;
}

const Construct* Program::construct_at(const Stmt* statement) const {
  const auto found = by_marker_.find(statement);
  return found != by_marker_.end() ? found->second : nullptr;
}

const Item* Program::declared(const DataPath& path) const {
  for (const Construct& construct : constructs_) {
    if (construct.function != nullptr) break;
    for (const Item& item : construct.items)
      if (item.path == path) return &item;
  }
  return nullptr;
}

bool Program::maps(const RecordDecl* record) const {
  const auto names_record = [&](const Item& item) {
    QualType type = item.base->getType();
    while (!element_of(context_, type).isNull()) type = element_of(context_, type);
    return holds(type, record);
  };
  return std::ranges::any_of(
      constructs_, [&](const Construct& construct) { return std::ranges::any_of(construct.items, names_record); });
}

const Pragma* Program::routine_of(const FunctionDecl* function) const {
  if (const FunctionDecl* pattern = function->getTemplateInstantiationPattern(/*ForDefinition=*/false))
    function = pattern;
  for (const FunctionDecl* declaration : function->redecls())
    if (const auto found = routines_.find(declaration->getLocation()); found != routines_.end()) return found->second;
  return nullptr;
}

std::vector<const FunctionDecl*> Program::routines() const {
  std::vector<const FunctionDecl*> definitions;
  std::ranges::copy_if(functions_, std::back_inserter(definitions), [&](const FunctionDecl* function) {
    return function->doesThisDeclarationHaveABody() && !function->isDependentContext() &&
           routine_of(function) != nullptr;
  });
  return definitions;
}

std::vector<const FunctionDecl*> Program::functions_named(StringRef name) const {
  std::vector<const FunctionDecl*> named;
  std::ranges::copy_if(functions_, std::back_inserter(named),
                       [&](const auto* function) { return has_name(function, name); });
  for (const VarDecl* variable : lambda_variables_)
    if (has_name(variable, name)) named.push_back(variable->getType()->getAsCXXRecordDecl()->getLambdaCallOperator());
  return named;
}

std::optional<size_t> Program::piece_at(SourceLocation location) const {
  const auto found = pieces_.find(location);
  return found != pieces_.end() ? std::optional(found->second) : std::nullopt;
}

size_t Program::last_piece(const Stmt* statement) const {
  while (const Stmt* tail = tail_of(statement)) {
    const Construct* construct = construct_at(statement);
    if (construct != nullptr && !directive::has_statement(construct->kind())) return construct->pragma->piece;
    statement = tail;
  }
  if (isa<CompoundStmt, CXXTryStmt>(statement)) return piece_at(statement->getEndLoc()).value();
  // The semicolon is no part of an expression, so it is sought from the statement's start.
  const auto* loop = dyn_cast<DoStmt>(statement);
  return next_semicolon(piece_at(loop != nullptr ? loop->getWhileLoc() : statement->getBeginLoc()).value());
}

size_t Program::next_semicolon(size_t piece) const {
  for (int depth = 0;; ++piece) {
    const Token& token = transcript_.pieces.at(piece).token;
    if (token.is(tok::l_brace)) ++depth;
    if (token.is(tok::r_brace)) --depth;
    if (token.is(tok::semi) && depth == 0) return piece;
  }
}

std::string Program::spelling(const Piece& piece) const {
  return Lexer::getSpelling(piece.token, sources(), context_.getLangOpts());
}

std::string Program::spelling(const Expr* expr) const {
  const std::optional<size_t> first = piece_at(expr->getBeginLoc());
  const std::optional<size_t> last = piece_at(expr->getEndLoc());
  std::string text;
  for (size_t index = first.value_or(0); first && last && index <= *last; ++index) {
    const Piece& piece = transcript_.pieces[index];
    if (!text.empty() && (piece.token.hasLeadingSpace() || piece.token.getLocation().isMacroID())) text += ' ';
    text += spelling(piece);
  }
  return text;
}

ir::DirectiveSite Program::site_of(const Construct& construct) const {
  const SourceLocation location = construct.pragma->location;
  return {.position = position(location),
          .combined = directive::is_compute(construct.kind()) && directive::is_loop(construct.kind()),
          .editable = construct.pragma->is_spelt_out && !sources().isInSystemHeader(location)};
}

ir::DirectiveSite Program::site_before(SourceLocation loop) const {
  const std::optional<size_t> piece = piece_at(loop);
  if (!piece || !loop.isFileID() || sources().isInSystemHeader(loop)) return {};
  const Piece& previous = transcript_.pieces[*piece - 1];
  const bool follows_other_pragma = previous.is_pragma() && previous.end.isInvalid();
  const auto [file, offset] = sources().getDecomposedLoc(loop);
  const StringRef before = sources().getBufferData(file).take_front(offset).rtrim(" \t");
  const bool begins_line = before.ends_with("\n") && !before.rtrim("\r\n").ends_with("\\");
  return {.editable = begins_line && !follows_other_pragma};
}

void Program::fail(SourceLocation location, std::string message, std::string advice) const {
  throw UserError(position(location), std::move(message), std::move(advice));
}

void Program::warn(SourceLocation location, std::string message, std::string advice) const {
  warn({Severity::Warning, position(location), std::move(message), std::move(advice)});
}

void Program::warn(Diagnostic warning) const { add_once(transcript_.warnings, std::move(warning)); }

}  // namespace acctune::frontend
