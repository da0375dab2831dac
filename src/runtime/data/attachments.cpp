#include "runtime/data/attachments.h"

namespace acctune::runtime {
namespace {

/// The words behind the pointer in its Fortran descriptor, if all of that is present.
std::vector<HostAddress> bounds_of(const Item& item, const Entry& holder) {
  const HostRange descriptor{address_of(item.pointer), static_cast<size_t>(item.flags) >> ACCTUNE_DESCRIPTOR_SHIFT};
  std::vector<HostAddress> words;
  if (!holder.host.contains(descriptor)) return words;
  for (HostAddress word = descriptor.begin + kPointerBytes; word < descriptor.end(); word += kPointerBytes) {
    words.push_back(pointer_at(word));
  }
  return words;
}

}  // namespace

bool Attacher::attach(const Item& item, HostAddress target) {
  PresentTable& table = operation_.context.table;
  const HostAddress pointer = address_of(item.pointer);
  const Located cell = table.find({pointer, kPointerBytes});
  if (!cell.is_whole) return false;
  const Located data = table.find_pointer(pointer_at(pointer), target);
  if (data.entry == nullptr) return false;
  const DeviceAddress value = data.device;
  if (cell.is_row_table() && data.entry == cell.entry) return false;

  data.entry->expose();
  Attachment& attachment = cell.entry->attachments[pointer];
  std::vector<HostAddress> bounds = bounds_of(item, *cell.entry);
  const bool is_attached = attachment.count > 0 && attachment.value == value;
  attachment.count = is_attached ? attachment.count + 1 : 1;
  if (is_attached && attachment.bounds == bounds) return true;
  attachment.value = value;
  attachment.bounds = std::move(bounds);
  write(cell, value, attachment.bounds);
  operation_.log.pointed("attach", item, value);
  return true;
}

void Attacher::detach(const Item& item) {
  const HostAddress pointer = address_of(item.pointer);
  const Located cell = operation_.context.table.find({pointer, kPointerBytes});
  if (!cell.is_whole) return;
  const auto attachment = cell.entry->attachments.find(pointer);
  if (attachment == cell.entry->attachments.end()) return;
  if (--attachment->second.count > 0 && (item.flags & ACCTUNE_FINALIZE) == 0) return;
  cell.entry->attachments.erase(attachment);
  if (!cell.entry->is_referenced()) return;
  write(cell, pointer_at(pointer), bounds_of(item, *cell.entry));
  operation_.log.pointed("detach", item, pointer_at(pointer));
}

void Attacher::write(const Located& cell, DeviceAddress value, std::span<const HostAddress> bounds) {
  if (cell.entry != holder_ || cell.device != first_cell_ + values_.size() * kPointerBytes) {
    flush();
    holder_ = cell.entry;
    first_cell_ = cell.device;
  }
  operation_.use(*cell.entry);
  cell.entry->note_write();
  values_.push_back(value);
  values_.insert(values_.end(), bounds.begin(), bounds.end());
}

void Attacher::flush() {
  if (values_.empty()) return;
  // The driver has read pageable memory by the time that an upload returns.
  operation_.queue.stream().upload(first_cell_, values_.data(), Bytes(values_.size() * kPointerBytes));
  values_.clear();
}

}  // namespace acctune::runtime
