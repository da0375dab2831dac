#pragma once

#include <dlfcn.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <deque>
#include <numeric>
#include <vector>

#include "acctune/abi.h"
#include "openacc.h"

namespace acctune::runtime {

/// How many "uploads", "downloads" and so on the stand-in has seen.
inline long stand_in_count(const char* what) {
  void* driver = ::dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  return reinterpret_cast<long (*)(const char*)>(::dlsym(driver, "stand_in_count"))(what);
}

inline std::vector<int> counting(int count, int first = 0) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

/// Calls the runtime as a translated program would.
class ApiTest : public testing::Test {
 protected:
  using Items = std::vector<acctune_item>;

  ApiTest() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }
  void SetUp() override { acc_set_device_type(device_type()); }
  void TearDown() override {
    acctune_set_debug_global_level(0);
    acc_shutdown(device_type());
  }
  virtual acc_device_t device_type() const { return acc_device_nvidia; }

  template <class Element>
  acctune_item item(int action, const char* name, const void* base, std::vector<acctune_dimension> dimensions) {
    const auto& kept = dimensions_.emplace_back(std::move(dimensions));
    return {action, 0, name, base, nullptr, sizeof(Element), static_cast<int>(kept.size()), kept.data()};
  }
  acctune_item section(int action, const int* base, long lower, long length, int* const* pointer = nullptr) {
    acctune_item made = item<int>(action, "a", base, {{lower, length, sizeof(int), 0}});
    made.pointer = pointer;
    return made;
  }
  acctune_item whole(int action, const std::vector<int>& values) {
    return section(action, values.data(), 0, std::ssize(values));
  }

  void enter_data(const Items& items, const acctune_order* order = nullptr) {
    acctune_enter_data(&site, items.data(), std::ssize(items), order);
  }
  void exit_data(const Items& items, const acctune_order* order = nullptr) {
    acctune_exit_data(&site, items.data(), std::ssize(items), order);
  }
  void update(const Items& items, const acctune_order* order = nullptr) {
    acctune_update(&site, items.data(), std::ssize(items), order);
  }
  void data(const Items& items, const std::function<void()>& body) {
    void* region = acctune_data_begin(&site, items.data(), std::ssize(items), nullptr);
    body();
    acctune_data_end(&region);
  }

  template <class Value>
  static std::vector<Value> read_device(const void* address, size_t count) {
    std::vector<Value> values(count);
    acc_memcpy_from_device(values.data(), address, count * sizeof(Value));
    return values;
  }
  template <class Value>
  static Value device_copy(const Value& host) {
    return read_device<Value>(acc_deviceptr(&host), 1)[0];
  }
  static void set_on_device(const int& host, int value) {
    acc_memcpy_to_device(acc_deviceptr(&host), &value, sizeof value);
  }

  static std::string errors_of(const std::function<void()>& work) {
    testing::internal::CaptureStderr();
    work();
    return testing::internal::GetCapturedStderr();
  }

  acctune_site site{.file = "user.c", .line = 7, .function = "main"};

 private:
  std::deque<std::vector<acctune_dimension>> dimensions_;
};

class OnBothDevices : public ApiTest, public testing::WithParamInterface<acc_device_t> {
 protected:
  acc_device_t device_type() const override { return GetParam(); }
};

#define ACCTUNE_ON_BOTH_DEVICES(Suite)                                                        \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values(acc_device_nvidia, acc_device_multicore), \
                           [](const auto& type) { return type.param == acc_device_nvidia ? "nvidia" : "multicore"; })

#define EXPECT_ERROR(statement, pattern) EXPECT_EXIT(statement, testing::ExitedWithCode(1), pattern)

}  // namespace acctune::runtime
