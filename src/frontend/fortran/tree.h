// A checked Fortran source as plain values. flang/ makes it, so that nothing else has to include Flang.
// Names are in lower case. A line is the number, from 1, of a statement of the directive::FortranSource.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace acctune::frontend::fortran {

struct Construct;
struct Record;
struct Scope;
struct Symbol;

enum class Category : std::uint8_t { None, Integer, Real, Complex, Logical, Character, Derived };

struct Type {
  Category category = Category::None;
  int kind = 0;
  const Record* record = nullptr;
  bool is_polymorphic = false;
};

enum class Op : std::uint8_t {
  Absent,
  Unsupported,  ///< `text` names the construct.
  Constant,     ///< `integer`, `real` or `text`. A complex constant is a MakeComplex.
  Null,
  Name,
  Component,    ///< `symbol` of operand 0. An inherited component is reached through the parent components.
  Subscripted,  ///< Operand 0, then its subscripts.
  Triplet,      ///< Lower, upper, step; the first two may be absent.
  Substring,    ///< Parent, lower, upper.
  RealPart,
  ImaginaryPart,
  LowerBound,  ///< Of dimension `integer`, from 0.
  Extent,      ///< Likewise.
  Length,
  Convert,
  Parentheses,
  Negate,
  Not,
  Add,
  Subtract,
  Multiply,
  Divide,
  Power,
  Min,
  Max,
  Less,
  LessEqual,
  Equal,
  NotEqual,
  GreaterEqual,
  Greater,
  And,
  Or,
  Equivalent,
  NotEquivalent,
  MakeComplex,
  Concatenate,
  Intrinsic,     ///< The generic function or subroutine `text`, with an operand for each of its dummy arguments.
  Call,          ///< Of the specific procedure `symbol`; likewise.
  Array,         ///< Its elements in order, which may be arrays. `shape` is set if all are scalar constants.
  ImpliedDo,     ///< Over the index `text`: lower, upper, step, then the elements.
  ImpliedIndex,  ///< `text`.
  Structure,     ///< Its operands are Fields.
  Field,         ///< Operand 0 is the value of the component `symbol`.
};

struct Expr {
  Op op = Op::Absent;
  Type type;
  int rank = 0;
  std::vector<Expr> operands;
  const Symbol* symbol = nullptr;
  std::int64_t integer = 0;
  double real = 0;
  std::string text;
  std::vector<std::int64_t> shape;

  explicit operator bool() const { return op != Op::Absent; }
  const Expr& operator[](size_t operand) const { return operands[operand]; }
};

enum class Role : std::uint8_t { Other, Variable, Constant, Association, Procedure };
enum class Shape : std::uint8_t { Scalar, Explicit, AssumedSize, AssumedShape, Deferred, AssumedRank };
enum class Intent : std::uint8_t { Unknown, In, Out, InOut };

/// Either is absent if the declaration does not give it.
struct Bounds {
  Expr lower;
  Expr upper;
};

struct Symbol {
  std::string name;
  Role role = Role::Other;
  const Scope* owner = nullptr;
  int line = 0;  ///< Of its declaration; 0 in another file.
  Type type;
  Expr length;  ///< Of a character, unless it is assumed or deferred.
  Shape shape = Shape::Scalar;
  std::vector<Bounds> bounds;
  /// An initial value, what an associate name stands for, or the body of a statement function.
  Expr value;
  std::optional<std::string> binding_label;
  const Symbol* common_block = nullptr;
  std::int64_t common_offset = 0;
  Intent intent = Intent::Unknown;
  bool is_allocatable = false;
  bool is_pointer = false;
  bool is_target = false;  ///< Or otherwise reached by other means: volatile, in a namelist, equivalenced.
  bool is_equivalenced = false;
  bool is_contiguous = false;
  bool is_dummy = false;
  bool is_open_ended = false;  ///< A dummy array whose last extent is the literal 1, which old programs write for *.
  bool is_optional = false;
  bool is_value = false;
  bool is_saved = false;
  bool is_implicitly_typed = false;
  bool is_parent_component = false;
  bool is_faulty = false;  ///< Flang found its declaration wrong.

