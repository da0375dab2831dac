#include "runtime/data/transfer_log.h"

#include <algorithm>

#include <fmt/core.h>

#include "openacc.h"
#include "runtime/diagnostics/trace.h"
#include "runtime/queue_name.h"

namespace acctune::runtime {
namespace {

std::string whereabouts(const Entry& entry) {
  std::string text =
      fmt::format("host {:#x}..{:#x}, device {:#x}", entry.host.begin, entry.host.end(), entry.device.begin);
  if (!entry.rows.empty()) text += fmt::format(", {} packed rows", entry.rows.back().starts.size());
  return text + fmt::format(", structured {}, dynamic {}", entry.structured, entry.dynamic);
}

size_t size_of(const Entry& entry) {
  size_t bytes = entry.host.bytes;
  for (const PackedRows& rows : entry.rows) bytes += rows.bytes();
  return bytes;
}

}  // namespace

std::string describe(const Entry& entry) {
  return fmt::format("{} ({} bytes) from {}: {}", entry.name != nullptr ? fmt::format("'{}'", entry.name) : "data",
                     size_of(entry), to_string(entry.mapped_by), whereabouts(entry));
}

void TransferLog::count(const Item& item) {
  // The rows of a section share its name, and count as one item.
  const std::pair key(item.name, item.name != nullptr ? nullptr : item.base);
  if (std::ranges::find(items_, key) == items_.end()) items_.push_back(key);
}

void TransferLog::add(int level, const char* what, const Item& item, const Entry& entry) {
  if (level == 0) return;
  count(item);
  if (level >= 2) lines_ += fmt::format("      {} {} ({} bytes)\n", what, describe(item), size_of(entry));
  if (level >= 3) lines_ += fmt::format("          {}\n", whereabouts(entry));
}

void TransferLog::allocated(const Item& item, const Entry& entry) {
  has_acted_ = true;
  add(trace_level(Topic::Memory), "allocate", item, entry);
}

void TransferLog::freed(const Item& item, const Entry& entry) {
  has_acted_ = true;
  add(trace_level(Topic::Memory), "free", item, entry);
}

void TransferLog::counted(const char* what, const Item& item, const Entry& entry) {
  add(trace_level(Topic::Regions), what, item, entry);
}

void TransferLog::copied(const Item& item, Direction direction, Bytes bytes) {
  const int level = trace_level(Topic::Transfers);
  if (level == 0) return;
  has_acted_ = true;
  count(item);
  const bool is_upload = direction == Direction::ToDevice;
  (is_upload ? to_device_ : to_host_) += bytes;
  if (level < 2) return;
  lines_ += fmt::format("      copy to {} {} ({} bytes)\n", is_upload ? "acc" : "host", describe(item), bytes.count());
}

void TransferLog::pointed(const char* what, const Item& item, DeviceAddress value) {
  const int level = trace_level(Topic::Transfers);
  if (level < 2) return;
  count(item);
  lines_ += fmt::format("      {} {}\n", what, describe(item));
  if (level >= 3) lines_ += fmt::format("          the device's pointer is now {:#x}\n", value);
}

void TransferLog::flush(const Caller& caller, int queue) {
  if (items_.empty()) return;
  const std::string items = fmt::format("{} item{}", items_.size(), items_.size() == 1 ? "" : "s");
  const std::string totals = fmt::format("(to acc {} bytes, to host {} bytes)", to_device_.count(), to_host_.count());
  const std::string from = (queue == acc_async_sync ? "" : queue_name(queue) + ' ') + "from " + to_string(caller);
  if (!lines_.empty()) {
    trace(fmt::format("Start transfer {} {}\n{}End transfer {}", items, from, lines_, totals));
  } else if (has_acted_) {
    trace(fmt::format("Transfer {} {} {}", items, totals, from));
  }
  *this = {};
}

}  // namespace acctune::runtime
