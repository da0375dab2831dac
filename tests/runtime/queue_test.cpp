// The stand-in does nothing until it is waited for, so each of these fails if a wait is missing.
#include "api_fixture.h"
#include "runtime/data/mapping.h"
#include "runtime/device/cuda_driver.h"
#include "runtime/selection.h"
#include "scoped_variable.h"

namespace acctune::runtime {
namespace {

using Queues = ApiTest;

TEST_F(Queues, ADownloadDoesNotStopTheHostAndArrivesAtTheWait) {
  std::vector<int> a = counting(4);
  acc_copyin(a.data(), 16);
  a[1] = -1;
  acc_update_self_async(a.data(), 16, 3);
  acc_wait(4);
  EXPECT_EQ(a[1], -1);
  acc_wait(3);
  EXPECT_EQ(a[1], 1);
}

TEST_F(Queues, AWaitCoversWhatTheQueueWaitedFor) {
  std::vector<int> a = counting(4);
  acc_copyin_async(a.data(), 16, 1);
  a[1] = -1;
  acc_wait_async(1, 2);
  acc_copyout_async(a.data(), 16, 2);
  acc_wait_all_async(5);
  acc_wait(5);
  EXPECT_EQ(a[1], 1);
}

TEST_F(Queues, AnUploadSeesAnEarlierDownloadOfItsData) {
  std::vector<int> a = counting(4);
  const std::vector<int> b(4);
  acc_copyin(a.data(), 16);
  void* other = acc_create(b.data(), 16);
  a[1] = -1;
  acc_update_self_async(a.data(), 16, 1);
  acc_memcpy_to_device_async(other, a.data(), 16, 1);
  acc_wait(1);
  EXPECT_EQ(device_copy(b[1]), 1);
}

TEST_F(Queues, AnUploadWithGapsSeesAnEarlierDownloadToPinnedMemory) {
  acc_init(acc_device_nvidia);
  void* pinned = nullptr;
  ASSERT_EQ(cuda::driver().cuMemHostAlloc(&pinned, 16, 0), 0);
  const auto* a = static_cast<const int*>(pinned);
  acc_copyin(a, 16);
  set_on_device(a[2], 9);
  acc_update_self_async(pinned, 16, 1);
  const acctune_order same_queue{.async = 1, .wait_device = -1};
  update({item<int>(ACCTUNE_UPDATE_DEVICE, "a", a, {{0, 2, 8, 0}})}, &same_queue);
  acc_wait(1);
  EXPECT_EQ(device_copy(a[2]), 9);
  cuda::driver().cuMemFreeHost(pinned);
}

TEST_F(Queues, TestingEndsAndCountsAsAWait) {
  std::vector<int> a = counting(4);
  acc_copyin(a.data(), 16);
  a[1] = -1;
  acc_copyout_async(a.data(), 16, 2);
  EXPECT_EQ(acc_async_test_all(), 0);
  std::array queues{static_cast<int>(acc_async_sync), 2};
  EXPECT_EQ(acc_wait_any(2, queues.data()), 1);
  EXPECT_EQ(a[1], 1);
  EXPECT_EQ(acc_async_test(2), 1);
  EXPECT_EQ(acc_wait_any(1, queues.data()), -1);
}

TEST_F(Queues, MemoryIsNotReusedWhileAQueueHasWorkOnIt) {
  std::vector<int> a = counting(4);
  const std::vector<int> b = counting(4, 10);
  acc_copyin_async(a.data(), 16, 1);
  acc_delete_async(a.data(), 16, 1);
  acc_copyin(b.data(), 16);
  acc_wait(1);
  EXPECT_EQ(device_copy(b[0]), 10);
}

TEST_F(Queues, DataLeavesOnlyAfterTheQueuesThatUseIt) {
  std::vector<int> a = counting(4);
  acc_create(a.data(), 16);
  acc_update_device_async(a.data(), 16, 1);
  a[1] = -1;
  acc_copyout(a.data(), 16);
  EXPECT_EQ(a[1], 1);
}

TEST_F(Queues, SynchronousWorkWaitsForDataThatIsStillArriving) {
  const std::vector<int> a = counting(4, 20);
  acc_copyin_async(a.data(), 16, 1);
  EXPECT_EQ(device_copy(a[1]), 21);
}

TEST_F(Queues, AsynchronousWorkWaitsForDataThatAnotherThreadIsSending) {
  const std::vector<int> a = counting(4, 30);
  const Item sent = whole(ACCTUNE_COPYIN, a);
  DeviceAddress device = 0;
  {
    // It gives up the lock before its copy is done, as it does to wait.
    Operation unfinished(*context_of(current_device()), {"another thread"}, acc_async_sync);
    device = enter(unfinished, {&sent, 1}, Holder::EnterData).front().place.device;
  }
  std::vector<int> b(4);
  acc_memcpy_from_device_async(b.data(), pointer_to(device), 16, 1);
  acc_wait(1);
  EXPECT_EQ(b, a);
}

TEST_F(Queues, TheDefaultQueueCanBeChanged) {
  std::vector<int> a = counting(4);
  acc_copyin(a.data(), 16);
  a[1] = -1;
  const int initial = acc_get_default_async();
  EXPECT_GE(initial, 0);
  acc_set_default_async(6);
  acc_update_self_async(a.data(), 16, acc_async_noval);
  acc_set_default_async(acc_async_default);
  acc_wait(6);
  EXPECT_EQ(a[1], 1);
  EXPECT_EQ(acc_get_default_async(), initial);
}

TEST_F(Queues, AProgramCanAddItsOwnWorkToAStream) {
  std::vector<int> a = counting(4);
  const auto device = reinterpret_cast<cuda::Address>(acc_copyin(a.data(), 16));
  ASSERT_EQ(cuda::driver().cuMemsetD8Async(device, 0, 16, acc_get_cuda_stream(90)), 0);
  acc_wait(90);
  EXPECT_EQ(device_copy(a[3]), 0);

  cuda::Handle own = nullptr;
  ASSERT_EQ(cuda::driver().cuStreamCreate(&own, 0), 0);
  EXPECT_EQ(acc_set_cuda_stream(91, own), 1);
  acc_update_device_async(a.data(), 16, 91);
  ASSERT_EQ(cuda::driver().cuStreamSynchronize(own), 0);
  EXPECT_EQ(device_copy(a[3]), 3);
}

TEST_F(Queues, ThePoolSparesTheDriver) {
  const std::vector<int> small(100);
  const std::vector<int> large(500'000);
  const auto cycle = [&] { data({whole(ACCTUNE_CREATE, small), whole(ACCTUNE_CREATE, large)}, [] {}); };
  cycle();
  const long allocations = stand_in_count("allocations");
  for (int round = 0; round < 10; ++round) cycle();
  EXPECT_EQ(stand_in_count("allocations"), allocations);
}

void use_two_gpus() {
  const std::vector<int> a = counting(4);
  std::vector<int> b(4);
  acc_set_device_num(2, acc_device_nvidia);
  acc_copyin(a.data(), 16);
  const long started = stand_in_count("contexts");
  acc_set_device_num(1, acc_device_nvidia);
  const int is_shared = acc_is_present(a.data(), 16);
  acc_create(b.data(), 16);
  acc_memcpy_d2d_async(b.data(), a.data(), 16, 1, 2, 7);
  acc_wait_device(7, 2);
  acc_copyout(b.data(), 16);
  std::fprintf(stderr, "started %ld, shared %d, copied %d, on %d", started, is_shared, b[3],
               acc_get_device_num(acc_device_nvidia));
  std::exit(0);
}

TEST(SeveralGpus, KeepTheirDataApartAndStartOnlyWhenUsed) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const ScopedVariable gpus("STAND_IN_DEVICES", "3");
  EXPECT_EXIT(use_two_gpus(), testing::ExitedWithCode(0), "started 1, shared 0, copied 3, on 1");
}

}  // namespace
}  // namespace acctune::runtime
