// A pointer-to-pointer section lies in one device allocation: its table, then the rows of each level end to end.
#pragma once

#include <optional>
#include <vector>

#include "runtime/data/section.h"
#include "runtime/device/device.h"

namespace acctune::runtime {

/// The rows of one level. They keep the order of their host addresses, so rows that are one block on the host are
/// one block on the device, and a row that two pointers share stays shared.
struct PackedRows {
  std::vector<HostAddress> starts;  ///< Ascending, and at least `width` apart; never empty.
  size_t width = 0;
  std::int64_t lead = 0;  ///< From where a row's pointer points to its start.
  DeviceAddress device = 0;
  bool holds_pointers = false;
  bool are_shared = false;  ///< Some row has more than one pointer to it.

  size_t bytes() const { return starts.size() * width; }
  HostRange bounds() const { return {starts.front(), starts.back() + width - starts.front()}; }
  /// The first row that overlaps the range.
  std::optional<size_t> find(const HostRange& range) const;
  /// Whether that row, and any that follow it with no gap, hold all the range.
  bool covers(size_t row, const HostRange& range) const;
  DeviceAddress translate(size_t row, HostAddress address) const {
    return device + row * width + (address - starts[row]);
  }
};

/// The levels of rows below an item's table, with no device addresses yet. Empty if they cannot be packed:
/// a level has no rows, its rows have gaps, or they overlap.
std::vector<PackedRows> collect_rows(const Item& item);

}  // namespace acctune::runtime
