#pragma once

#include <memory>
#include <string>
#include <vector>

#include "ir/module.h"

namespace acctune::codegen {

/// What a kernel does with one parameter: with a scalar itself, or with the memory behind a pointer.
struct ParameterUse {
  bool used = false;
  bool read = false;
  bool written = false;
  /// Its value decides the shape, the facts or the geometry of a launch. The runtime must put a deciding
  /// SharedScalar in Argument::value even if it lives on the device. Launches that agree in all deciding
  /// arguments (value and extent) can share one schedule, one KernelCode and one Geometry.
  bool deciding = false;
  /// What is written depends on a floating-point reduction, so schedules may differ by rounding.
  bool rounds_by_schedule = false;
  ir::Type written_type = ir::Type::Void;  ///< Void if it is written as several types.
};

struct KernelAnalysis;

/// One launch's worth of a region, with calls inlined: the unit that is scheduled, compiled and tuned.
struct Kernel {
  std::string name;   ///< Such as "main_16"; an identifier.
  Position position;  ///< Of the construct or, where it has several kernels, of this one's first statement.
  /// The database's key. It covers callees and promises, and is blind to positions, names and tuning clauses.
  std::string hash;
  ir::Region region;                    ///< Its parameters are those of the Outline.
  std::vector<ir::Function> functions;  ///< The recursive callees, which cannot be inlined.
  std::vector<ParameterUse> uses;       ///< By parameter.
  bool is_whole_region = true;
  std::vector<ir::Expr> conditions;  ///< Of the branches that it was cut out of. It tests them itself too.
  /// It writes through pointers that it loads, so any device memory may change; `untracked_writes` says how.
  bool writes_untracked_memory = false;
  ParameterUse untracked_writes;
  bool follows_loaded_pointers = false;  ///< It reads or writes through pointers that it loads.
  /// Atomics or gang-redundant effects let correct runs differ from each other and from sequential execution.
  bool is_order_dependent = false;
  bool prints = false;
  std::shared_ptr<const KernelAnalysis> analysis;
};

}  // namespace acctune::codegen
