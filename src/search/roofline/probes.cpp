#include "search/roofline/probes.h"

#include <algorithm>

#include "runtime/device/buffer.h"
#include "search/deadline.h"

namespace acctune::search {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kCommonText = R"(
struct alignas(16) Quad { unsigned a, b, c, d; };
struct Probe { Quad *from, *to; unsigned long long count; };
)";

constexpr std::string_view kCudaText = R"(
template <class Real> static __device__ inline void multiply_and_add(const Probe& probe) {
  const Real factor = Real(probe.count) * Real(1e-12);
  Real values[8];
  for (int k = 0; k < 8; ++k) values[k] = Real(threadIdx.x + k);
  for (unsigned turn = 0; turn < (unsigned)probe.count; ++turn) {
#pragma unroll
    for (int k = 0; k < 256; ++k) {
      Real& value = values[k % 8];
      value = sizeof(Real) == 4 ? Real(::fmaf(value, factor, Real(1))) : Real(::fma((double)value, (double)factor, 1.0));
    }
  }
  Real sum = 0;
  for (int k = 0; k < 8; ++k) sum += values[k];
  if (sum < 0) probe.to->a = 1;
}
extern "C" __global__ void acctune_nothing(Probe probe) {}
extern "C" __global__ void acctune_single(Probe probe) { multiply_and_add<float>(probe); }
extern "C" __global__ void acctune_double(Probe probe) { multiply_and_add<double>(probe); }
extern "C" __global__ void acctune_copy(Probe probe) {
  const unsigned long long at = (unsigned long long)blockIdx.x * blockDim.x + threadIdx.x;
  probe.to[at] = probe.from[at];
}
extern "C" __global__ void acctune_read(Probe probe) {
  const Quad* own = probe.from + 4ULL * blockIdx.x * blockDim.x + threadIdx.x;
  unsigned bits = 0;
  for (int k = 0; k < 4; ++k) {
    const Quad quad = own[k * blockDim.x];
    bits |= quad.a | quad.b | quad.c | quad.d;
  }
  if (bits == 0) probe.to->a = 1;
}
)";

constexpr std::string_view kCpuText = R"(
template <class Real> static void multiply_and_add(const Probe& probe, long gangs) {
  typedef Real Lanes __attribute__((vector_size(16)));
  const Real factor = Real(probe.count) * Real(1e-12);
#pragma omp parallel for
  for (long gang = 0; gang < gangs; ++gang) {
    Lanes values[8], sum = {};
    for (int k = 0; k < 8; ++k) values[k] = sum + Real(gang + k);
    for (unsigned long long turn = 0; turn < probe.count * 256 * 32 / (16 / sizeof(Real)); ++turn) {
#pragma GCC unroll 8
      for (int k = 0; k < 8; ++k) values[k] = values[k] * factor + Real(1);
    }
    for (int k = 0; k < 8; ++k) sum += values[k];
    for (unsigned lane = 0; lane < 16 / sizeof(Real); ++lane) if (sum[lane] < 0) probe.to->a = 1;
  }
}
extern "C" void acctune_nothing(void**, long gangs) {
#pragma omp parallel for
  for (long gang = 0; gang < gangs; ++gang) asm volatile("");
}
extern "C" void acctune_single(void** parameters, long gangs) { multiply_and_add<float>(*(Probe*)parameters[0], gangs); }
extern "C" void acctune_double(void** parameters, long gangs) { multiply_and_add<double>(*(Probe*)parameters[0], gangs); }
extern "C" void acctune_copy(void** parameters, long gangs) {
  const Probe probe = *(Probe*)parameters[0];
#pragma omp parallel for
  for (long at = 0; at < gangs * 256; ++at) probe.to[at] = probe.from[at];
}
extern "C" void acctune_read(void** parameters, long gangs) {
  const unsigned* words = &((Probe*)parameters[0])->from->a;
  unsigned bits = 0;
#pragma omp parallel for simd reduction(| : bits)
  for (long at = 0; at < gangs * 4096; ++at) bits |= words[at];
  if (bits == 0) ((Probe*)parameters[0])->to->a = 1;
}
)";

// As in the texts above.
constexpr int kThreads = 256;
constexpr std::int64_t kCopiedByGang = 4096;
constexpr std::int64_t kReadByGang = 4 * kCopiedByGang;
constexpr double kOperationsOfGangInTurn = 2.0 * 256 * kThreads;
struct Probe {
  runtime::DeviceAddress from = 0;
  runtime::DeviceAddress to = 0;
  std::uint64_t count = 0;
};

