#include "search/replay/snapshot.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "runtime/capture/data_file.h"

namespace acctune::search {
namespace {

constexpr size_t kAlignment = 256;

}  // namespace

AlignedLike::AlignedLike(runtime::Device& device, DeviceAddress original, Bytes size)
    : buffer_(device, size + Bytes(2 * kAlignment)), address_(buffer_.address() + original % kAlignment) {}

MappedFile::MappedFile(const std::string& path) {
  const int file = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const off_t size = ::lseek(file, 0, SEEK_END);
  void* start = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
  ::close(file);
  if (start != MAP_FAILED) bytes_ = {static_cast<std::byte*>(start), static_cast<size_t>(size)};
}

MappedFile::~MappedFile() { ::munmap(bytes_.data(), bytes_.size()); }

std::span<const std::byte> MappedFile::part(size_t offset, Bytes size) const {
  return bytes_.empty() ? bytes_ : bytes_.subspan(offset, size.count());
}

Snapshot::Snapshot(runtime::Device& device, runtime::Stream& stream, codegen::Extent block,
                   std::span<const std::byte> on_host)
    : device_(&device), stream_(&stream), block_(block), on_host_(on_host) {
  const Bytes size = runtime::size_of(block);
  const Bytes for_scratch(device.info().memory.count() / 16);
  if (device.free_memory() > size + for_scratch) {
    copy_ = AlignedLike(device, block.begin, size);
    stream.copy(copy_.address(), block.begin, size);
  } else if (on_host.empty()) {
    downloaded_.resize(size.count());
    stream.download(downloaded_.data(), block.begin, size);
    on_host_ = downloaded_;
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
