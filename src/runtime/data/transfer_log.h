#pragma once

#include <string>

#include "runtime/data/present_table.h"
#include "runtime/observer.h"

namespace acctune::runtime {

/// Collects what one directive does with its data, and traces it as a group. It costs next to nothing with no trace.
class TransferLog {
 public:
  void allocated(const Item& item, const Entry& entry);
  void freed(const Item& item, const Entry& entry);
  void copied(const Item& item, Direction direction, Bytes bytes);
  /// `what` is such as "present" or "release". The counts are those after it.
  void counted(const char* what, const Item& item, const Entry& entry);
  void pointed(const char* what, const Item& item, DeviceAddress value);

  /// Prints what has been collected since the last call.
  void flush(const Caller& caller, int queue);

 private:
  void add(int level, const char* what, const Item& item, const Entry& entry);
  void count(const Item& item);

  std::string lines_;
  std::vector<std::pair<const char*, const volatile void*>> items_;
  bool has_acted_ = false;
  Bytes to_device_;
  Bytes to_host_;
};

/// One line: its name, size, addresses, counts and where it was mapped.
std::string describe(const Entry& entry);

}  // namespace acctune::runtime
