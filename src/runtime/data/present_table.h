// Which host memory has a copy on one device.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <vector>

#include "runtime/caller.h"
#include "runtime/data/memory_pool.h"
#include "runtime/data/packed_rows.h"

namespace acctune::runtime {

class Queue;
struct Resident;

using ScalarBytes = decltype(codegen::Argument::value);

/// A pointer inside an entry whose device copy points at device data (OpenACC 3.3, section 2.6.8).
struct Attachment {
  DeviceAddress value = 0;
  int count = 0;
  std::vector<HostAddress> bounds;  ///< The words that follow it in a Fortran descriptor, as the device has them.
};

/// Memory that an entry has from a placement plan, in place of its own.
struct Loan {
  Resident* resident = nullptr;
  HostRange used;               ///< What its construct can touch.
  bool is_copy_in_due = false;  ///< A compute construct puts it off until it knows that.
  bool is_copied_out = false;   ///< All of it will be, when its construct ends.
  bool is_written = false;
};

struct Entry {
  HostRange host;
  codegen::Extent device;  ///< It begins with the copy of `host`; any rows follow.
  MemoryPool::Block memory;
  Loan loan;
  std::vector<PackedRows> rows;
  std::map<HostAddress, Attachment> attachments;

  const char* name = nullptr;  ///< Null if a library routine made it.
  HostAddress base = 0;        ///< Where the variable's element 0 lies, which a section need not include.
  Caller mapped_by;

  // Section 2.6.7.
  int structured = 0;
  int dynamic = 0;
  int dynamic_on_rows = 0;    ///< References that name single rows, and do not keep the packed section present.
  bool joins_items = false;   ///< A construct made it for items that overlap, none of which is all of it.
  bool is_permanent = false;  ///< From acc_map_data, or global: no count removes it.

  Queue* sender = nullptr;            ///< The queue that copied it in when it was made,
  std::uint64_t sent_at = 0;          ///< and that queue's position then.
  std::vector<Queue*> users;          ///< Queues that may still have work on it.
  bool is_defined = false;            ///< Something has written to the device copy.
  bool is_exposed = false;            ///< Its device address has got out, so writes may go unseen.
  std::optional<ScalarBytes> mirror;  ///< The device's value of a scalar, while nothing can have changed it.

  bool is_referenced() const { return structured > 0 || dynamic > 0 || is_permanent; }
  /// Whether each of its table's pointers leads to a row of its own inside the entry, as guards may then assume.
  bool has_distinct_rows() const {
    return !rows.empty() && attachments.empty() && std::ranges::none_of(rows, &PackedRows::are_shared);
  }
  void note_write() {
    is_defined = true;
    mirror.reset();
  }
  void expose() {
    is_exposed = true;
    note_write();
  }
};

/// What the table has of some host range.
struct Located {
  Entry* entry = nullptr;    ///< The first that overlaps it; null if it is absent.
  DeviceAddress device = 0;  ///< What the range's first byte translates to, even if that byte is absent.
  bool is_whole = false;
  const PackedRows* rows = nullptr;  ///< If it lies in rows of the entry.

  /// It is in a table of a packed section, whose pointers belong to the runtime.
  bool is_row_table() const { return rows != nullptr ? rows->holds_pointers : !entry->rows.empty(); }
};

class PresentTable {
 public:
  /// An empty range stands for the byte at its address.
  Located find(HostRange range);
  /// Translates a pointer that leads to `target` or before it. A section such as a[10:n] is found by the pointer `a`
  /// alone too.
  Located find_pointer(HostAddress pointer, HostAddress target);
  /// The first entry that begins above the address, or null.
  Entry* above(HostAddress address);
  /// The entry whose device memory holds the address, or null.
  Entry* find_device(DeviceAddress address);
  bool overlaps(const PackedRows& rows);

  /// The entry must overlap no other.
  Entry& insert(Entry entry);
  Entry remove(Entry& entry);

  const std::map<HostAddress, Entry>& entries() const { return entries_; }

 private:
  std::map<HostAddress, Entry>::iterator first_ending_after(HostAddress address);

  std::map<HostAddress, Entry> entries_;
  std::map<DeviceAddress, Entry*> by_device_;
  std::vector<Entry*> packed_;
};

/// The host address that has its copy at `address` in the entry; 0 if that is padding.
HostAddress host_address_in(const Entry& entry, DeviceAddress address);

}  // namespace acctune::runtime
