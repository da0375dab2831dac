#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "codegen/launch.h"
#include "runtime/device/buffer.h"
#include "runtime/device/replay.h"

namespace acctune::runtime {

/// Iterations for code made with CodeOptions::sampled.
struct Sample {
  std::int64_t begin = 0;
  std::int64_t end = 0;
};

/// Launches generated code on one stream, and owns the memory that such launches borrow. For one thread at a time.
class Launcher {
 public:
  Launcher(Device& device, Stream& stream) : device_(device), stream_(stream) {}

  /// Allocates what the launch needs. launch() does so too; call this first to keep that out of a timing.
  void reserve(const codegen::KernelCode& code, const codegen::Geometry& geometry);

  void launch(Function function, const codegen::KernelCode& code, const codegen::Geometry& geometry,
              codegen::Arguments arguments, Sample sample = {});

  /// While it is on, launches are held back, so submit() must come before any other use of the stream.
  void set_replaying(bool is_on) {
    submit();
    is_replaying_ = is_on;
  }
  void submit() { replay_.submit(); }

  /// After the stream has been synchronised: the first fault that kernels have reported since the last call.
  std::optional<codegen::Fault> take_fault();

 private:
  void grow(Buffer& buffer, Bytes needed);

  Device& device_;
  Stream& stream_;
  Buffer scratch_;
  Buffer ticket_;
  Buffer fault_;
  std::vector<void*> parameters_;
  Replay replay_{stream_};
  bool is_replaying_ = false;
};

}  // namespace acctune::runtime
