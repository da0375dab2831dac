// Other tests trust the stand-in to expose wrong CUDA. These check that it does.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <numeric>

#include "runtime/device/buffer.h"
#include "runtime/device/devices.h"
#include "runtime/jit/compiler.h"
#include "runtime/scoped_variable.h"

namespace acctune::runtime {
namespace {

using testing::Each;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr int kCount = 256;

class StandIn : public testing::Test {
 protected:
  /// Runs the body as a kernel over `int* data`, which starts as 0, 1, 2 and so on.
  std::vector<int> run(const std::string& body, int blocks, int threads) {
    const std::string source =
        "extern \"C\" __global__ void __launch_bounds__(256) entry(int* data, int* host) {" + body + "}";
    const auto program = device->load(compile(source, device->info().target).binary);
    std::vector<int> values(kCount);
    std::iota(values.begin(), values.end(), 0);
    const Buffer buffer(*device, Bytes(kCount * sizeof(int)));
    DeviceAddress data = buffer.address();
    int* host = values.data();
    std::array<void*, 2> parameters{&data, &host};
    stream->upload(data, host, buffer.size());
    stream->launch(program->function("entry"), blocks, threads, parameters.data());
    stream->download(host, data, buffer.size());
    stream->synchronise();
    return values;
  }

  void expect_fault(const std::string& body, const std::string& words) {
    EXPECT_THAT([&] { run(body, 1, 64); }, ThrowsMessage<DeviceFault>(HasSubstr(words)));
  }

  std::unique_ptr<Device> device = open_device(DeviceKind::Nvidia, 0);
  std::unique_ptr<Stream> stream = device->make_stream();
};

std::string reversal(const std::string& barrier) {
  return "__shared__ int tile[128]; int i = blockIdx.x * blockDim.x + threadIdx.x; tile[threadIdx.x] = data[i];" +
         barrier + "data[i] = tile[127 - threadIdx.x] + i - 256 * blockIdx.x;";
}

TEST_F(StandIn, SharesMemoryAcrossABarrier) { EXPECT_THAT(run(reversal("__syncthreads();"), 2, 128), Each(127)); }

TEST_F(StandIn, ShowsAMissingBarrier) { EXPECT_THAT(run(reversal(""), 2, 128), testing::Not(Each(127))); }

TEST_F(StandIn, ShufflesWithinPartsOfAWarp) {
  const auto sums = run(R"(
    const unsigned mask = 0xFFu << (threadIdx.x & 24);
    double sum = data[threadIdx.x];
    for (int step = 4; step > 0; step /= 2) sum += __shfl_xor_sync(mask, sum, step);
    data[threadIdx.x] = __shfl_sync(mask, sum + threadIdx.x % 8, 3, 8);)",
                        1, 40);
  for (int thread = 0; thread < 40; ++thread) EXPECT_EQ(sums[thread], thread / 8 * 64 + 28 + 3);
}

TEST_F(StandIn, KeepsNamedBarriersApartAndAtomicsWhole) {
  const auto values = run(R"(
    const int group = threadIdx.x / 64;
    for (int round = 0; round <= group; ++round) {
      for (int old = 0, seen; (seen = atomicCAS(&data[group], old, old + 1)) != old;) old = seen;
      __barrier_sync_count(1 + group, 64);
    }
    data[128 + threadIdx.x] = data[group];)",
                          1, 128);
  EXPECT_THAT(std::span(values).subspan(128, 64), Each(64));
  EXPECT_THAT(std::span(values).subspan(192, 64), Each(129));
}

TEST_F(StandIn, ReportsABarrierThatSomeThreadsMiss) {
  expect_fault("if (threadIdx.x < 60) __syncthreads();", "only 60 of 64 threads reached barrier 0");
}

TEST_F(StandIn, ReportsAShuffleThatSomeLanesMiss) {
  expect_fault("if (threadIdx.x != 33) data[0] = __shfl_sync(~0u, 1, 0);", "only 31 of 32 threads reached a shuffle");
}

TEST_F(StandIn, ReportsAnAccessPastAnAllocation) { expect_fault("data[193 + threadIdx.x] = 0;", "thread 63: access"); }

TEST_F(StandIn, ReportsAnAccessToHostMemory) { expect_fault("data[0] = *host;", "is not on the device"); }

TEST_F(StandIn, ReportsAMisalignedAccess) { expect_fault("*(double*)(data + 1) = 0;", "misaligned"); }

TEST_F(StandIn, InjectsAFaultIntoTheSelectedLaunches) {
  const ScopedVariable crash("STAND_IN_CRASH", "threads=64");
  EXPECT_EQ(run("data[5] = 9;", 1, 32)[5], 9);
  expect_fault("", "STAND_IN_CRASH");
}

TEST_F(StandIn, RefusesMoreThreadsThanTheLaunchBounds) { EXPECT_THROW(run("", 1, 512), UserError); }

TEST_F(StandIn, DelaysWorkUntilItIsAwaited) {
  const Buffer mapped(*device, Bytes(1), MemoryKind::Mapped);
  std::byte& cell = *pointer_to(mapped.address());
  cell = std::byte{1};
  stream->fill(mapped.address(), 2, Bytes(1));
  EXPECT_EQ(cell, std::byte{1});
  stream->synchronise();
  EXPECT_EQ(cell, std::byte{2});
}

}  // namespace
}  // namespace acctune::runtime
