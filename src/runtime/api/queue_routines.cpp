// The routines of openacc.h that work on queues.
#include <algorithm>
#include <thread>

#include "runtime/api/operate.h"

using namespace acctune::runtime;

namespace {

constexpr int kCurrentDevice = -1;
constexpr int kAllQueues = -1;

/// The routines that take a device number work on that device's queues, both those they wait for and wait on.
void on_device(const Caller& caller, int number, const acctune_order& order, Work work) {
  guarded(caller, [&] {
    Context* context =
        context_of(number == kCurrentDevice ? current_device() : resolve_device(acc_device_current, number));
    if (context != nullptr) operate(*context, caller, order, work);
  });
}

void wait(const Caller& caller, const int* argument, int async, int number) {
  on_device(caller, number, {async, argument != nullptr ? 1 : kAllQueues, argument, -1}, [](Operation&) {});
}

int test(const Caller& caller, const int* argument, int number) {
  bool is_done = true;
  on_device(caller, number, on_queue(acc_async_sync), [&](const Operation& operation) {
    Queues& queues = operation.context.queues;
    if (argument == nullptr) {
      for (auto& [each, queue] : queues) is_done = (queue.is_synchronous() || queue.test()) && is_done;
    } else if (Queue* queue = queues.find(resolve_async(*argument))) {
      is_done = queue->test();
    }
  });
  return static_cast<int>(is_done);
}

int wait_any(const Caller& caller, std::span<const int> arguments, int number) {
  if (std::ranges::all_of(arguments, [](int argument) { return argument == acc_async_sync; })) return -1;
  for (;; std::this_thread::yield()) {
    for (size_t index = 0; index < arguments.size(); ++index) {
      if (arguments[index] != acc_async_sync && test(caller, &arguments[index], number) != 0)
        return static_cast<int>(index);
    }
  }
}

}  // namespace

int acc_async_test(int wait_arg) { return test({__func__}, &wait_arg, kCurrentDevice); }
int acc_async_test_device(int wait_arg, int dev_num) { return test({__func__}, &wait_arg, dev_num); }
int acc_async_test_all() { return test({__func__}, nullptr, kCurrentDevice); }
int acc_async_test_all_device(int dev_num) { return test({__func__}, nullptr, dev_num); }

void acc_wait(int wait_arg) { wait({__func__}, &wait_arg, acc_async_sync, kCurrentDevice); }
void acc_wait_device(int wait_arg, int dev_num) { wait({__func__}, &wait_arg, acc_async_sync, dev_num); }
void acc_wait_async(int wait_arg, int async_arg) { wait({__func__}, &wait_arg, async_arg, kCurrentDevice); }
void acc_wait_device_async(int wait_arg, int async_arg, int dev_num) {
  wait({__func__}, &wait_arg, async_arg, dev_num);
}
void acc_wait_all() { wait({__func__}, nullptr, acc_async_sync, kCurrentDevice); }
void acc_wait_all_device(int dev_num) { wait({__func__}, nullptr, acc_async_sync, dev_num); }
void acc_wait_all_async(int async_arg) { wait({__func__}, nullptr, async_arg, kCurrentDevice); }
void acc_wait_all_device_async(int async_arg, int dev_num) { wait({__func__}, nullptr, async_arg, dev_num); }
void acc_async_wait(int wait_arg) { acc_wait(wait_arg); }
void acc_async_wait_all() { acc_wait_all(); }

// NOLINTBEGIN(modernize-avoid-c-arrays, readability-non-const-parameter): the specification's signatures.
int acc_wait_any(int count, int wait_arg[]) { return acc_wait_any_device(count, wait_arg, kCurrentDevice); }

int acc_wait_any_device(int count, int wait_arg[], int dev_num) {
  return wait_any({"acc_wait_any"}, {wait_arg, static_cast<size_t>(std::max(count, 0))}, dev_num);
}
// NOLINTEND(modernize-avoid-c-arrays, readability-non-const-parameter)

int acc_get_default_async() { return default_async(); }

void acc_set_default_async(int async_arg) {
  guarded({__func__}, [&] { set_default_async(async_arg); });
}

void* acc_get_cuda_stream(int async_arg) {
  void* stream = nullptr;
  inspect({__func__},
          [&](const Operation& operation) { stream = operation.context.queues[resolve_async(async_arg)].lend(); });
  return stream;
}

int acc_set_cuda_stream(int async_arg, void* stream) {
  bool is_set = false;
  inspect({__func__}, [&](const Operation& operation) {
    is_set = operation.context.device->info().kind == DeviceKind::Nvidia;
    if (is_set) operation.context.queues[resolve_async(async_arg)].adopt(stream);
  });
  return static_cast<int>(is_set);
}
