// A parsed source, with each directive tied to the code that it applies to.
#pragma once

#include "frontend/common/diagnostics.h"
#include "frontend/transcript.h"
#include "frontend/types.h"

namespace acctune::frontend {

struct Construct;

/// One entry of a clause's variable list.
struct Item {
  const Construct* construct = nullptr;
  const directive::Clause* clause = nullptr;
  const directive::Variable* variable = nullptr;
  const Expr* base = nullptr;
  std::optional<DataPath> path;  ///< Of the base.

  directive::ClauseKind kind() const { return clause->kind; }
  bool is_private() const {
    return kind() == directive::ClauseKind::Private || kind() == directive::ClauseKind::Firstprivate;
  }
  bool is_whole() const { return variable->subscripts.empty(); }
};

/// A directive in one function. A directive in a template is one of these for each instance.
struct Construct {
  const Pragma* pragma = nullptr;
  const FunctionDecl* function = nullptr;  ///< Null outside functions.
  const Construct* parent = nullptr;       ///< The construct around it, or the last declare directive before it.
  const IfStmt* marker = nullptr;          ///< Null for declare.
  std::vector<const Expr*> operands;
  std::vector<Item> items;

  const directive::Directive& directive() const { return pragma->directive; }
  directive::Kind kind() const { return pragma->directive.kind; }
  bool is_kernels() const { return kind() == directive::Kind::Kernels || kind() == directive::Kind::KernelsLoop; }
  const Stmt* body() const { return marker->getElse(); }
  /// The typed form of one of the directive's expressions.
  const Expr* operand(const directive::Text& text) const;
  /// The compute construct that it is or lies in, or null.
  const Construct* region() const;
};

class Program {
 public:
  Program(ASTContext& context, Transcript& transcript);

  ASTContext& context() const { return context_; }
  const SourceManager& sources() const { return context_.getSourceManager(); }
  const Transcript& transcript() const { return transcript_; }

  /// In source order within each function.
  const std::deque<Construct>& constructs() const { return constructs_; }
  /// The construct that the statement is the marker of, or null.
  const Construct* construct_at(const Stmt* statement) const;
  /// The entry of a declare directive outside functions that names the variable, or null.
  const Item* declared(const DataPath& path) const;
  /// Whether any clause names a record of this type, or data that holds one.
  bool maps(const RecordDecl* record) const;
  const std::vector<const LambdaExpr*>& lambdas() const { return lambdas_; }

  /// The routine directive that applies to the function, or null.
  const Pragma* routine_of(const FunctionDecl* function) const;
  /// The definitions that routine directives apply to.
  std::vector<const FunctionDecl*> routines() const;
  /// Functions, and lambdas by the name of their variable. The name may have scopes.
  std::vector<const FunctionDecl*> functions_named(StringRef name) const;

  /// The index of the transcript's piece at the location, if there is one.
  std::optional<size_t> piece_at(SourceLocation location) const;
  /// The piece that ends the statement, which may be its semicolon.
  size_t last_piece(const Stmt* statement) const;
  /// The first semicolon from `piece` on that no braces enclose.
  size_t next_semicolon(size_t piece) const;
  std::string spelling(const Piece& piece) const;
  /// The tokens of an expression, after macro expansion; empty if it is part of a directive.
  std::string spelling(const Expr* expr) const;

  Position position(SourceLocation location) const { return position_of(sources(), location); }
  ir::DirectiveSite site_of(const Construct& construct) const;
  /// The site of a loop that has no directive.
  ir::DirectiveSite site_before(SourceLocation loop) const;

  [[noreturn]] void fail(SourceLocation location, std::string message, std::string advice = {}) const;
  /// Says nothing twice, however many instances a template has.
  void warn(SourceLocation location, std::string message, std::string advice = {}) const;
  void warn(Diagnostic warning) const;

 private:
  class Indexer;

  void find_constructs(const Stmt* statement, const FunctionDecl* function, const Construct*& parent);
  const Construct* add_construct(SourceLocation marker, const Expr* operands, Construct construct);
  void check_nesting(const Construct& construct) const;
  void check_jumps(const Construct& construct) const;
  void attach_routine(const Pragma& pragma);

  ASTContext& context_;
  Transcript& transcript_;
  llvm::DenseMap<SourceLocation, size_t> pieces_;
  llvm::DenseMap<SourceLocation, const Pragma*> markers_;
  std::deque<Construct> constructs_;
  std::map<const Stmt*, const Construct*> by_marker_;
  std::vector<const FunctionDecl*> functions_;  ///< Every declaration, templates' instances too.
  std::vector<const LambdaExpr*> lambdas_;
  std::vector<const VarDecl*> lambda_variables_;
  std::map<SourceLocation, const Pragma*> routines_;  ///< By the location of a declaration, which instances share.
};

}  // namespace acctune::frontend
