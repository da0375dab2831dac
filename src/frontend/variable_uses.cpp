#include "frontend/variable_uses.h"

#include <clang/Analysis/CFG.h>

namespace acctune::frontend {
namespace {

bool names(const Stmt* node, const DataPath& path) {
  return isa<DeclRefExpr, MemberExpr, CXXThisExpr>(node) && path_of(cast<Expr>(node)) == path;
}

/// Whether the parent stands for the same object as its child.
bool passes_object_on(const Stmt* parent, const Expr* child) {
  if (const auto* conversion = dyn_cast<CastExpr>(parent))
    return conversion->getCastKind() == CK_NoOp && conversion->isGLValue();
  if (const auto* choice = dyn_cast<ConditionalOperator>(parent))
    return choice->isGLValue() && choice->getCond() != child;
  return isa<ParenExpr, FullExpr>(parent);
}

}  // namespace

VariableUses::VariableUses(const Program& program, const FunctionDecl* function)
    : program_(program), function_(function), parents_(function->getBody()) {
  for (const Construct& construct : program.constructs())
    if (construct.function == function)
      for (const Item& item : construct.items) clause_entries_[item.base] = &item;
  for_each_node(function->getBody(), [&](const Stmt* node) {
    if (!isa<DeclRefExpr, MemberExpr, CXXThisExpr>(node) || clause_entries_.contains(cast<Expr>(node))) return;
    if (const std::optional<DataPath> path = path_of(cast<Expr>(node)))
      all_mentions_[*path].push_back(cast<Expr>(node));
  });
}

VariableUses::~VariableUses() = default;

std::vector<const Expr*> VariableUses::mentions(const Stmt* scope, const DataPath& path) const {
  std::vector<const Expr*> found;
  if (scope == function_->getBody()) return all_mentions_.contains(path) ? all_mentions_.at(path) : found;
  for_each_node(scope, [&](const Stmt* node) {
    if (names(node, path) && !clause_entries_.contains(cast<Expr>(node))) found.push_back(cast<Expr>(node));
  });
  return found;
}

VariableUses::Use VariableUses::classify(const Expr* mention) const {
  if (const auto entry = clause_entries_.find(mention); entry != clause_entries_.end())
    return entry->second->kind() == directive::ClauseKind::Private && entry->second->is_whole() ? Use::None : Use::Read;
  if (mention->isPRValue()) return Use::Read;
  const Stmt* parent = parents_.getParent(mention);
  while (parent != nullptr && passes_object_on(parent, mention)) {
    mention = cast<Expr>(parent);
    parent = parents_.getParent(mention);
  }
  return parent != nullptr ? classify_in(parent, mention) : Use::Escape;
}

VariableUses::Use VariableUses::classify_in(const Stmt* parent, const Expr* child) {
  if (const auto* conversion = dyn_cast<CastExpr>(parent)) {
    if (conversion->getCastKind() == CK_ToVoid) return Use::None;
    return conversion->getCastKind() == CK_LValueToRValue ? Use::Read : Use::Escape;
  }
  if (const auto* operation = dyn_cast<BinaryOperator>(parent); operation != nullptr && operation->isAssignmentOp())
    return operation->isCompoundAssignmentOp() || !isa<DeclRefExpr, MemberExpr>(child->IgnoreParens()) ? Use::Update
                                                                                                       : Use::Overwrite;
  if (const auto* operation = dyn_cast<UnaryOperator>(parent))
    return operation->isIncrementDecrementOp() ? Use::Update : Use::Escape;
  if (isa<UnaryExprOrTypeTraitExpr>(parent)) return Use::None;
  if (isa<CallExpr>(parent) && child->getType().isConstQualified()) return Use::Lend;
  return isa<LambdaExpr>(parent) || child->getType().isConstQualified() ? Use::Observe : Use::Escape;
}

bool VariableUses::has_use(const Stmt* scope, const DataPath& path, std::initializer_list<Use> uses) const {
  return std::ranges::any_of(mentions(scope, path),
                             [&](const Expr* mention) { return llvm::is_contained(uses, classify(mention)); });
}

bool VariableUses::assigns(const Stmt* scope, const DataPath& path) const {
  return has_use(scope, path, {Use::Overwrite, Use::Update});
}

bool VariableUses::may_change(const Stmt* scope, const DataPath& path) const {
  return has_use(scope, path, {Use::Overwrite, Use::Update, Use::Escape});
}

bool VariableUses::changes(const Expr* mention) const {
  return parents_.hasParent(mention) &&
         llvm::is_contained({Use::Overwrite, Use::Update, Use::Escape}, classify(mention));
}

/// Follows the mention out through subscripts and members until its value is read or it can only be read.
bool VariableUses::is_written_through(const Expr* mention) const {
  for (const Expr* node = mention;;) {
    const QualType target = node->getType()->isPointerType() ? node->getType()->getPointeeType() : node->getType();
    const bool is_plain_value = node->isPRValue() && !node->getType()->isPointerType();
    if (is_plain_value || is_read_only(program_.context(), target)) return false;
    node = dyn_cast_or_null<Expr>(parents_.getParent(node));
    if (node == nullptr) return true;
    if (isa<UnaryExprOrTypeTraitExpr>(node)) return false;
    const auto* unary = dyn_cast<UnaryOperator>(node);
    const bool is_dereference = unary != nullptr && unary->getOpcode() == UO_Deref;
    if (!is_dereference && !isa<ParenExpr, ImplicitCastExpr, ArraySubscriptExpr, MemberExpr>(node)) return true;
    if (node->hasPlaceholderType()) return true;
  }
}

bool VariableUses::may_write_through(const Stmt* scope, const DataPath& path) const {
  return std::ranges::any_of(mentions(scope, path), [&](const Expr* mention) { return is_written_through(mention); });
}

bool VariableUses::only_counts_with(const Stmt* scope, const DataPath& path) const {
  bool counts = false;
  for (const Expr* mention : mentions(scope, path)) {
    const Use use = classify(mention);
    if (llvm::is_contained({Use::None, Use::Read, Use::Lend, Use::Observe}, use)) continue;
    const Stmt* part = mention;
    while (isa_and_nonnull<Expr>(parents_.getParent(part))) part = parents_.getParent(part);
    const auto* loop = dyn_cast_or_null<ForStmt>(parents_.getParent(part));
    if (use == Use::Escape || loop == nullptr || (part != loop->getInit() && part != loop->getInc())) return false;
    counts = true;
  }
  return counts;
}

bool VariableUses::has_aliases(const DataPath& path) const {
  // A function that takes a constant reference, as std::max does, is taken not to keep it.
  const VarDecl* variable = path.variable();
  return variable == nullptr || !variable->hasLocalStorage() || variable->getType()->isReferenceType() ||
         variable->getParentFunctionOrMethod() != function_ || variable->isInitCapture() ||
         has_use(function_->getBody(), path, {Use::Observe, Use::Escape});
}

bool VariableUses::escapes(const DataPath& path) const {
  const auto is_mapped = [&](const auto& entry) {
    const Item& item = *entry.second;
    return item.path == path && !item.is_private() && item.kind() != directive::ClauseKind::Reduction;
  };
  return std::ranges::any_of(clause_entries_, is_mapped) || has_aliases(path);
}

bool VariableUses::may_be_attached(const DataPath& path) const {
  const auto is_named_whole = [&](const auto& entry) { return entry.second->path == path && entry.second->is_whole(); };
  return std::ranges::any_of(clause_entries_, is_named_whole) || has_aliases(path) ||
         has_use(function_->getBody(), path, {Use::Lend});
}

bool VariableUses::keeps_its_first_value(const DataPath& path) const {
  return !escapes(path) && (isa<ParmVarDecl>(path.variable()) || path.variable()->hasInit()) &&
         !assigns(function_->getBody(), path);
}

/// Overwrite or Read, whichever the block does first to the variable, or None.
VariableUses::Use VariableUses::first_use(const CFGBlock& block, const DataPath& path) const {
  for (const CFGElement& element : block) {
    const std::optional<CFGStmt> step = element.getAs<CFGStmt>();
    if (!step) continue;
    const Stmt* node = step->getStmt();
    if (names(node, path)) {
      const Use use = classify(cast<Expr>(node));
      if (use != Use::None && use != Use::Overwrite) return Use::Read;
    } else if (const auto* assignment = dyn_cast<BinaryOperator>(node)) {
      if (assignment->getOpcode() == BO_Assign && names(assignment->getLHS()->IgnoreParens(), path))
        return Use::Overwrite;
    } else if (const auto* declaration = dyn_cast<DeclStmt>(node)) {
      if (path.variable() != nullptr && llvm::is_contained(declaration->decls(), path.variable()))
        return Use::Overwrite;
    }
  }
  return Use::None;
}

/// The block that ends in the construct's marker. Its first successor skips the statement and its second enters it.
const CFGBlock* VariableUses::block_of(const Construct& construct) const {
  if (!graph_) {
    CFG::BuildOptions options;
    options.PruneTriviallyFalseEdges = false;
    options.AddEHEdges = true;
    options.setAllAlwaysAdd();
    graph_ = CFG::buildCFG(function_, function_->getBody(), &program_.context(), options);
    if (!graph_) return nullptr;
  }
  const auto* found =
      std::ranges::find(*graph_, construct.marker, [](const CFGBlock* block) { return block->getTerminatorStmt(); });
  return found != graph_->end() ? *found : nullptr;
}

bool VariableUses::reaches_read(const CFGBlock* start, const CFGBlock* stop, const DataPath& path, bool on_host) const {
  std::set<const CFGBlock*> seen{stop, nullptr};
  for (std::vector<const CFGBlock*> pending{start}; !pending.empty();) {
    const CFGBlock* block = pending.back();
    pending.pop_back();
    if (!seen.insert(block).second) continue;
    const Use use = first_use(*block, path);
    if (use == Use::Read) return true;
    if (use == Use::Overwrite) continue;
    // What a region assigns may be its own copy, so the search also goes round it. It goes through anything else.
    const Construct* construct = program_.construct_at(block->getTerminatorStmt());
    const bool only_through =
        construct != nullptr && !directive::is_compute(construct->kind()) && !directive::is_loop(construct->kind());
    const bool only_round = on_host && construct != nullptr && directive::is_compute(construct->kind());
    pending.insert(pending.end(), block->succ_begin() + (only_through ? 1 : 0),
                   block->succ_end() - (only_round ? 1 : 0));
  }
  return false;
}

bool VariableUses::is_read_after(const Construct& construct, const DataPath& path, bool on_host) const {
  const CFGBlock* block = block_of(construct);
  return block == nullptr || reaches_read(block->succ_begin()[0], nullptr, path, on_host);
}

bool VariableUses::is_read_on_entry(const Construct& construct, const DataPath& path) const {
  const CFGBlock* block = block_of(construct);
  if (block == nullptr) return true;
  const CFGBlock* skip = block->succ_begin()[0];
  return reaches_read(block->succ_begin()[1], *skip->succ_begin(), path);
}

}  // namespace acctune::frontend
