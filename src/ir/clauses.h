// What directives say about a loop or a compute construct.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "ir/expr.h"

namespace acctune::ir {

/// What the program promises about a loop's iterations. Tuning never weakens or strengthens it.
enum class Promise : std::uint8_t {
  None,         ///< No loop directive reaches the loop.
  Auto,         ///< `auto`, or the default under `kernels`.
  Independent,  ///< `independent`, or the default under `parallel`, `serial` and in routines.
  Seq,
};

struct Levels {
  bool gang = false;
  bool worker = false;
  bool vector = false;

  bool any() const { return gang || worker || vector; }
  bool operator==(const Levels&) const = default;
};

/// Each is absent, a constant, or a variable that is a Value parameter of the region.
struct Sizes {
  Expr gangs;  ///< With gang dimensions, their product.
  Expr workers;
  Expr lanes;
};

/// The clauses that only tune a loop.
struct LoopClauses {
  Levels levels;
  Sizes sizes;                ///< The arguments of gang, worker and vector.
  int collapse = 1;           ///< On the outermost of the collapsed loops.
  std::vector<int> tile;      ///< As written, so innermost first; 0 stands for `*`.
  bool static_gangs = false;  ///< gang(static:), which ties iterations to gangs.
  std::vector<VariableId> cached;
  Expr static_chunk;  ///< As one of Sizes; absent for `*`.
};

enum class Reducer : std::uint8_t { Add, Multiply, Min, Max, BitAnd, BitOr, BitXor, And, Or };

/// The operator as C spells it in a reduction clause.
std::string_view to_string(Reducer reducer);

struct Field {
  std::int64_t offset = 0;
  Type type = Type::Void;
};

/// With no `fields`, a reduction into a scalar variable. Otherwise the variable is a pointer, and the reduction is
/// into every field of `count` elements that lie `stride` bytes apart from `first_byte` on.
struct Reduction {
  Reducer reducer = Reducer::Add;
  VariableId variable{};
  std::vector<Field> fields;
  Expr first_byte;  ///< Int64.
  Expr count;       ///< Int64.
  std::int64_t stride = 0;

  bool is_scalar() const { return fields.empty(); }
};

/// Where a loop's or a construct's directive stands, for writing tuned clauses back.
struct DirectiveSite {
  Position position;      ///< Of the directive's first line; line 0 if there is none.
  bool combined = false;  ///< The directive is both the construct's and its first loop's.
  /// The directive is spelt out in a source file, not made by a macro. For a loop without a directive:
  /// the loop begins its line in a source file, so that a directive can go above it.
  bool editable = false;

  bool exists() const { return position.line > 0; }
};

}  // namespace acctune::ir
