// Runs variants of one captured launch, through the same launch path as a program, and checks what they write.
#pragma once

#include <map>
#include <memory>

#include "runtime/device/launcher.h"
#include "search/replay/image.h"
#include "search/replay/protocol.h"

namespace acctune::search {

class Replayer {
 public:
  Replayer(runtime::Device& device, std::span<const ir::Module> modules, const runtime::Profile& profile, Open open);

  /// The answer to Open.
  Reply establish_reference();
  Reply answer(const CheckSequential& request);
  Reply answer(const Measure& request);
  Reply answer(const Race& request);
  Reply answer(const MeasureEnergy& request);

 private:
  struct Loaded {
    std::shared_ptr<runtime::Program> program;
    runtime::Function function;
    codegen::KernelCode code;
    codegen::Geometry geometry;
  };

  Loaded load(const Variant& variant, const codegen::CodeOptions& options = {});
  /// Queues a launch between a pair of events, which `slot` chooses.
  void enqueue(const Loaded& loaded, size_t slot, runtime::Sample sample = {});
  Microseconds time_in(size_t slot);
  /// Runs it on memory as that is, and waits. Throws DeviceFault if an assertion in it fails.
  Microseconds run(const Loaded& loaded, runtime::Sample sample = {});
  /// Queues what makes a launch find its input, and the cache, as in the program.
  void prepare_launch();
  /// Times `rounds` launches of each in turns, every one on the captured input.
  std::vector<std::vector<Microseconds>> time(std::span<const Loaded> variants, size_t rounds);
  Microseconds typical_time(const Loaded& loaded, Microseconds estimate);
  std::string choose_cache_state(const Loaded& baseline, Microseconds estimate);
  void set_cold(bool cold);
  Reply check_samples(const Loaded& sequential, Microseconds allowed);
  Reply judge(Role role, Reply if_equal);

  runtime::Device& device_;
  const runtime::Profile& profile_;
  Open open_;
  Problem problem_;
  std::unique_ptr<runtime::Stream> stream_;
  runtime::Launcher launcher_;
  Comparer comparer_;
  Image image_;
  std::vector<std::unique_ptr<runtime::Event>> events_;
  runtime::Buffer cache_filler_;  ///< Empty if launches are timed warm.
  std::string last_binary_;
  std::shared_ptr<runtime::Program> last_program_;
  Bytes baseline_local_memory_;
};

}  // namespace acctune::search
