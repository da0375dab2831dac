// Holds launches back, and sends a sequence that has come before as one graph, which costs the driver far less.
#pragma once

#include <unordered_map>
#include <vector>

#include "codegen/generate.h"
#include "runtime/device/device.h"

namespace acctune::runtime {

class Replay {
 public:
  explicit Replay(Stream& stream) : stream_(stream) {}

  /// `parameters` are those that codegen::bind_parameters gives for the code.
  void add(Function function, const codegen::KernelCode& code, std::int64_t gangs, std::span<void* const> parameters);
  /// Sends what is held back.
  void submit();

 private:
  /// Each launch is its function, gangs, threads and number of parameters, and then two words for each parameter.
  using Words = std::vector<std::uint64_t>;

  void launch_each(Stream& stream);

  Stream& stream_;
  Words held_;
  size_t count_ = 0;
  Words next_;
  std::vector<void*> parameters_;
  /// By the bytes of a sequence; null until it comes a second time.
  std::unordered_map<std::string, std::unique_ptr<Graph>> graphs_;
};

}  // namespace acctune::runtime
