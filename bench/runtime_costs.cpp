// What the runtime adds to a program. The regions and routines are those of a library built by `acctune cc`, so
// they go through libacctune.so as a user's do. Each benchmark is labelled with the device that it ran on.
#include <algorithm>
#include <chrono>
#include <random>

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include "c_program.h"
#include "openacc.h"
#include "runtime/device/cuda_context.h"
#include "runtime/device/devices.h"
#include "runtime/device/shared_library.h"
#include "runtime/jit/compiler.h"
#include "support/files.h"
#include "support/process.h"

namespace acctune::runtime {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::string_view kRegions = R"(
void empty_region(void) {
#pragma acc parallel num_gangs(1) vector_length(32)
  {}
}

void array_region(int n, double *restrict a, double *restrict b, double *restrict c) {
#pragma acc parallel loop present(a[0:n], b[0:n], c[0:n])
  for (int i = 0; i < n; i++) a[i] = b[i] + c[i];
}

double sum_region(int n, double *a) {
  double sum = 0;
#pragma acc parallel loop reduction(+:sum) present(a[0:n])
  for (int i = 0; i < n; i++) sum += a[i];
  return sum;
}
)";

// It starts the driver by itself first, so that what remains is ours. Loading the program counts as ours too.
constexpr std::string_view kStartingProgram = R"(
#include <dlfcn.h>
#include <openacc.h>
#include <stdio.h>
#include <time.h>

static double seconds(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec + 1e-9 * now.tv_nsec;
}

int main(int argc, char **argv) {
  static double a[1000];
  const double loading = seconds(CLOCK_PROCESS_CPUTIME_ID), start = seconds(CLOCK_MONOTONIC);
  void *driver = dlopen("libcuda.so.1", RTLD_NOW), *context;
  if (driver && !((int (*)(int))dlsym(driver, "cuInit"))(0))
    ((int (*)(void **, int))dlsym(driver, "cuDevicePrimaryCtxRetain"))(&context, 0);
  const double driver_done = seconds(CLOCK_MONOTONIC);
  if (argc > 1) acc_init(acc_device_default);
#pragma acc parallel loop
  for (int i = 0; i < 1000; i++) a[i] = i;
  printf("%f %f\n", loading + seconds(CLOCK_MONOTONIC) - driver_done, driver_done - start);
  return a[999] != 999;
}
)";

const SharedLibrary& regions() {
  static const auto& library = *new SharedLibrary(build_c_program(TemporaryFolder(), kRegions, {"-shared", "-fPIC"}));
  return library;
}

template <class Signature>
Signature* function(const char* name) {
  return reinterpret_cast<Signature*>(regions().get(name));
}

#define ROUTINE(name) function<decltype(name)>(#name)

void label(benchmark::State& state) {
  state.SetLabel(ROUTINE(acc_get_property_string)(0, acc_device_current, acc_property_name));
}

/// Bytes that are present for the length of a scope.
class Present {
 public:
  explicit Present(size_t bytes) : values_(bytes / sizeof(double), 1.0) { ROUTINE(acc_copyin)(data(), bytes); }
  Present(const Present&) = delete;
  Present& operator=(const Present&) = delete;
  ~Present() { ROUTINE(acc_delete)(data(), values_.size() * sizeof(double)); }

  double* data() { return values_.data(); }

 private:
  std::vector<double> values_;
};

/// An empty kernel, launched and waited for through the driver alone.
class BareLaunch {
 public:
  BareLaunch() {
    const Compiled compiled =
        compile("extern \"C\" __global__ void empty() {}", describe_device(DeviceKind::Nvidia, 0).target);
    cuda::check(context_->cuModuleLoadData(module_.out(), compiled.binary.data()), "load the kernel");
    cuda::check(context_->cuModuleGetFunction(&kernel_, module_.get(), "empty"), "find the kernel");
    cuda::check(context_->cuStreamCreate(stream_.out(), 0), "create a stream");
  }

  void operator()() const {
    cuda::check(driver_.cuLaunchKernel(kernel_, 1, 1, 1, 32, 1, 1, 0, stream_.get(), nullptr, nullptr), "launch");
    cuda::check(driver_.cuStreamSynchronize(stream_.get()), "wait");
  }

 private:
  const cuda::Driver& driver_ = cuda::driver();
  CudaContext context_{0};
  CudaHandle module_{context_, &cuda::Driver::cuModuleUnload};
  CudaHandle stream_{context_, &cuda::Driver::cuStreamDestroy_v2};
  cuda::Handle kernel_ = nullptr;
};

/// The time is the region's. On a GPU, bare launches take turns with it, so that drift hits both alike.
void time_beside_bare_launch(benchmark::State& state, const std::function<void()>& region) {
  constexpr int kBatch = 200;
  const auto time_of = [](const auto& launch) {
    const Clock::time_point start = Clock::now();
    for (int count = 0; count < kBatch; ++count) launch();
    return Microseconds(Clock::now() - start).count() / kBatch;
  };
  const auto median = [](std::vector<double>& times) {
    std::ranges::sort(times);
    return times[times.size() / 2];
  };
  std::optional<BareLaunch> bare;
  if (ROUTINE(acc_get_device_type)() == acc_device_nvidia) bare.emplace();
  region();
  std::vector<double> region_times;
  std::vector<double> bare_times;
  while (state.KeepRunning()) {
    state.SetIterationTime(region_times.emplace_back(time_of(region)) * 1e-6);
    if (bare) bare_times.push_back(time_of(*bare));
  }
  label(state);
  if (!bare) return;
  state.counters["bare_us"] = median(bare_times);
  state.counters["added_us"] = median(region_times) - median(bare_times);
}

