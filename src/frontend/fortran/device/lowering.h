// Lowers the statements and expressions of one region or procedure. Each group of methods has a file of its own.
#pragma once

#include <span>

#include "frontend/fortran/device/device_code.h"
#include "frontend/fortran/device/object.h"
#include "frontend/fortran/layout.h"

namespace acctune::frontend::fortran {

class RegionInputs;

/// A loop or another construct that `exit` or `cycle` may name. Its labels are made when first needed.
struct Enclosing {
  const Stmt* stmt = nullptr;
  std::optional<int> exit;
  std::optional<int> cycle;
};

/// The control flow of a region, or of a procedure while it is lowered or expanded in place.
struct Frame {
  const Unit* procedure = nullptr;  ///< Null for a region.
  std::map<int, int> labels;        ///< Those that some jump goes to, by the program's number.
  std::optional<int> end;           ///< Where `return` goes.
  std::vector<Enclosing> enclosing;
};

class Lowering {
 public:
  /// `region_inputs` gives a region what it names outside itself, and is null for a procedure.
  Lowering(DeviceCode& code, CodeBuilder& emitted, const Uses& used, RegionInputs* region_inputs)
      : device(code), builder(emitted), uses(used), inputs(region_inputs) {}

  DeviceCode& device;
  const Program& program = device.program;
  CodeBuilder& builder;
  const Uses& uses;
  RegionInputs* inputs;

  int line = 0;
  std::map<Path, Object> objects;  ///< What names stand for. Clauses change it for the length of a loop.
  std::deque<Frame> frames;
  std::map<std::string, ir::Expr> implied_indices;
  std::map<ModuleSize, ir::Expr> sizes;  ///< Those that the procedure is given.
  std::vector<ir::VariableId> cached;    ///< What the cache directives of the current loop name.
  /// The inner loops that a collapse or tile clause reaches, with that clause's directive.
  std::map<const Stmt*, const Construct*> reached;
  std::set<const Construct*> privatised;  ///< The loop directives around here whose private variables are declared.
  /// While an atomic update is lowered: its target, and the value that stands for it.
  std::optional<std::pair<const Expr*, Object>> atomic_target;
  /// Subscripts of a target that were evaluated before anything was assigned to it.
  std::map<const Expr*, Object> settled;

  // variables.cpp
  void move_to(int new_line);
  [[noreturn]] void refuse(std::string_view what, std::string advice = {}) const;
  /// The type in memory of a number or a logical value.
  ir::Type scalar_type(const Type& type) const;
  ir::Expr read(const Object& scalar) const;
  void write(const Object& scalar, const ir::Expr& value);
  /// New storage for an object of the type, length and bounds of `model`.
  Object allocate(const std::string& name, Object model);
  /// The type, length and bounds that a declaration gives.
  Object declared(const Symbol& symbol);
  /// Binds the path to a new, uninitialised variable like `model`.
  const Object& create(const Path& path, const Object& model);
  void declare_locals(const Scope& scope);
  void initialise_by_default(const Object& object);
  Object variable(const Path& path);
  Object component(const Object& record, const Symbol& symbol);
  /// Makes a descriptor for the pointer, and aims it at `target` if that is given.
  Object new_pointer(const Symbol& pointer, const Object* target);
  void aim(const ir::Expr& descriptor, const Object& target);

  // expressions.cpp
  /// Any expression. A scalar is read, and an array's elements are computed, only when they are used.
  Object evaluate(const Expr& expr);
  ir::Expr value(const Expr& expr) { return read(evaluate(expr)); }
  ir::Expr index(const Expr& expr) { return int64(value(expr)); }
  /// Applies a function of scalars to scalars, or to each element of arrays.
  static Object elementwise(const Type& type, std::vector<Object> operands,
                            std::function<Object(const std::vector<Object>&)> function);
  ir::Expr arithmetic(Op op, const ir::Expr& left, const ir::Expr& right);
  ir::Expr math(const std::string& name, const std::vector<ir::Expr>& arguments) const;
  /// An expression that is cheap to repeat.
  ir::Expr named(const ir::Expr& value);

  // constructors.cpp
  Object array_constructor(const Expr& expr);
  Object structure(const Expr& expr);
  /// A named constant, or a saved variable that nothing changes.
  Object constant(const Symbol& symbol);

  // strings.cpp
  void assign_string(const Object& target, const Object& source);
  /// Int32, with the sign of the difference.
  ir::Expr compare_strings(const Object& left, const Object& right);
  Object concatenate(const Object& left, const Object& right);

  // assignments.cpp
  /// Loops over every element, the first dimension innermost.
  void for_each(const std::vector<ir::Expr>& extents, const std::function<void(const Indices&)>& body);
  void when(const ir::Expr& condition, const std::function<void()>& body);
  /// Element by element, so the two must not overlap in any other way.
  void copy(const Object& target, const Object& source, const Object* mask = nullptr);
  /// A copy in new, contiguous memory.
  Object materialise(const Object& object);
  /// A designator that is about to be written, element by element. Its subscripts keep the values that they have now.
  Object evaluate_target(const Expr& target);
  void assign(const Stmt& stmt, const Object* mask = nullptr);
  void assign_pointer(const Stmt& stmt);
  void where(const Stmt& stmt, const Object* control = nullptr);
  void forall(const Stmt& stmt);

  // calls.cpp
  Object call(const Expr& expr);
  std::vector<ir::Variable> parameters_of(const Symbol& procedure) const;
  /// Lowers a procedure's statements here. Gives the value of a function whose result is a number or logical.
  ir::Expr run_procedure(const Unit& procedure, std::span<const ir::Expr> arguments);
  void bind_dummies(const Symbol& procedure, std::span<const ir::Expr> arguments);

  // statements.cpp
  /// Lowers the whole body of a region or a procedure.
  void run_frame(const Block& body, const Unit* procedure, const std::function<void()>& work);
  void statements(const Block& block);
  void place_label(int labelled_line);

  // loops.cpp
  /// `construct` is the loop's directive, or null.
  void loop(const Stmt& stmt, const Construct* construct);
  /// The loops of a `forall` header. The body gets each one's number of the iteration.
  void for_each_index(const Stmt& stmt, const std::function<void(const Indices&)>& body);

  // clauses.cpp
  /// The type, length and bounds of a variable, which take none of its data to the device.
  Object model_of(const Path& path);
  /// Binds the item of a private clause to new storage. `source` is the data of a firstprivate one.
  void make_private(const Item& item, const Object* source = nullptr);
  ir::Reduction reduction(const Path& path, directive::Operator written, const Item* item = nullptr);
  std::vector<ir::Reduction> reductions(const Construct& construct);
  int positive_constant(const Construct& construct, const directive::Text& argument) const;
  void atomic(const Construct& construct);
};

/// intrinsics.cpp: the intrinsic procedures that work element by element, and the inquiries.
Object intrinsic(Lowering& lowering, const Expr& call);
bool is_inquiry(const Expr& expr);
/// transformations.cpp: those that reduce or rearrange whole arrays.
bool is_transformation(const Expr& expr);
Object transformation(Lowering& lowering, const Expr& call);

}  // namespace acctune::frontend::fortran
