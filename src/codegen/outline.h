// Outlining turns a region into the kernels that run it. It depends on neither the device nor the input.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "codegen/arguments.h"
#include "codegen/kernel.h"
#include "support/units.h"

namespace acctune::codegen {

/// Who provides a parameter's argument.
enum class Origin : std::uint8_t {
  Host,       ///< The region's own parameters, which come first and keep their order.
  Global,     ///< A global that a callee uses; passed as an Array.
  Temporary,  ///< A local that several kernels share: temporary_bytes() of uninitialised device memory for the
              ///< length of the region, passed as an Array or as the cell of a SharedScalar.
  Counter,    ///< The counter of a loop around kernels, which for_each_launch sets.
};

struct OutlineParameter {
  std::string name;
  ir::Type type = ir::Type::Void;
  ir::Passing passing = ir::Passing::Value;
  Origin origin = Origin::Host;
  std::string symbol;  ///< Of a Global.
  size_t module = 0;   ///< Index of the module whose code names the Global.
  ir::Expr bytes;      ///< Of a Temporary.
  bool used = false;   ///< These three sum up the kernels' uses. Loops around kernels count as deciding uses.
  bool written = false;
  bool deciding = false;
  /// For a SharedScalar: `source` and `result` must be one cell of device memory. Otherwise `source` may be 0, and
  /// `result` may be host memory that the device can reach, which is written once at the end of one kernel.
  bool needs_device_cell = false;
};

/// Launches `kernel` or, if `loop` is set, runs `steps` once for each of its iterations.
struct Step {
  size_t kernel = 0;
  std::optional<ir::Loop> loop;
  std::vector<Step> steps;
};

struct Outline {
  std::vector<OutlineParameter> parameters;
  std::vector<Kernel> kernels;  ///< At least one.
  std::vector<Step> steps;
};

/// Outlines modules[home]->regions[region], looking for callees in that module and then in the others.
/// Throws UserError, at the call, for a function that no module has.
Outline outline_region(std::span<const ir::Module* const> modules, size_t home, size_t region);

/// Calls `launch` with each kernel's index in the order of execution, having set the Counter arguments.
void for_each_launch(const Outline& outline, std::span<Argument> arguments, const std::function<void(size_t)>& launch);

/// Whether the kernel stands in a branch that these arguments do not take, so that its launch can be left out.
bool is_branched_around(const Kernel& kernel, Arguments arguments);

Bytes temporary_bytes(const Outline& outline, size_t parameter, Arguments arguments);

/// Bytes from `begin` up to `end`, counted from where a pointer points.
struct ByteRange {
  std::int64_t begin = 0;
  std::int64_t end = 0;
};

struct ImpliedSection {
  ByteRange bytes;                ///< Empty if this launch touches nothing.
  std::optional<ByteRange> rows;  ///< If `bytes` holds pointers that the region follows: the range in every row.
  bool written = false;
};

/// The section of an Array parameter that the region's subscripts imply, or nullopt if they depend on data.
/// Only the scalar arguments are read.
std::optional<ImpliedSection> implied_section(const Outline& outline, size_t parameter, Arguments arguments);

/// A pointer in the record that a parameter leads to, which the region reads or writes through.
struct FollowedMember {
  std::int64_t offset = 0;
  std::string name;
  Position position;
  bool is_sure = false;  ///< No test stands in the way, and the region does not set it itself.
};

std::vector<FollowedMember> followed_members(const Outline& outline, size_t parameter, Arguments arguments);

}  // namespace acctune::codegen
