// What lowering tells the host about launching the code that it made.
#pragma once

#include <map>
#include <vector>

#include "ir/expr.h"

namespace acctune::codegen {

/// One parameter of the generated function.
struct Slot {
  enum class Kind : std::uint8_t {
    Value,
    Source,
    Result,
    ExtentBegin,
    ExtentEnd,
    Derived,
    Scratch,
    Ticket,
    Fault,
    SampleBegin,
    SampleEnd
  };
  Kind kind = Kind::Value;
  size_t index = 0;  ///< Of an argument or of a derived value.
  ir::VariableId variable{};
  bool is_restrict = false;
};

/// A value that the host works out once, so that no thread has to.
struct Derived {
  enum class Kind : std::uint8_t {
    Value,
    Multiplier,  ///< These two turn a division by `value` into a multiplication.
    Shift,
    AreaOffset,  ///< Where the scratch area number `value` begins.
  };
  Kind kind = Kind::Value;
  ir::Expr value;

  bool operator==(const Derived&) const = default;
};

/// A part of the scratch memory.
struct Area {
  ir::Expr bytes;
  bool is_per_gang = true;
};

struct Signature {
  std::vector<Slot> slots;
  std::vector<Derived> derived;
  std::vector<Area> areas;
  ir::Expr tickets;             ///< Absent for one.
  std::vector<ir::Expr> tiles;  ///< Of each nest that is spread over gangs; absent if data decides it.
  ir::Expr pinned_gangs;
  bool takes_any_gangs = false;                                 ///< False: the code needs a gang for every tile.
  bool wants_few_gangs = false;                                 ///< Each gang costs memory or time of its own.
  std::map<ir::VariableId, std::pair<size_t, ir::Type>> known;  ///< The arguments that the expressions read.
};

}  // namespace acctune::codegen
