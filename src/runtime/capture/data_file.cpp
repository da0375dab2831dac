#include "runtime/capture/data_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>

#include <fmt/core.h>

namespace acctune::runtime {
namespace {

using Transfer = void (Stream::*)(const DeviceRuns&, const PieceFunction&);

/// A file whose pieces several threads read or write at once. They cannot throw, so it keeps their error.
class PieceFile {
 public:
  PieceFile(const std::filesystem::path& path, int mode)
      : path_(path), descriptor_(::open(path.c_str(), mode | O_CLOEXEC, S_IRUSR | S_IWUSR)) {
    if (descriptor_ < 0) fail(errno);
  }
  PieceFile(const PieceFile&) = delete;
  PieceFile& operator=(const PieceFile&) = delete;
  ~PieceFile() { ::close(descriptor_); }

  template <class SystemCall>
  void move(Stream& stream, Transfer transfer, std::span<const codegen::Extent> blocks, SystemCall call) {
    size_t start = 0;
    for (const codegen::Extent& block : blocks) {
      const size_t size = size_of(block).count();
      (stream.*transfer)({block.begin, size, size}, [&](size_t offset, std::span<std::byte> piece) {
        for (size_t done = 0; done < piece.size() && error_ == 0;) {
          const ssize_t count = call(descriptor_, &piece[done], piece.size() - done, start + offset + done);
          if (count > 0) done += count;
          if (count == 0) error_ = EIO;
          if (count < 0 && errno != EINTR) error_ = errno;
        }
      });
      start += size;
    }
    stream.synchronise();
    if (error_ != 0) fail(error_);
  }

 private:
  [[noreturn]] void fail(int error) const {
    throw UserError(
        fmt::format("cannot keep device data in {}: {}", path_.string(), std::generic_category().message(error)),
        "Set TMPDIR to a folder with more room.");
  }

  std::filesystem::path path_;
  int descriptor_;
  std::atomic<int> error_ = 0;
};

}  // namespace

void save_blocks(Stream& stream, std::span<const codegen::Extent> blocks, const std::filesystem::path& file) {
  PieceFile(file, O_WRONLY | O_CREAT | O_TRUNC).move(stream, &Stream::scatter, blocks, ::pwrite);
}

void load_blocks(Stream& stream, std::span<const codegen::Extent> blocks, const std::filesystem::path& file) {
  PieceFile(file, O_RDONLY).move(stream, &Stream::gather, blocks, ::pread);
}

}  // namespace acctune::runtime
