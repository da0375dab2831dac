#pragma once

#include <memory>
#include <span>
#include <string>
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

/// A file's bytes, which take no memory that the system cannot take back.
class MappedFile {
 public:
  explicit MappedFile(const std::string& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  /// Empty if it could not be mapped.
  std::span<const std::byte> part(size_t offset, Bytes size) const;

 private:
  std::span<std::byte> bytes_;
};

/// What a block of device memory held at one moment: on the device where there is room, else on the host.
class Snapshot {
 public:
  /// If the host has those bytes already, `on_host` saves a copy of them, and must outlive the snapshot.
  Snapshot(runtime::Device& device, runtime::Stream& stream, codegen::Extent block,
           std::span<const std::byte> on_host = {});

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
  std::vector<std::byte> downloaded_;
  std::span<const std::byte> on_host_;
};

}  // namespace acctune::search
