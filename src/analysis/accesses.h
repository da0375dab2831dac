// Every access to memory in a piece of code, as an object and a polynomial byte offset into it.
#pragma once

#include <optional>
#include <set>
#include <vector>

#include "analysis/guard.h"
#include "ir/module.h"
#include "ir/walk.h"

namespace acctune::analysis {

constexpr int kNoLoop = -1;

/// An integer that polynomials do not look into: a loop counter, a launch value, or anything else.
struct Atom {
  int scope = kNoLoop;    ///< The innermost loop in which it may change.
  std::set<int> depends;  ///< The loops whose counters it is computed from, as far as is known.
  ir::Expr launch_value;  ///< Set if the host can evaluate it.
  std::optional<Polynomial> lower;
  std::optional<Polynomial> upper;
  bool is_exact = false;  ///< It takes its bounds' values, and no data decides it.
};

/// The object that a pointer leads into.
struct Root {
  enum class Kind : std::uint8_t {
    Parameter,
    Local,    ///< The storage of `variable`.
    Row,      ///< The pointer was loaded from the parameter `variable`.
    Loaded,   ///< The pointer was loaded from other shared memory.
    Unknown,  ///< It may be derived from any of the others.
  };
  Kind kind = Kind::Unknown;
  ir::VariableId variable{};

  auto operator<=>(const Root&) const = default;
};

enum class Guarding : std::uint8_t { None, ByData, ByIndex };

/// One subscript of an array.
struct Index {
  Polynomial value;
  Polynomial stride;
};

struct Access {
  Root root;
  Polynomial offset;
  Polynomial row;  ///< For a Row: the offset that its pointer was loaded from.
  Polynomial size;
  /// Outermost first, if there are several, from the start of the object, and each steps over the whole of the next.
  /// Other values then mean another element, whatever the extents are.
  std::vector<Index> indices;
  ir::Type type = ir::Type::Void;  ///< Void for a copy of bytes.
  bool writes = false;
  bool is_atomic = false;
  Guarding guarding = Guarding::None;  ///< What decides whether it happens.
  std::vector<Polynomial> zeros;       ///< It happens only where each of these is zero.
  int loop = kNoLoop;                  ///< The innermost loop around it.
  GuardPointer guard;
  ir::Expr address;
  Position position;
};

struct LoopRange {
  int parent = kNoLoop;
  AtomId counter = 0;  ///< The counter itself if it steps by one, else the number of the iteration.
  std::optional<Polynomial> trips;
};

struct AccessMap {
  std::vector<Atom> atoms;
  std::vector<LoopRange> loops;  ///< By loop id.
  std::vector<Access> accesses;
  std::map<ir::VariableId, int> storage_scopes;  ///< The loop that each Local is declared in.

  /// Whether `inner` is `outer` or lies inside it. Everything lies inside kNoLoop.
  bool is_within(int inner, int outer) const;
};

/// Gives each loop its id, in source order.
void number_loops(ir::Block& body);

/// The loops must be numbered. `known` are the integer parameters whose values the host has at launch.
AccessMap map_accesses(const ir::Region& region, const ir::VariableSet& known);

}  // namespace acctune::analysis