  // Of a procedure.
  std::vector<const Symbol*> dummies;  ///< Null for an alternate return. For a common block, its variables.
  const Symbol* result = nullptr;
  bool has_interface = false;
  bool is_external = false;
  bool is_elemental = false;
  bool is_pure = false;

  int rank() const { return static_cast<int>(bounds.size()); }
  /// Whether its data lies elsewhere than it does.
  bool is_indirect() const { return is_allocatable || is_pointer; }
};

struct Record {
  std::string name;
  std::vector<const Symbol*> components;  ///< In order, a parent component first.
  bool has_length_parameters = false;
  bool has_final = false;  ///< Of its own, or inherited.
};

struct Scope {
  enum class Kind : std::uint8_t { Global, Module, Program, Procedure, Other };

  Kind kind = Kind::Other;
  std::string name;  ///< For a submodule, its ancestor's.
  const Scope* parent = nullptr;
  const Symbol* symbol = nullptr;
  // The rest is empty for a scope of another file.
  int first_line = 0;
  int last_line = 0;
  std::map<std::string, const Symbol*> names;  ///< Those that it gets by `use` too, and common blocks as /name/.
  std::map<std::string, const Record*> types;
};

struct Stmt;
using Block = std::vector<Stmt>;

struct Branch {
  int line = 0;
  /// A condition or mask; or the values of a case, with Triplets for ranges. Empty for else and default.
  std::vector<Expr> tests;
  Block body;
};

/// A locality clause of `do concurrent`, for one variable.
struct Locality {
  const Symbol* inside = nullptr;
  const Symbol* outside = nullptr;
  std::string kind;  ///< "local", "local_init", or the operator of `reduce`.
};

struct Stmt {
  enum class Kind : std::uint8_t {
    Other,  ///< `name` says what. `branches` are the blocks that it holds.
    Continue,
    Assign,
    PointerAssign,  ///< Pointer, target, then a Triplet for each dimension whose bounds are given.
    Nullify,
    Call,
    If,
    Select,  ///< `exprs` has the selector.
    Where,
    Do,  ///< Counter, first, last, step.
    While,
    Concurrent,  ///< The mask, then counter, first, last and step for each index.
    Forall,      ///< Likewise.
    Block,
    Associate,  ///< `exprs` are the associate names.
    Cycle,
    Exit,
    Goto,
    ComputedGoto,
    ArithmeticIf,
    Return,
    Stop,
    Print,  ///< List-directed, to standard output.
    Allocate,
    Deallocate,
    Directive,  ///< `construct`, with the statements that it applies to as `body`.
  };

  Kind kind = Kind::Other;
  int line = 0;
  int end_line = 0;  ///< Of a construct's `end` statement. A loop that ends at a label has none.
  const Scope* scope = nullptr;
  std::string name;  ///< The name of a construct, or the one that cycle or exit gives.
  std::vector<Expr> exprs;
  Block body;
  std::vector<Branch> branches;
  std::vector<int> labels;
  std::vector<Locality> locality;
  /// Of input, output, allocate, deallocate and stop: its outermost expressions, and the variables that it may define.
  std::vector<Expr> reads;
  std::vector<Expr> defines;
  const Construct* construct = nullptr;
};

/// A main program, or a procedure that the file defines.
struct Unit {
  const Scope* scope = nullptr;
  int line = 0;
  int body_end = 0;  ///< The line of its `contains` or `end` statement.
  int end_line = 0;
  Block body;
};

struct Tree {
  std::deque<Scope> scopes;
  std::deque<Symbol> symbols;
  std::deque<Record> records;
  std::deque<Unit> units;
};

}  // namespace acctune::frontend::fortran
