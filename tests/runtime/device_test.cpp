#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "runtime/device/buffer.h"
#include "runtime/device/devices.h"
#include "runtime/device/pieces.h"
#include "runtime/jit/compiler.h"

namespace acctune::runtime {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

std::vector<std::byte> noise(size_t bytes) {
  std::vector<std::byte> data(round_up<size_t>(bytes, 8));
  std::mt19937_64 random(bytes);
  for (size_t at = 0; at < bytes; at += 8) *reinterpret_cast<std::uint64_t*>(data.data() + at) = random();
  data.resize(bytes);
  return data;
}

class AnyDevice : public testing::TestWithParam<DeviceKind> {
 protected:
  std::vector<std::byte> contents(const Buffer& buffer) {
    std::vector<std::byte> bytes(buffer.size().count());
    stream->download(bytes.data(), buffer.address(), buffer.size());
    stream->synchronise();
    return bytes;
  }

  std::unique_ptr<Device> device = open_device(GetParam(), 0);
  std::unique_ptr<Stream> stream = device->make_stream();
};

INSTANTIATE_TEST_SUITE_P(, AnyDevice, testing::Values(DeviceKind::Nvidia, DeviceKind::Multicore),
                         [](const auto& kind) { return std::string(to_string(kind.param)); });

TEST_P(AnyDevice, CopiesSmallAndStagedDataBothWays) {
  for (const size_t size : {size_t{1}, kLargeTransfer - 1, kLargeTransfer, 2 * kLargeTransfer + 12345}) {
    const std::vector<std::byte> data = noise(size);
    const Buffer buffer(*device, Bytes(size));
    stream->upload(buffer.address(), data.data(), buffer.size());
    EXPECT_EQ(std::memcmp(contents(buffer).data(), data.data(), size), 0) << size;
  }
}

TEST_P(AnyDevice, GathersAndScattersRunsAndLeavesTheGaps) {
  for (const auto& [width, count] : {std::pair<size_t, size_t>{24, 100}, {1000, 5000}, {(2U << 20U) + 8, 3}}) {
    const size_t pitch = width + 40;
    const std::vector<std::byte> data = noise(width * count);
    const Buffer buffer(*device, Bytes(pitch * count));
    const DeviceRuns runs{buffer.address(), width, pitch, count};
    stream->fill(buffer.address(), 0, buffer.size());
    stream->gather(runs, reading(data.data()));

    std::vector<std::byte> spread(pitch * count);
    for (size_t run = 0; run < count; ++run) std::memcpy(&spread[run * pitch], &data[run * width], width);
    EXPECT_EQ(std::memcmp(contents(buffer).data(), spread.data(), spread.size()), 0) << width;
    std::vector<std::byte> back(data.size());
    stream->scatter(runs, writing(back.data()));
    EXPECT_EQ(std::memcmp(back.data(), data.data(), data.size()), 0) << width;
  }
}

TEST_P(AnyDevice, AllocatesAtAFixedAddressAgain) {
  for (int round = 0; round < 2; ++round) {
    const Buffer buffer(*device, kFixedAddresses + kFixedAddressGranule.count(), Bytes(100));
    EXPECT_EQ(buffer.address(), kFixedAddresses + kFixedAddressGranule.count());
    stream->fill(buffer.address(), 7, buffer.size());
    EXPECT_THAT(contents(buffer), testing::Each(std::byte{7}));
  }
}

TEST_P(AnyDevice, TellsItsMemoryFromTheHosts) {
  const Buffer buffer(*device, Bytes(100));
  EXPECT_TRUE(device->holds(pointer_to(buffer.address() + 99)));
  EXPECT_FALSE(device->holds(&buffer));
}

TEST_P(AnyDevice, SaysHowMuchMemoryIsMissing) {
  EXPECT_THAT([&] { Buffer(*device, Bytes(1'000'000'000'000'000)); },
              ThrowsMessage<OutOfMemory>(HasSubstr("1000000000000000 bytes are needed")));
}

TEST_P(AnyDevice, PassesOnTheCompilersComplaint) {
  EXPECT_THAT([&] { compile("int x = undeclared_name;", device->info().target); },
              ThrowsMessage<CompileError>(HasSubstr("undeclared_name")));
}

TEST(Devices, SuspectNvrtcWhenTheDriverRefusesABinary) {
  EXPECT_THAT([] { open_device(DeviceKind::Nvidia, 0)->load("of a later format"); },
              ThrowsMessage<UserError>(HasSubstr("NVRTC may be newer than the driver")));
}

TEST(Graphs, FollowAnAdoptedStreamAndNeverCaptureIt) {
  const auto device = open_device(DeviceKind::Nvidia, 0);
  const auto stream = device->make_stream();
  const Buffer buffer(*device, Bytes(1));
  const auto filling = [&](std::uint8_t value) {
    return stream->capture([&](Stream& recorder) { recorder.fill(buffer.address(), value, buffer.size()); });
  };
  const auto result_of = [&](const Graph& graph) {
    graph.launch();
    std::uint8_t value = 0;
    stream->download(&value, buffer.address(), buffer.size());
    stream->synchronise();
    return value;
  };
  const auto earlier = filling(7);
  stream->adopt(nullptr);  // The null stream, which cannot be captured.
  EXPECT_EQ(result_of(*earlier), 7);
  EXPECT_EQ(result_of(*filling(9)), 9);
}

TEST(Devices, NameTheOneThatIsMissing) {
  EXPECT_THAT([] { open_device(DeviceKind::Nvidia, 7); },
              ThrowsMessage<UserError>(HasSubstr("there is no nvidia device number 7")));
}

}  // namespace
}  // namespace acctune::runtime
