// Atomic updates that only combine a value into memory, so that their order and grouping are free.
#pragma once

#include <optional>
#include <vector>

#include "codegen/kernel.h"

namespace acctune::codegen {

/// memory = memory REDUCER operand
struct Accumulation {
  ir::Reducer reducer = ir::Reducer::Add;
  ir::Expr operand;
};

/// Only for what GPUs have one instruction for: sums, and bitwise operations on 32 bits.
std::optional<Accumulation> as_accumulation(const ir::Atomic& atomic);

/// An array that a kernel only accumulates into, by atomics of one kind whose old values it ignores.
struct AccumulatedArray {
  ir::VariableId variable{};
  ir::Reducer reducer = ir::Reducer::Add;
  ir::Type type = ir::Type::Void;
};

/// Another parameter may still lead into one of them, unless Facts::no_overlap.
std::vector<AccumulatedArray> find_accumulated_arrays(const Kernel& kernel);

}  // namespace acctune::codegen
