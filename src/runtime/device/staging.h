#pragma once

#include <array>
#include <functional>
#include <memory>
#include <vector>

#include "runtime/device/buffer.h"
#include "runtime/device/thread_team.h"

namespace acctune::runtime {

/// Moves large pageable data through pinned buffers. The bus is several times faster than one thread's memcpy,
/// so each of several threads works on one of its two buffers while the other is on the bus.
class Staging {
 public:
  /// Enqueues a copy between packed host bytes and device runs.
  using Enqueue = std::function<void(std::byte* packed, const DeviceRuns& runs)>;

  explicit Staging(Device& device);

  void upload(Stream& stream, const DeviceRuns& to, const PieceFunction& fill, const Enqueue& enqueue);
  void download(Stream& stream, const DeviceRuns& from, const PieceFunction& consume, const Enqueue& enqueue);

 private:
  struct Slot {
    std::byte* memory = nullptr;
    std::unique_ptr<Event> copied;
  };

  ThreadTeam team_;
  Buffer memory_;
  std::vector<std::array<Slot, 2>> slots_;  ///< By member of the team.
};

}  // namespace acctune::runtime
