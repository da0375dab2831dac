#include "runtime/data/attachments.h"

namespace acctune::runtime {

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
  if (attachment.count > 0 && attachment.value == value) {
    ++attachment.count;
    return true;
  }
  attachment = {value, 1};
  write(cell, value);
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
  write(cell, pointer_at(pointer));
  operation_.log.pointed("detach", item, pointer_at(pointer));
}

void Attacher::write(const Located& cell, DeviceAddress value) {
  if (cell.entry != holder_ || cell.device != first_cell_ + values_.size() * kPointerBytes) {
    flush();
    holder_ = cell.entry;
    first_cell_ = cell.device;
  }
  operation_.use(*cell.entry);
  cell.entry->note_write();
  values_.push_back(value);
}

void Attacher::flush() {
  if (values_.empty()) return;
  // The driver has read pageable memory by the time that an upload returns.
  operation_.queue.stream().upload(first_cell_, values_.data(), Bytes(values_.size() * kPointerBytes));
  values_.clear();
}

}  // namespace acctune::runtime
