#include "search/replay/comparer.h"

#include <cmath>

#include <gmock/gmock.h>

#include "runtime/device/devices.h"
#include "runtime/jit/compiler.h"
#include "search/replay/snapshot.h"

namespace acctune::search {
namespace {

using runtime::DeviceKind;
using testing::Field;
using testing::FieldsAre;

class ComparerTest : public testing::TestWithParam<DeviceKind> {
 protected:
  /// Each copy lies `misalignment` bytes into a word, between bytes that differ from copy to copy.
  template <class Value>
  Differences compare(const std::vector<Value>& actual, const std::vector<Value>& expected, Leeway leeway = {},
                      const std::vector<Value>& before = {}) {
    const Bytes size(actual.size() * sizeof(Value));
    const size_t misalignment = sizeof(Value) % 8;
    std::vector<AlignedLike> copies;
    for (const std::vector<Value>* values : {&actual, &expected, &before}) {
      const DeviceAddress address = copies.emplace_back(*device_, misalignment, size).address();
      stream_->fill(address - misalignment, copies.size(), size + Bytes(16));
      stream_->upload(address, values->data(), Bytes(values->size() * sizeof(Value)));
    }
    return comparer_.compare(copies[0].address(), copies[1].address(), before.empty() ? 0 : copies[2].address(), size,
                             leeway);
  }

 private:
  std::unique_ptr<runtime::Device> device_ = runtime::open_device(GetParam(), 0);
  std::unique_ptr<runtime::Stream> stream_ = device_->make_stream();
  Comparer comparer_{*device_, *stream_,
                     runtime::compile(comparer_source(device_->info().target), device_->info().target).binary};
};

const auto kNone = Field(&Differences::count, 0);

TEST_P(ComparerTest, FindsAnyChangedByteAndNoneOutsideTheBlock) {
  const std::vector<char> expected(600'001, 7);
  EXPECT_THAT(compare(expected, expected), kNone);
  for (const size_t at : {0, 6, 7, 300'000, 600'000}) {
    std::vector<char> actual = expected;
    actual[at] = 8;
    EXPECT_THAT(compare(actual, expected), FieldsAre(1, at, testing::_));
  }
  EXPECT_THAT(compare<double>({1, -0.0}, {1, 0.0}), FieldsAre(1, 15, testing::_));

  // Only what was written counts.
  EXPECT_THAT(compare<int>({0, 2, 0}, {1, 2, 3}, {}, {0, 0, 0}), kNone);
  EXPECT_THAT(compare<int>({0, 2, 4}, {1, 2, 3}, {}, {0, 0, 0}), FieldsAre(1, 8, testing::_));
}

TEST_P(ComparerTest, AllowsRoundingAndNothingWorse) {
  const Leeway floats{ir::Type::Float32, 1e-4, 1e-10};
  EXPECT_THAT(compare<float>({1.00005F, 2, NAN}, {1, 2.0001F, -NAN}, floats), kNone);
  EXPECT_THAT(compare<float>({1, 2.001F, 3.001F}, {1, 2, 3}, floats), FieldsAre(2, 4, testing::_));
  EXPECT_THAT(compare<float>({NAN, INFINITY, 1}, {1, 1, INFINITY}, floats), FieldsAre(3, 0, testing::_));

  Leeway doubles{ir::Type::Float64, 1e-4, 1e-10};
  EXPECT_THAT(compare<double>({1 + 1e-11, 1 + 1e-9, 1e-12}, {1, 1, 0}, doubles),
              FieldsAre(2, 8, testing::DoubleNear(1e-11, 1e-14)));
  doubles.scale = 1;
  EXPECT_THAT(compare<double>({1e-12}, {0}, doubles), kNone);
}

INSTANTIATE_TEST_SUITE_P(Devices, ComparerTest, testing::Values(DeviceKind::Multicore, DeviceKind::Nvidia),
                         [](const auto& device) { return std::string(to_string(device.param)); });

}  // namespace
}  // namespace acctune::search
