// Works out what expressions and statements do with memory. Whatever it does not understand becomes a barrier.
#pragma once

#include "frontend/device/functions.h"
#include "frontend/host_flow/flow_builder.h"

namespace acctune::frontend {

/// For one function.
class Effects {
 public:
  using Arguments = std::span<const Expr* const>;

  /// `declaration` is null for the initialisers of globals.
  Effects(FlowBuilder& builder, DeviceFunctions& device, const FunctionDecl* declaration, host::Function& function);

  /// Adds all that the statement does, at any depth, to `step`.
  void statement(const Stmt* stmt);
  /// The same for a constructor's initialisers, which come before its body,
  void construct_members();
  /// and for the destructors that follow a destructor's body.
  void destroy_members();
  void declare(const VarDecl* variable);

  /// Of a scalar. For a record or an array, its address.
  TermId value(const Expr* expr);
  TermId address(const Expr* expr);
  void access(TermId address, std::int64_t bytes, host::Use use, std::string index = {});
  void bar(std::string reason) const;
  void may_throw(std::string reason) const;

  FlowBuilder& flow;
  host::Step* step = nullptr;     ///< Gets the effects.
  host::Step* cleanup = nullptr;  ///< Gets what happens when the innermost block ends.
  /// Called for a directive that lies inside a statement.
  std::function<void(const Construct&)> meet_directive;
  /// The addresses that cannot be null: those that references and `this` hold.
  std::set<TermId> references;
  /// The variables that have been named with a scope or as a member.
  std::set<const Decl*> qualified;
  int this_variable = kNone;
  bool skips = false;  ///< A break, continue or goto has been met.

 private:
  // expressions.cpp
  TermId cast_value(const CastExpr* cast);
  TermId unary_value(const UnaryOperator* unary);
  TermId binary_value(const BinaryOperator* binary);
  TermId arithmetic(const BinaryOperator* binary);
  TermId choice(const AbstractConditionalOperator* conditional, llvm::function_ref<TermId(const Expr*)> evaluate);
  TermId member_address(const MemberExpr* member);
  TermId variable_address(const ValueDecl* declaration);
  TermId operator_address(const Expr* expr);
  TermId unknown(const Stmt* node);
  TermId read(const Expr* place);
  /// Both return the address of what they change.
  TermId assign(const BinaryOperator* assignment);
  TermId step_by_one(const UnaryOperator* unary);
  void touch(const Expr* place, TermId at, host::Use use);
  TermId load(TermId at, QualType type);
  TermId self();

  // objects.cpp
  void initialise(TermId at, QualType type, const Expr* expr);
  void initialise_list(TermId at, QualType type, Arguments parts);
  void store(TermId at, QualType type, TermId stored, std::string text = {}) const;
  void copy(TermId to, TermId from, QualType type);
  void copy_pointers(TermId to, TermId from, QualType type);
  void construct(TermId at, const CXXConstructExpr* construction);
  void destroy(TermId at, QualType type);
  TermId new_object(QualType type, int variable);
  TermId temporary(const Expr* expr);
  TermId allocate(const CXXNewExpr* expr);
  void release(const CXXDeleteExpr* expr);

  // statements.cpp
  void branches(const Stmt* stmt);
  void declare_all(const DeclStmt* declarations);
  void loop(const ForStmt* stmt);
  std::optional<std::pair<const VarDecl*, TermId>> counter_of(const ForStmt* stmt);
  void note_limit(const Expr* limit);
  void return_value(const Expr* expr);
  void conditionally(llvm::function_ref<void()> add);
  bool uses_all_counters(TermId address) const;

  // calls.cpp
  /// `result` is where a returned record goes.
  TermId call(const CallExpr* expr, TermId result = kNone);
  void name_callee(const FunctionDecl* callee, host::Call& made);
  TermId invoke(const FunctionDecl* callee, std::vector<TermId> leading, Arguments arguments);
  std::optional<TermId> system_call(const FunctionDecl* callee, const Expr* object, Arguments arguments, TermId result);
  /// Takes a function that only returns an expression of its parameters as a part of its caller.
  std::optional<TermId> expand_accessor(const FunctionDecl* callee, const Expr* object, Arguments arguments);
  TermId argument(const Expr* expr) { return expr->isGLValue() ? address(expr) : value(expr); }

  // library.cpp. Each gives nullopt, having done nothing, if it does not know the function.
  std::optional<TermId> library_call(const FunctionDecl* callee, Arguments arguments);
  std::optional<TermId> tabled_call(const FunctionDecl* callee, StringRef name, Arguments arguments);
  std::optional<TermId> memory_call(StringRef name, Arguments arguments);
  void read_argument(const Expr* expr);

  // containers.cpp, likewise. `result` is where a returned record goes.
  std::optional<TermId> standard_call(const FunctionDecl* callee, Arguments arguments, TermId result);
  std::optional<TermId> algorithm_call(StringRef name, Arguments arguments, TermId result);
  std::optional<TermId> container_call(const FunctionDecl* callee, const Expr* object, Arguments arguments,
                                       TermId result);
  std::optional<TermId> change_vector(StringRef name, const Expr* object, QualType type, Arguments arguments);
  std::optional<TermId> pointer_call(const FunctionDecl* callee, const Expr* object, Arguments arguments,
                                     TermId result);
  bool construct_vector(TermId at, const CXXConstructExpr* construction);
  bool construct_owner(TermId at, const CXXConstructExpr* construction);
  void may_allocate(QualType container, std::string what) const;
  void swap(const Expr* first, const Expr* second, QualType type);
  TermId held_pointer(TermId holder);
  TermId pointer_in(const Expr* expr);

  // inert_calls.cpp, likewise.
  TermId use_inert(const Expr* operand);
  std::optional<TermId> inert_call(const FunctionDecl* callee, const Expr* object, Arguments arguments, TermId result);

  DeviceFunctions& device_;
  const ASTContext& context_ = flow.program.context();
  const FunctionDecl* declaration_;
  host::Function& function_;
  llvm::DenseMap<const ValueDecl*, FieldDecl*> captures_;
  FieldDecl* captured_this_ = nullptr;
  int result_place_ = kNone;
  std::map<const VarDecl*, TermId> counters_;
  std::map<const Expr*, TermId> opaque_values_;
  /// The values, or for references the addresses, that an accessor has been given. Null stands for `this`.
  std::map<const ValueDecl*, TermId> given_;
  int accessors_ = 0;
  int conditions_ = 0;
  int loops_ = 0;
  int switches_ = 0;
  int calls_ = 0;
};

/// Whether no pointer lies in an object of the type.
bool holds_only_numbers(QualType type);
bool is_vector_of_numbers(const ASTContext& context, QualType type);
/// What a std::unique_ptr with the default deleter owns, or the elements of that; null for any other type.
QualType owned_by(QualType type);
/// Whether it is a class of the library that runs none of the user's code, and points to none of the user's data.
bool is_inert(QualType type);
/// The name of a class of the C++ library, or of the one that a pointer points to; empty for any other type.
StringRef library_class(QualType type);

}  // namespace acctune::frontend
