#include "search/replay/snapshot.h"

#include <cstring>

#include "runtime/capture/data_file.h"

namespace acctune::search {
namespace {

constexpr size_t kAlignment = 256;

}  // namespace

AlignedLike::AlignedLike(runtime::Device& device, DeviceAddress original, Bytes size)
    : buffer_(device, size + Bytes(2 * kAlignment)), address_(buffer_.address() + original % kAlignment) {}

Snapshot::Snapshot(runtime::Device& device, runtime::Stream& stream, codegen::Extent block)
    : device_(&device), stream_(&stream), block_(block) {
  const Bytes size = runtime::size_of(block);
  const Bytes for_scratch(device.info().memory.count() / 16);
  if (device.free_memory() > size + for_scratch) {
    copy_ = AlignedLike(device, block.begin, size);
    stream.copy(copy_.address(), block.begin, size);
  } else {
    on_host_.resize(size.count());
    stream.download(on_host_.data(), block.begin, size);
  }
  stream.synchronise();
}

void Snapshot::restore() const {
  if (is_on_device()) {
    stream_->copy(block_.begin, copy_.address(), runtime::size_of(block_));
  } else {
    stream_->upload(block_.begin, on_host_.data(), runtime::size_of(block_));
  }
}

void Snapshot::download(std::byte* to, size_t offset, Bytes size) const {
  if (is_on_device()) {
    stream_->download(to, copy_.address() + offset, size);
    stream_->synchronise();
  } else {
    std::memcpy(to, &on_host_[offset], size.count());
  }
}

DeviceAddress Snapshot::piece(size_t offset, Bytes size, AlignedLike& staging) const {
  if (is_on_device()) return copy_.address() + offset;
  if (staging.address() == 0) staging = AlignedLike(*device_, block_.begin, size);
  stream_->upload(staging.address(), &on_host_[offset], size);
  return staging.address();
}

}  // namespace acctune::search
