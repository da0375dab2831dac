#include "runtime/placement/residence.h"

#include <algorithm>
#include <utility>

#include "openacc.h"
#include "runtime/context.h"
#include "runtime/data/transfer_log.h"
#include "runtime/diagnostics/monitor.h"
#include "runtime/diagnostics/trace.h"

namespace acctune::runtime {
namespace {

/// A small copy costs as much as 100 kB of a large one, so after this many the host gets the rest at once.
constexpr int kMostPartialDownloads = 16;
constexpr size_t kMostPieces = 32;
/// Working out what a launch touches costs about as much as copying this, and so is not done again and again.
constexpr size_t kLeastShrunkBytes = 256U << 10U;
constexpr int kMostShrunkUploads = 64;

/// The data lies in an object of each set.
void narrow(Owners& owners, const Owners& others) {
  if (intersect(owners, others)) {
    owners.keep_common(others);
  } else {
    owners.merge(others);
  }
}

HostRange common_part(HostRange left, HostRange right) {
  const HostAddress begin = std::max(left.begin, right.begin);
  return {begin, std::max(std::min(left.end(), right.end()), begin) - begin};
}

HostRange hull(HostRange left, HostRange right) {
  const HostAddress begin = std::min(left.begin, right.begin);
  return {begin, std::max(left.end(), right.end()) - begin};
}

}  // namespace

Queue& Residence::queue() { return context_.queues[acc_async_sync]; }

void Residence::open(Keeper keeper, std::function<void()> on_unsettled, bool queues, bool replays) {
  if (has_given_up_) return;
  keeper_ = std::move(keeper);
  on_unsettled_ = std::move(on_unsettled);
  owner_ = std::this_thread::get_id();
  queues_ = queues && context_.device->works_in_background();
  queue().launcher().set_replaying(queues_ && replays);
}

void Residence::close(const Caller& caller, const Owners* live) {
  for (Resident& resident : residents_) {
    if (live == nullptr || intersect(resident.owners, *live)) bring_home(caller, resident, resident.host);
    resident.is_leaving = true;
  }
  free_if([](const Resident&) { return true; });
  keeper_ = nullptr;
  queues_ = false;
  queue().launcher().set_replaying(false);
  queue().wait();
}

bool Residence::give_up(const Caller& caller, std::string_view reason) {
  if (!keeper_) return false;
  if (trace_level(Topic::Regions) > 0)
    trace(fmt::format("Placement plan given up at {}: {}", to_string(caller), reason));
  has_given_up_ = true;
  close(caller);
  return true;
}

void Residence::meet(const Caller& caller, const Queue& queue) {
  if (!keeper_) return;
  if (owner_ != std::this_thread::get_id()) give_up(caller, "another thread uses the device");
  // Other queues take all synchronous work to be done.
  if (queues_ && !queue.is_synchronous()) this->queue().wait();
}

void Residence::move(const Caller& caller, const Resident& resident, HostRange range, Direction direction) {
  context_.queues.settle(range);
  if (monitor().times_transfers()) queue().wait();
  const Clock::time_point start = Clock::now();
  const Bytes bytes(range.bytes);
  if (direction == Direction::ToDevice) {
    queue().stream().upload(resident.translate(range.begin), pointer_to(range.begin), bytes);
  } else {
    queue().stream().download(pointer_to(range.begin), resident.translate(range.begin), bytes);
  }
  queue().wait();
  Item item = bytes_item(ACCTUNE_COPY, pointer_to(range.begin), range.bytes);
  item.name = resident.name;
  TransferLog log;
  log.copied(item, direction, bytes);
  log.flush(caller, acc_async_sync);
  if (monitor().is_on())
    monitor().transferred(caller, {caller.position(), resident.name, direction, bytes, range}, Clock::now() - start);
}

void Residence::bring_home(const Caller& caller, Resident& resident, HostRange range) {
  if (resident.only_on_device.within(range).empty()) return;
  if (++resident.partial_downloads > kMostPartialDownloads) range = resident.host;
  for (const HostRange& part : resident.only_on_device.within(range)) move(caller, resident, part, Direction::ToHost);
  resident.only_on_device.remove(range);
}

void Residence::free_if(const std::function<bool(const Resident&)>& test) {
  residents_.remove_if([&](Resident& resident) {
    if (resident.borrowers > 0 || !test(resident)) return false;
    queue().retire(std::move(resident.memory));
    return true;
  });
}

Resident* Residence::find_room(const Caller& caller, HostRange range, const char* name, const Owners& owners) {
  on_unsettled_();
  HostRange whole = range;
  for (Resident& resident : residents_) {
    if (!resident.host.overlaps(range)) continue;
    if (resident.host.contains(range) && !resident.is_leaving) {
      narrow(resident.owners, owners);
      return &resident;
    }
    if (resident.borrowers > 0) return nullptr;
    whole = hull(whole, resident.host);
  }

  Resident made{.host = whole, .name = name, .owners = owners};
  const size_t skew = whole.begin % kPointerBytes;
  try {
    made.memory = context_.pool.allocate(Bytes(skew + whole.bytes));
  } catch (const OutOfMemory&) {
    give_up(caller, "its data does not fit in the device's memory");
    return nullptr;
  }
  made.device = made.memory.address() + skew;
  made.only_on_host.add(whole);
  for (const Resident& part : residents_) {
    if (!part.host.overlaps(range)) continue;
    queue().stream().copy(made.translate(part.host.begin), part.device, Bytes(part.host.bytes));
    made.only_on_host.remove(part.host);
    for (const HostRange& piece : part.only_on_host.within(part.host)) made.only_on_host.add(piece);
    for (const HostRange& piece : part.only_on_device.within(part.host)) made.only_on_device.add(piece);
    narrow(made.owners, part.owners);
  }
  free_if([&](const Resident& part) { return part.host.overlaps(range); });
  return &residents_.emplace_back(std::move(made));
}

void Residence::copy_in(const Caller& caller, Entry& entry, HostRange range) {
  Resident& resident = *entry.loan.resident;
  for (const HostRange& part : resident.only_on_host.within(range)) move(caller, resident, part, Direction::ToDevice);
  resident.only_on_host.remove(range);
  on_unsettled_();
  entry.note_write();
}

void Residence::finish_copy_in(const Caller& caller, Entry& entry, const std::function<HostRange()>& touched) {
  if (!std::exchange(entry.loan.is_copy_in_due, false)) return;
  Resident& resident = *entry.loan.resident;
  size_t due = 0;
  for (const HostRange& part : resident.only_on_host.within(entry.host)) due += part.bytes;
  if (due >= kLeastShrunkBytes && resident.shrunk_uploads++ < kMostShrunkUploads)
    entry.loan.used = common_part(entry.host, touched());
  if (due > 0) copy_in(caller, entry, entry.loan.used);
}

void Residence::before_write(const Caller& caller, Entry& entry) {
  Loan& loan = entry.loan;
  if (loan.resident == nullptr || std::exchange(loan.is_written, true)) return;
  // The host's values must outlive a copy that the construct will discard.
  if (!loan.is_copied_out) bring_home(caller, *loan.resident, loan.used);
  loan.resident->only_on_device.remove(loan.used);
  loan.resident->only_on_host.add(loan.used);
  loan.resident->partial_downloads = 0;
}

void Residence::before_untracked_write(const Caller& caller) {
  if (residents_.empty()) return;
  for (const auto& [address, entry] : context_.table.entries())
    if (entry.loan.resident != nullptr) before_write(caller, *context_.table.find(entry.host).entry);
}

void Residence::copy_out(Entry& entry, HostRange range) {
  if (!entry.loan.is_written) return;
  range = common_part(range, entry.loan.used);
  entry.loan.resident->only_on_host.remove(range);
  entry.loan.resident->only_on_device.add(range);
  on_unsettled_();
}

void Residence::take_back(const Caller& caller, Entry& entry) {
  Resident& resident = *entry.loan.resident;
  --resident.borrowers;
  on_unsettled_();
  if (!resident.is_leaving) return;
  bring_home(caller, resident, resident.host);
  free_if([&](const Resident& other) { return &other == &resident; });
}

bool Residence::overwrite(const Caller& caller, HostRange to, std::optional<HostAddress> from) {
  // While a construct has borrowed it, the device's copy is not the program's host value.
  const auto holder_of = [&](HostRange range) {
    return std::ranges::find_if(
        residents_, [&](const Resident& resident) { return resident.host.contains(range) && resident.borrowers == 0; });
  };
  const HostRange read{from.value_or(to.begin), to.bytes};
  const auto target = holder_of(to);
  const auto source = holder_of(read);
  if (target == residents_.end() || source == residents_.end() || (from && read.overlaps(to))) return false;
  context_.queues.settle(to);
  on_unsettled_();
  if (from) {
    for (const HostRange& part : source->only_on_host.within(read)) move(caller, *source, part, Direction::ToDevice);
    source->only_on_host.remove(read);
    queue().stream().copy(target->translate(to.begin), source->translate(read.begin), Bytes(to.bytes));
  } else {
    queue().stream().fill(target->translate(to.begin), 0, Bytes(to.bytes));
  }
  target->only_on_host.remove(to);
  target->only_on_device.add(to);
  target->partial_downloads = 0;
  return true;
}

void Residence::before_use(const Caller& caller, HostRange range, bool writes) {
  for (Resident& resident : residents_) {
    if (!resident.host.overlaps(range)) continue;
    HostRange part = common_part(range, resident.host);
    if (writes && resident.borrowers == 0 && resident.only_on_host.pieces() >= kMostPieces) part = resident.host;
    bring_home(caller, resident, part);
    if (!writes) continue;
    resident.only_on_host.add(part);
    resident.shrunk_uploads = 0;
  }
}

void Residence::before_use(const Caller& caller, const Owners& owners, bool writes) {
  const auto is_used = [&](const Resident& resident) { return intersect(resident.owners, owners); };
  for (Resident& resident : residents_) {
    if (!is_used(resident)) continue;
    bring_home(caller, resident, resident.host);
    if (writes) resident.only_on_host.add(resident.host);
  }
  // It may be about to be freed, and its addresses given to another object.
  if (writes) free_if(is_used);
}

bool Residence::is_settled(const Owners& owners, bool writes, bool frees) const {
  return std::ranges::all_of(residents_, [&](const Resident& resident) {
    if (!intersect(resident.owners, owners)) return true;
    if (!resident.only_on_device.is_empty() || (frees && resident.borrowers == 0)) return false;
    return !writes || resident.only_on_host.covers(resident.host);
  });
}

}  // namespace acctune::runtime
