#include "runtime/data/present_table.h"

#include <algorithm>

namespace acctune::runtime {

std::map<HostAddress, Entry>::iterator PresentTable::first_ending_after(HostAddress address) {
  const auto next = entries_.upper_bound(address);
  return next != entries_.begin() && std::prev(next)->second.host.end() > address ? std::prev(next) : next;
}

Located PresentTable::find(HostRange range) {
  range.bytes = std::max<size_t>(range.bytes, 1);
  if (const auto found = first_ending_after(range.begin); found != entries_.end() && found->first < range.end()) {
    Entry& entry = found->second;
    return {&entry, entry.device.begin + (range.begin - entry.host.begin), entry.host.contains(range)};
  }
  for (Entry* entry : packed_) {
    for (const PackedRows& rows : entry->rows) {
      if (const auto row = rows.find(range)) {
        return {entry, rows.translate(*row, range.begin), rows.covers(*row, range), &rows};
      }
    }
  }
  return {};
}

Located PresentTable::find_pointer(HostAddress pointer, HostAddress target) {
  Located place = find({target, 0});
  if (const Entry* section = place.entry == nullptr ? above(pointer) : nullptr;
      section != nullptr && section->base == pointer) {
    target = section->host.begin;
    place = find(section->host);
  }
  if (place.entry != nullptr) place.device += pointer - target;
  return place;
}

Entry* PresentTable::above(HostAddress address) {
  const auto next = entries_.upper_bound(address);
  return next != entries_.end() ? &next->second : nullptr;
}

Entry* PresentTable::find_device(DeviceAddress address) {
  const auto next = by_device_.upper_bound(address);
  if (next == by_device_.begin()) return nullptr;
  Entry* entry = std::prev(next)->second;
  return address < entry->device.end ? entry : nullptr;
}

bool PresentTable::overlaps(const PackedRows& rows) {
  const HostRange bounds = rows.bounds();
  for (auto at = first_ending_after(bounds.begin); at != entries_.end() && at->first < bounds.end(); ++at) {
    if (rows.find(at->second.host)) return true;
  }
  const auto shares_a_byte = [&](const PackedRows& other) {
    return other.bounds().overlaps(bounds) && std::ranges::any_of(rows.starts, [&](HostAddress start) {
             return other.find({start, rows.width}).has_value();
           });
  };
  return std::ranges::any_of(packed_,
                             [&](const Entry* entry) { return std::ranges::any_of(entry->rows, shares_a_byte); });
}

Entry& PresentTable::insert(Entry entry) {
  Entry& stored = entries_.emplace(entry.host.begin, std::move(entry)).first->second;
  by_device_[stored.device.begin] = &stored;
  if (!stored.rows.empty()) packed_.push_back(&stored);
  return stored;
}

Entry PresentTable::remove(Entry& entry) {
  by_device_.erase(entry.device.begin);
  if (!entry.rows.empty()) std::erase(packed_, &entry);
  return std::move(entries_.extract(entry.host.begin).mapped());
}

HostAddress host_address_in(const Entry& entry, DeviceAddress address) {
  if (address - entry.device.begin < entry.host.bytes) return entry.host.begin + (address - entry.device.begin);
  for (const PackedRows& rows : entry.rows) {
    const size_t offset = address - rows.device;
    if (offset < rows.bytes()) return rows.starts[offset / rows.width] + offset % rows.width;
  }
  return 0;
}

}  // namespace acctune::runtime
