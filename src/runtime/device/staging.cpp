#include "runtime/device/staging.h"

#include "runtime/device/pieces.h"

namespace acctune::runtime {
namespace {

// Pinning costs about 0.4 ms a megabyte, and each piece costs a few microseconds in the driver.
constexpr size_t kSlotBytes = 768U << 10U;
constexpr int kMaxThreads = 12;

}  // namespace

Staging::Staging(Device& device)
    : team_(std::min(usable_processors(), kMaxThreads)),
      memory_(device, Bytes(kSlotBytes) * (2 * team_.size()), MemoryKind::Mapped),
      slots_(team_.size()) {
  std::byte* next = pointer_to(memory_.address());
  for (auto& pair : slots_) {
    for (Slot& slot : pair) {
      slot = {next, device.make_event(EventUse::Ordering)};
      next += kSlotBytes;
    }
  }
  // A thread's first call to the driver is slow.
  team_.run([&](int member) { slots_[member][0].copied->synchronise(); });
}

void Staging::upload(Stream& stream, const DeviceRuns& to, const PieceFunction& fill, const Enqueue& enqueue) {
  Pieces pieces(to, kSlotBytes);
  team_.run([&](int member) {
    auto& [slot, other] = slots_[member];
    while (const auto piece = pieces.next()) {
      slot.copied->synchronise();
      fill(piece->offset, {slot.memory, total_bytes(piece->runs)});
      enqueue(slot.memory, piece->runs);
      stream.record(*slot.copied);
      std::swap(slot, other);
    }
  });
}

void Staging::download(Stream& stream, const DeviceRuns& from, const PieceFunction& consume, const Enqueue& enqueue) {
  Pieces pieces(from, kSlotBytes);
  const auto request = [&](Slot& slot) {
    const auto piece = pieces.next();
    if (piece) {
      slot.copied->synchronise();  // An upload on another stream may still be reading it.
      enqueue(slot.memory, piece->runs);
      stream.record(*slot.copied);
    }
    return piece;
  };
  team_.run([&](int member) {
    auto& [slot, other] = slots_[member];
    for (auto piece = request(slot); piece; std::swap(slot, other)) {
      const auto following = request(other);
      slot.copied->synchronise();
      consume(piece->offset, {slot.memory, total_bytes(piece->runs)});
      piece = following;
    }
  });
}

}  // namespace acctune::runtime