constexpr std::int64_t kLargestBuffer = 1 << 30;
constexpr std::uint64_t kMostTurns = 1 << 12;
/// Stands in for a time that the device's clock is too coarse to show.
constexpr Microseconds kShortest = 1ns;

/// Each probe grows until it is as large as it may be, or takes long enough.
class Prober {
 public:
  Prober(runtime::Device& device, const std::string& binary) : device_(device), program_(device.load(binary)) {}

  DeviceLimits measure() {
    constexpr int kEmptyLaunches = 25;
    limits_.launch = shortest("acctune_nothing", 1, {}, kEmptyLaunches);
    measure_memory();
    limits_.single_operations = arithmetic_rate("acctune_single");
    limits_.double_operations = arithmetic_rate("acctune_double");
    return limits_;
  }

 private:
  bool is_gpu() const { return device_.info().kind == runtime::DeviceKind::Nvidia; }

  Microseconds shortest(const char* entry, std::int64_t gangs, Probe probe, int launches = 3) {
    const runtime::Function function = program_->function(entry);
    void* parameter = &probe;
    std::vector<std::unique_ptr<runtime::Event>> events(2 * static_cast<size_t>(launches));
    for (auto& event : events) event = device_.make_event(runtime::EventUse::Timing);
    const Stopwatch watch;
    for (size_t first = 0; first < events.size(); first += 2) {
      stream_->record(*events[first]);
      stream_->launch(function, gangs, kThreads, &parameter);
      stream_->record(*events[first + 1]);
    }
    stream_->synchronise();
    is_long_enough_ = watch.elapsed() > launches * (is_gpu() ? 4ms : 20ms);
    Microseconds best = Microseconds::max();
    for (size_t first = 0; first < events.size(); first += 2)
      best = std::min(best, events[first + 1]->since(*events[first]));
    return best;
  }

  double rate(double amount, Microseconds time) const {
    return amount / std::max({time - limits_.launch, time / 2, kShortest}).count();
  }

  void measure_memory() {
    const auto most = std::min(kLargestBuffer, static_cast<std::int64_t>(device_.free_memory().count() / 4));
    const auto cache = static_cast<std::int64_t>(device_.info().target.last_level_cache.count());
    // A hiccup must not end it while the data still fits in a GPU's cache.
    std::int64_t size = std::min(is_gpu() ? round_up(4 * cache, kReadByGang) : std::int64_t{16} << 20, most);
    for (; size <= most; size *= 4) {
      const runtime::Buffer from(device_, Bytes(size));
      const runtime::Buffer to(device_, Bytes(size));
      for (const runtime::Buffer* buffer : {&from, &to}) stream_->fill(buffer->address(), 1, buffer->size());
      const Probe probe{from.address(), to.address()};
      const auto bytes = static_cast<double>(size);
      limits_.read_bytes = rate(bytes, shortest("acctune_read", size / kReadByGang, probe));
      limits_.copied_bytes = rate(2 * bytes, shortest("acctune_copy", size / kCopiedByGang, probe));
      if (is_long_enough_) break;
    }
  }

  double arithmetic_rate(const char* entry) {
    const runtime::Buffer unused(device_, Bytes(kCopiedByGang));
    const codegen::Target& target = device_.info().target;
    const int gangs = target.processors * (is_gpu() ? target.max_threads_per_processor / kThreads : 1);
    double best = 0;
    for (std::uint64_t turns = 1; turns <= kMostTurns; turns *= 4) {
      const Microseconds time = shortest(entry, gangs, {.to = unused.address(), .count = turns});
      best = rate(kOperationsOfGangInTurn * gangs * static_cast<double>(turns), time);
      if (is_long_enough_) break;
    }
    return best;
  }

  runtime::Device& device_;
  std::unique_ptr<runtime::Program> program_;
  std::unique_ptr<runtime::Stream> stream_ = device_.make_stream();
  DeviceLimits limits_;
  bool is_long_enough_ = false;
};

}  // namespace

std::string probe_source(const codegen::Target& target) {
  return std::string(kCommonText).append(target.kind == codegen::TargetKind::Cuda ? kCudaText : kCpuText);
}

DeviceLimits measure_limits(runtime::Device& device, const std::string& binary) {
  return Prober(device, binary).measure();
}

}  // namespace acctune::search
