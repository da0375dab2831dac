#include "runtime/data/transfers.h"

#include <algorithm>
#include <cstring>

#include "runtime/data/presence.h"
#include "runtime/diagnostics/monitor.h"

namespace acctune::runtime {
namespace {

/// A download to pageable memory stops the host. Up to this size an asynchronous one goes by a pinned block instead.
constexpr size_t kMaxDeferredDownload = 16U << 20U;

using Attachments = std::map<HostAddress, Attachment>;

/// Makes `copy`, which gives the bytes that it moved, one logical transfer in the trace and the profile.
void account(Operation& operation, const Item& item, Direction direction, const auto& copy) {
  const bool is_timed = monitor().times_transfers();
  if (is_timed) operation.queue.wait();
  const Clock::time_point start = is_timed ? Clock::now() : Clock::time_point();
  const Bytes bytes(copy());
  if (bytes == Bytes()) return;
  if (is_timed) operation.queue.wait();
  operation.log.copied(item, direction, bytes);
  if (!monitor().is_on()) return;
  monitor().transferred(operation.caller,
                        {operation.caller.position(), item.name != nullptr ? item.name : "", direction, bytes,
                         has_rows(item) ? HostRange() : layout_of(item).range},
                        is_timed ? Clock::now() - start : Microseconds());
}

/// Copies between host bytes and a buffer on its way to or from the device.
void exchange(Direction direction, HostAddress host, std::span<std::byte> piece, const Attachments& attachments) {
  const auto copy = [&](HostAddress begin, HostAddress end) {
    std::byte* buffered = piece.data() + (begin - host);
    if (direction == Direction::ToDevice) {
      std::memcpy(buffered, pointer_to(begin), end - begin);
    } else {
      std::memcpy(pointer_to(begin), buffered, end - begin);
    }
  };
  const HostAddress end = host + piece.size();
  HostAddress next = host;
  for (auto at = attachments.upper_bound(host - kPointerBytes); at != attachments.end() && at->first < end; ++at) {
    const HostAddress first = std::max(at->first, host);
    copy(next, first);
    next = std::min(at->first + kPointerBytes, end);
    if (direction == Direction::ToHost) continue;
    const auto* value = reinterpret_cast<const std::byte*>(&at->second.value);
    std::memcpy(piece.data() + (first - host), value + (first - at->first), next - first);
  }
  copy(next, end);
}

/// Calls `visit(run, offset in the run, part)` for each part of a piece that lies in one run.
PieceFunction by_runs(size_t width, auto visit) {
  return [=](size_t offset, std::span<std::byte> piece) {
    size_t run = offset / width;
    for (size_t within = offset % width; !piece.empty(); within = 0) {
      const size_t size = std::min(width - within, piece.size());
      visit(run++, within, piece.first(size));
      piece = piece.subspan(size);
    }
  };
}

/// `start_of` gives each run's host address.
void move_runs(Operation& operation, Direction direction, const DeviceRuns& runs, const Attachments& attachments,
               auto start_of) {
  const PieceFunction pieces = by_runs(runs.width, [&](size_t run, size_t within, std::span<std::byte> part) {
    exchange(direction, start_of(run) + within, part, attachments);
  });
  Queue& queue = operation.queue;
  if (direction == Direction::ToHost) {
    queue.stream().scatter(runs, pieces);
    return;
  }
  // The host reads the runs at once, and a download to pinned memory may still be queued.
  if (!queue.is_synchronous() && operation.context.device->is_pinned(pointer_to(start_of(0)))) queue.wait();
  queue.stream().gather(runs, pieces);
}

size_t move_flat(Operation& operation, Direction direction, const Layout& layout, DeviceAddress device,
                 const Attachments& attachments) {
  const HostRange range = layout.range;
  if (range.bytes == 0) return 0;
  operation.context.residence.before_use(operation.caller, range, direction == Direction::ToHost);
  operation.context.queues.settle(range);
  const auto attached = attachments.upper_bound(range.begin - kPointerBytes);
  if (layout.repeats.empty() && (attached == attachments.end() || attached->first >= range.end())) {
    if (direction == Direction::ToDevice) {
      operation.queue.stream().upload(device, pointer_to(range.begin), Bytes(range.bytes));
    } else {
      download(operation, range, device);
    }
    return range.bytes;
  }
  const Repeat inner = layout.repeats.empty() ? Repeat{1, layout.width} : layout.repeats.front();
  size_t bytes = 0;
  for_each_repeat(layout, std::min<size_t>(layout.repeats.size(), 1), [&](HostAddress first) {
    move_runs(operation, direction, {device + (first - range.begin), layout.width, inner.stride, inner.count},
              attachments, [&](size_t run) { return first + run * inner.stride; });
    bytes += layout.width * inner.count;
  });
  return bytes;
}

void prepare(Operation& operation, Entry& entry, Direction direction) {
  operation.use(entry);
  if (direction == Direction::ToDevice) entry.note_write();
}

void for_each_leaf(const Item& item, const std::function<void(const Item&)>& visit) {
  if (!has_rows(item)) {
    visit(item);
    return;
  }
  for_each_row(item, [&](const Item& row) { for_each_leaf(row, visit); });
}

Located locate_row(Operation& operation, const Item& item, const HostRange& row, Direction direction) {
  const Located place = operation.context.table.find(row);
  if (!place.is_whole) fail_not_present(operation, item, row);
  prepare(operation, *place.entry, direction);
  return place;
}

/// Rows that lie evenly spaced in one entry go as one transfer.
size_t move_rows(Operation& operation, Direction direction, const Item& item) {
  std::vector<HostAddress> starts;
  size_t width = 0;
  size_t bytes = 0;
  for_each_leaf(item, [&](const Item& row) {
    const Layout layout = layout_of(row);
    if (!layout.repeats.empty()) {
      const Located place = locate_row(operation, item, layout.range, direction);
      bytes += move_flat(operation, direction, layout, place.device, place.entry->attachments);
    } else if (layout.width != 0) {
      starts.push_back(layout.range.begin);
      width = layout.width;
    }
  });
  if (!std::ranges::is_sorted(starts)) std::ranges::sort(starts);
  starts.erase(std::ranges::unique(starts).begin(), starts.end());

  operation.context.residence.before_use(operation.caller, kAllHostMemory, direction == Direction::ToHost);
  operation.context.queues.settle(kAllHostMemory);
  for (size_t first = 0; first < starts.size();) {
    const Located place = locate_row(operation, item, {starts[first], width}, direction);
    DeviceRuns runs{place.device, width, width, 1};
    for (; first + runs.count < starts.size(); ++runs.count) {
      const Located next = locate_row(operation, item, {starts[first + runs.count], width}, direction);
      if (next.entry != place.entry) break;
      if (runs.count == 1) runs.pitch = std::max<size_t>(next.device - place.device, width);
      if (next.device != place.device + runs.count * runs.pitch) break;
    }
    move_runs(operation, direction, runs, place.entry->attachments, [&](size_t run) { return starts[first + run]; });
    first += runs.count;
  }
  return bytes + starts.size() * width;
}

/// Writes tables in which each host pointer has become a pointer into `rows`.
void upload_tables(Stream& stream, std::span<const HostAddress> tables, size_t width, DeviceAddress device,
                   const PackedRows& rows) {
  const auto translate = [&](HostAddress pointer, size_t& likely_row) -> DeviceAddress {
    if (pointer == 0) return 0;
    const HostAddress start = pointer + rows.lead;
    if (likely_row >= rows.starts.size() || rows.starts[likely_row] != start) likely_row = *rows.find({start, 1});
    return rows.translate(likely_row++, pointer);
  };
  stream.gather({device, width, width, tables.size()},
                by_runs(width, [&](size_t table, size_t within, std::span<std::byte> part) {
                  size_t next_row = (table * width + within) / kPointerBytes;
                  for (size_t at = 0; at < part.size(); at += kPointerBytes) {
                    const DeviceAddress value = translate(pointer_at(tables[table] + within + at), next_row);
                    std::memcpy(&part[at], &value, sizeof value);
                  }
                }));
}

void transfer_borrowed(Operation& operation, const Item& item, Entry& entry, Direction direction) {
  const Layout layout = layout_of(item);
  for_each_repeat(layout, 0, [&](HostAddress run) {
    if (direction == Direction::ToDevice) {
      operation.context.residence.copy_in(operation.caller, entry, {run, layout.width});
    } else {
      operation.context.residence.copy_out(entry, {run, layout.width});
    }
  });
}

}  // namespace

void download(Operation& operation, HostRange to, DeviceAddress from) {
  Queue& queue = operation.queue;
  if (!queue.can_defer() || to.bytes > kMaxDeferredDownload ||
      operation.context.device->is_pinned(pointer_to(to.begin))) {
    queue.stream().download(pointer_to(to.begin), from, Bytes(to.bytes));
    return;
  }
  MemoryPool::Block pinned = operation.context.allocate_mapped(Bytes(to.bytes));
  queue.stream().download(pointer_to(pinned.address()), from, Bytes(to.bytes));
  queue.retire(std::move(pinned), to);
}

void transfer(Operation& operation, const Item& item, const Located& place, Direction direction) {
  if (has_rows(item)) {
    account(operation, item, direction, [&] { return move_rows(operation, direction, item); });
  } else if (place.entry->loan.resident != nullptr) {
    transfer_borrowed(operation, item, *place.entry, direction);
  } else if (!place.is_row_table()) {
    prepare(operation, *place.entry, direction);
    account(operation, item, direction,
            [&] { return move_flat(operation, direction, layout_of(item), place.device, place.entry->attachments); });
  }
}

void upload_packed(Operation& operation, const Item& item, Entry& entry, bool with_data) {
  operation.context.residence.before_use(operation.caller, kAllHostMemory, false);
  operation.context.queues.settle(kAllHostMemory);
  operation.use(entry);
  account(operation, item, Direction::ToDevice, [&] {
    upload_tables(operation.queue.stream(), {&entry.host.begin, 1}, entry.host.bytes, entry.device.begin,
                  entry.rows[0]);
    size_t bytes = entry.host.bytes;
    for (size_t level = 0; level + 1 < entry.rows.size(); ++level) {
      const PackedRows& tables = entry.rows[level];
      upload_tables(operation.queue.stream(), tables.starts, tables.width, tables.device, entry.rows[level + 1]);
      bytes += tables.bytes();
    }
    if (!with_data) return bytes;
    const PackedRows& data = entry.rows.back();
    entry.note_write();
    move_runs(operation, Direction::ToDevice, {data.device, data.width, data.width, data.starts.size()}, {},
              [&](size_t row) { return data.starts[row]; });
    return bytes + data.bytes();
  });
}

void transfer_bytes(Operation& operation, const Item& item, DeviceAddress device, Direction direction) {
  account(operation, item, direction, [&] { return move_flat(operation, direction, layout_of(item), device, {}); });
}

}  // namespace acctune::runtime
