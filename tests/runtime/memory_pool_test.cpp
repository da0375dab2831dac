#include "runtime/data/memory_pool.h"

#include <gtest/gtest.h>

#include <random>

#include "runtime/device/devices.h"
#include "scoped_variable.h"

namespace acctune::runtime {
namespace {

TEST(MemoryPool, NeverLendsAByteTwice) {
  const auto device = open_device(DeviceKind::Multicore, 0);
  for (const auto source :
       {MemoryPool::Source::Device, MemoryPool::Source::FixedAddresses, MemoryPool::Source::Mapped}) {
    MemoryPool pool(*device, source);
    std::map<DeviceAddress, MemoryPool::Block> lent;
    std::mt19937 random(1);
    for (int step = 0; step < 3000; ++step) {
      if (lent.size() > random() % 60) lent.erase(std::next(lent.begin(), random() % lent.size()));
      const Bytes wanted(random() % (size_t{1} << random() % 24));
      MemoryPool::Block block = pool.allocate(wanted);
      const DeviceAddress begin = block.address();
      ASSERT_GE(block.size(), wanted);
      ASSERT_EQ(begin % 256, 0);
      const auto next = lent.lower_bound(begin);
      ASSERT_TRUE(next == lent.end() || begin + block.size().count() <= next->first);
      ASSERT_TRUE(next == lent.begin() || std::prev(next)->first + std::prev(next)->second.size().count() <= begin);
      lent.emplace(begin, std::move(block));
    }
    lent.clear();
    pool.trim();
    EXPECT_EQ(device->free_memory(), device->info().memory);
  }
}

TEST(MemoryPool, GivesUpWhatItKeptWhenTheDeviceIsFull) {
  constexpr size_t kMegabyte = 1U << 20U;
  const ScopedVariable memory("STAND_IN_MEMORY", std::to_string(64 * kMegabyte));
  const auto device = open_device(DeviceKind::Nvidia, 0);
  const size_t free = device->free_memory().count() / (2 * kMegabyte) * (2 * kMegabyte);
  MemoryPool pool(*device, MemoryPool::Source::Device);
  pool.allocate(Bytes(8 * kMegabyte));
  EXPECT_EQ(pool.idle(), Bytes(8 * kMegabyte));
  const MemoryPool::Block all = pool.allocate(Bytes(free));
  EXPECT_THROW(pool.allocate(Bytes(8 * kMegabyte)), OutOfMemory);
}

}  // namespace
}  // namespace acctune::runtime
