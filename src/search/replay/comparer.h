// Compares device memory where it lies, at the speed of that memory.
#pragma once

#include <memory>
#include <string>

#include "ir/type.h"
#include "runtime/device/buffer.h"

namespace acctune::search {

using runtime::DeviceAddress;

/// How far values may be from the expected ones. The default asks for the same bits.
struct Leeway {
  ir::Type type = ir::Type::UInt8;  ///< Float32 or Float64; Void for a mix of them and other data.
  double single = 0;                ///< The relative bounds for each precision.
  double twice = 0;
  double scale = 0;  ///< Smaller values are allowed the error of one this large, since they may be sums that cancel.
};

struct Differences {
  std::uint64_t count = 0;   ///< Of values or, where bits are compared, of 8-byte words.
  std::uint64_t first = 0;   ///< The byte offset of the first.
  double largest_error = 0;  ///< Relative, of the values that are within the leeway.
};

/// The text to compile for a Comparer.
std::string comparer_source(const codegen::Target& target);

class Comparer {
 public:
  Comparer(runtime::Device& device, runtime::Stream& stream, const std::string& binary);

  /// Unless `before` is 0, only the values in which `actual` differs from it are compared.
  /// All three addresses must be equally aligned.
  Differences compare(DeviceAddress actual, DeviceAddress expected, DeviceAddress before, Bytes size,
                      const Leeway& leeway);

  /// Queues a read of the memory, which pushes other data out of the cache and leaves nothing to write back.
  void read_through(DeviceAddress address, Bytes size);

 private:
  void launch(DeviceAddress actual, DeviceAddress expected, DeviceAddress before, Bytes size, Leeway leeway);

  const codegen::Target& target_;
  runtime::Stream& stream_;
  std::unique_ptr<runtime::Program> program_;
  runtime::Function function_;
  runtime::Buffer tally_;
};

}  // namespace acctune::search
