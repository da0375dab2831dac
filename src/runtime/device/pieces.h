#pragma once

#include <algorithm>
#include <atomic>
#include <cstring>
#include <limits>
#include <optional>

#include "runtime/device/device.h"

namespace acctune::runtime {

/// From this size on, a transfer is worth waking several threads.
constexpr size_t kLargeTransfer = 4U << 20U;

inline size_t total_bytes(const DeviceRuns& runs) { return runs.width * runs.count; }
inline DeviceRuns one_run(DeviceAddress first, Bytes bytes) { return {first, bytes.count(), bytes.count(), 1}; }

inline PieceFunction reading(const void* host) {
  return [host](size_t offset, std::span<std::byte> piece) {
    std::memcpy(piece.data(), static_cast<const std::byte*>(host) + offset, piece.size());
  };
}

inline PieceFunction writing(void* host) {
  return [host](size_t offset, std::span<std::byte> piece) {
    std::memcpy(static_cast<std::byte*>(host) + offset, piece.data(), piece.size());
  };
}

/// Several whole runs, or a part of one.
struct Piece {
  size_t offset = 0;  ///< As a PieceFunction counts it.
  DeviceRuns runs;
};

/// Deals runs out, to any number of threads, in pieces of at most `limit` bytes.
class Pieces {
 public:
  Pieces(const DeviceRuns& runs, size_t limit)
      : runs_(runs.pitch == runs.width ? one_run(runs.first, Bytes(total_bytes(runs))) : runs), limit_(limit) {}

  std::optional<Piece> next() {
    if (total_bytes(runs_) == 0) return std::nullopt;
    const size_t parts_of_a_run = divide_up(runs_.width, limit_);
    const size_t runs_together = runs_.pitch > kMaxPitch ? 1 : std::max<size_t>(limit_ / runs_.width, 1);
    const size_t number = dealt_++;
    const size_t run = number / parts_of_a_run * runs_together;
    const size_t within = number % parts_of_a_run * limit_;
    if (run >= runs_.count) return std::nullopt;
    return Piece{run * runs_.width + within,
                 {runs_.first + run * runs_.pitch + within, std::min(limit_, runs_.width - within), runs_.pitch,
                  std::min(runs_together, runs_.count - run)}};
  }

 private:
  static constexpr size_t kMaxPitch = std::numeric_limits<std::int32_t>::max();  // Of a two-dimensional CUDA copy.

  DeviceRuns runs_;
  size_t limit_;
  std::atomic<size_t> dealt_ = 0;
};

}  // namespace acctune::runtime
