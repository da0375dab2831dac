// Lowers the statements and expressions of one region or function. Each group of methods has a file of its own.
#pragma once

#include "frontend/device/builder.h"
#include "frontend/device/functions.h"

namespace acctune::frontend {

class RegionInputs;

/// A contiguous part of an array, in bytes from the element whose subscripts are all 0.
struct Section {
  ir::Expr first_byte;
  ir::Expr bytes;
  QualType element;  ///< What is left when all array dimensions are taken off.
};

class Lowering {
 public:
  /// `inputs` gives a region what it names outside itself, and is null for a function.
  Lowering(DeviceFunctions& all_functions, Builder& code, const FunctionDecl* owner, RegionInputs* region_inputs)
      : functions(all_functions), builder(code), function(owner), inputs(region_inputs) {}

  DeviceFunctions& functions;
  const Program& program = functions.program();
  ASTContext& context = program.context();
  Builder& builder;
  const FunctionDecl* function;
  RegionInputs* inputs;

  ir::Expr result;                   ///< Where a function that returns a record builds it.
  std::map<DataPath, Place> places;  ///< What names stand for. Clauses change it for the length of a loop.
  const Lowering* caller = nullptr;  ///< Set while a function is inlined.
  int* inlined_calls = nullptr;      ///< Shared by all that one outermost call inlines.
  std::optional<int> switch_end;     ///< Where `break` goes, if not out of a loop.
  int loop_depth = 0;
  std::vector<ir::VariableId> cached;  ///< What the cache directives of the current loop name.
  /// The inner loops that a collapse or tile clause reaches, with that clause's directive.
  std::map<const Stmt*, const Construct*> reached;
  std::set<const Construct*> privatised;  ///< The loop directives whose private variables are declared.
  /// While an atomic update is lowered: its target, and the variable that stands for it.
  std::optional<std::pair<const Expr*, ir::Expr>> atomic_target;

  // objects.cpp
  ir::Type type_of(QualType type, SourceLocation location) const;
  ir::Type type_of(const Expr* expr) const { return type_of(expr->getType(), expr->getExprLoc()); }
  ir::Variable describe(const DataPath& path, QualType type, SourceLocation location) const;
  ir::Expr size_of(QualType type);
  int alignment_of(QualType type) const;
  /// Absent if the type does not say.
  ir::Expr extent_of(const ArrayType* array);
  /// Evaluates the lengths of the variable-length arrays in a type, as its declaration does.
  void fix_extents(QualType type);
  Place object_at(const ir::Expr& address, QualType type) const;
  Place temporary(QualType type, SourceLocation location);
  /// A new, uninitialised object, to which the path is bound.
  Place create(const DataPath& path, QualType type, SourceLocation location);
  void bind(const DataPath& path, const Place& place) { places.insert_or_assign(path, place); }
  /// Binds `this` or, in a lambda, the captures.
  void bind_object(const ir::Expr& object);
  Place field_of(const ir::Expr& record, const FieldDecl* field) const;
  void declare(const VarDecl* variable);
  Place named(const Expr* mention);
  /// Whether the path starts at something that a region gets from the host.
  bool is_input(const DataPath& path) const;

  // expressions.cpp
  /// Any expression. Its side effects are emitted.
  Place place(const Expr* expr);
  ir::Expr value(const Expr* expr);
  ir::Expr condition(const Expr* expr) { return ir::cast(ir::Type::Bool, value(expr)); }
  ir::Expr address(const Expr* expr) { return builder.address(place(expr)); }
  void discard(const Expr* expr);
  std::optional<ir::Expr> constant(const Expr* expr) const;
  /// What ++, -- or a compound assignment makes of `old`.
  ir::Expr updated(const Expr* update, const ir::Expr& old, const ir::Expr& operand);

  // initialisers.cpp
  /// Fills a new object of the type. For a reference, that object is a pointer.
  void initialise(const Place& object, QualType type, const Expr* initialiser);
  void initialise_members(const CXXConstructorDecl* constructor);
  void copy(const ir::Expr& destination, const ir::Expr& source, QualType type);

  // calls.cpp
  /// A record result is built at `destination`.
  Place call(const CallExpr* expr, const ir::Expr& destination = {});
  void construct(const ir::Expr& object, const CXXConstructExpr* expr);

  // statements.cpp
  void statement(const Stmt* stmt);
  ir::Block block(const Stmt* stmt) {
    return builder.collect([&] { statement(stmt); });
  }
  /// The body of a loop, to which `break` and `continue` refer.
  ir::Block loop_body(llvm::function_ref<void()> work);
  void while_loop(const Stmt* declaration, const Expr* test, llvm::function_ref<void()> body, const Expr* step);

  // loops.cpp
  /// `construct` is the loop's directive, or null.
  void loop(const Stmt* stmt, const Construct* construct);

  // clauses.cpp
  Section section(const Item& item);
  /// Binds the item of a private clause to new storage. `source` is the data of a firstprivate one.
  void make_private(const Item& item, const ir::Expr& source = {});
  std::vector<ir::Reduction> reductions(const Construct& construct);
  /// The value of a clause's argument, which must be a positive constant.
  int positive_constant(const Construct& construct, const directive::Text& argument) const;

  // atomics.cpp
  void atomic(const Construct& construct);

  std::map<const OpaqueValueExpr*, Place> opaque_values;
  std::map<const Expr*, ir::Expr> extents;  ///< By a variable-length array's size expression.
  std::map<const void*, int> labels;        ///< By label declaration or case.
};

/// Whether the function takes `this`.
inline bool has_object(const FunctionDecl* function) {
  const auto* method = dyn_cast<CXXMethodDecl>(function);
  return method != nullptr && method->isImplicitObjectMemberFunction();
}

/// library.cpp: a call of a function of the C library or a builtin, if devices have it.
std::optional<Place> library_call(Lowering& lowering, const CallExpr* call);

/// Whether two expressions are written alike and name the same things.
bool is_same_expr(const ASTContext& context, const Expr* first, const Expr* second);

}  // namespace acctune::frontend
