#pragma once

#include <vector>

#include "runtime/device/buffer.h"

namespace acctune::search {

using runtime::DeviceAddress;

/// Device memory that is aligned like `original`, with padding at both ends. Throws OutOfMemory.
class AlignedLike {
 public:
  AlignedLike() = default;
  AlignedLike(runtime::Device& device, DeviceAddress original, Bytes size);

  DeviceAddress address() const { return address_; }

 private:
  runtime::Buffer buffer_;
  DeviceAddress address_ = 0;
};

/// What a block of device memory held at one moment: on the device where there is room, else on the host.
class Snapshot {
 public:
  Snapshot(runtime::Device& device, runtime::Stream& stream, codegen::Extent block);

  bool is_on_device() const { return copy_.address() != 0; }
  /// Queues putting it back.
  void restore() const;
  void download(std::byte* to, size_t offset, Bytes size) const;
  /// Where a piece lies on the device. One that does not is brought into `staging`, which is made if need be.
  DeviceAddress piece(size_t offset, Bytes size, AlignedLike& staging) const;

 private:
  runtime::Device* device_;
  runtime::Stream* stream_;
  codegen::Extent block_;
  AlignedLike copy_;
  std::vector<std::byte> on_host_;
};

}  // namespace acctune::search
