#pragma once

#include <memory>
#include <string>

#include "codegen/launch.h"
#include "runtime/device/device.h"

namespace acctune::runtime {

/// A kernel under one schedule, loaded on one device.
struct Variant {
  codegen::KernelCode code;
  std::unique_ptr<Program> program;
  Function function;
};

/// All that launches with the same deciding arguments share.
struct Plan {
  const codegen::Kernel* kernel = nullptr;
  const Variant* variant = nullptr;
  ir::Schedule schedule;
  ir::Shape shape;
  codegen::Geometry geometry;
  std::string record;  ///< Which record of the database gave the schedule; empty for the default.

  bool is_tuned() const { return !record.empty(); }
};

}  // namespace acctune::runtime