void empty_region(benchmark::State& state) { time_beside_bare_launch(state, function<void()>("empty_region")); }

void array_region(benchmark::State& state) {
  auto* region = function<void(int, double*, double*, double*)>("array_region");
  Present a(256);
  Present b(256);
  Present c(256);
  time_beside_bare_launch(state, [&] { region(32, a.data(), b.data(), c.data()); });
}

void sum_region(benchmark::State& state) {
  auto* region = function<double(int, double*)>("sum_region");
  Present a(256);
  time_beside_bare_launch(state, [&] { region(32, a.data()); });
}

/// Each launch has a size that the runtime has not seen, as in a factorisation.
void resized_region(benchmark::State& state) {
  auto* region = function<void(int, double*, double*, double*)>("array_region");
  constexpr size_t kBytes = 1U << 20U;
  Present a(kBytes);
  Present b(kBytes);
  Present c(kBytes);
  int size = 1000;
  time_beside_bare_launch(state, [&] { region(++size, a.data(), b.data(), c.data()); });
}

void present_lookup(benchmark::State& state) {
  auto* is_present = ROUTINE(acc_is_present);
  auto* create = ROUTINE(acc_create);
  auto* remove = ROUTINE(acc_delete);
  std::vector<double> cells(state.range(0));
  for (const double& cell : cells) create(&cell, sizeof cell);
  std::minstd_rand random(1);
  while (state.KeepRunning()) benchmark::DoNotOptimize(is_present(&cells[random() % cells.size()], sizeof(double)));
  for (const double& cell : cells) remove(&cell, sizeof cell);
  label(state);
}

void pageable(benchmark::State& state, const char* routine) {
  const size_t bytes = state.range(0) << 20U;
  auto* copy = function<void(void*, size_t)>(routine);
  Present data(bytes);
  copy(data.data(), bytes);
  while (state.KeepRunning()) copy(data.data(), bytes);
  state.counters["GB"] = {1e-9 * bytes, benchmark::Counter::kIsIterationInvariantRate};
  label(state);
}

/// The time that a whole process adds to the driver's own start, up to the end of its first region.
void start_up(benchmark::State& state, bool is_cache_warm, bool calls_acc_init) {
  const TemporaryFolder folder;
  Command command{.arguments = {build_c_program(folder, kStartingProgram, {"-ldl"})},
                  .environment = {{"ACCTUNE_CACHE", is_cache_warm ? folder.path() / "cache" : ""}}};
  if (calls_acc_init) command.arguments.emplace_back("init");
  for_each_run(state, command, [&](const std::string& output) {
    size_t end = 0;
    state.SetIterationTime(std::stod(output, &end));
    state.counters["driver_ms"] = 1e3 * std::stod(output.substr(end));
  });
  label(state);
}

auto* add(const char* name, const std::function<void(benchmark::State&)>& measure, benchmark::TimeUnit unit) {
  return benchmark::RegisterBenchmark(fmt::format("runtime/{}", name).c_str(), measure)->Unit(unit);
}

[[maybe_unused]] const bool registered = [] {
  using benchmark::kMicrosecond;
  using benchmark::kMillisecond;
  add("launch/empty", empty_region, kMicrosecond)->UseManualTime()->Iterations(101);
  add("launch/three_arrays", array_region, kMicrosecond)->UseManualTime()->Iterations(101);
  add("launch/reduction", sum_region, kMicrosecond)->UseManualTime()->Iterations(101);
  add("launch/new_size", resized_region, kMicrosecond)->UseManualTime()->Iterations(21);
  add("present_lookup", present_lookup, benchmark::kNanosecond)
      ->RangeMultiplier(100)
      ->Range(100, 1'000'000)
      ->Iterations(1'000'000);
  for (const auto& [name, routine] :
       {std::pair("upload_MB", "acc_update_device"), {"download_MB", "acc_update_self"}}) {
    add(
        name, [routine](auto& state) { pageable(state, routine); }, kMillisecond)
        ->RangeMultiplier(4)
        ->Range(1, 256)
        ->UseRealTime();
  }
  const auto add_start_up = [](const char* name, bool is_cache_warm, bool calls_acc_init) {
    add(
        name, [=](auto& state) { start_up(state, is_cache_warm, calls_acc_init); }, kMillisecond)
        ->UseManualTime()
        ->Iterations(5);
  };
  add_start_up("start_up/warm_cache", true, false);
  add_start_up("start_up/warm_cache_acc_init", true, true);
  add_start_up("start_up/jit", false, false);
  return true;
}();

}  // namespace
}  // namespace acctune::runtime
