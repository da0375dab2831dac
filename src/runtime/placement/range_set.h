#pragma once

#include <map>
#include <vector>

#include "runtime/data/host_range.h"

namespace acctune::runtime {

/// A set of host bytes.
class RangeSet {
 public:
  void add(HostRange range);
  void remove(HostRange range);
  /// Its parts inside the range, in order.
  std::vector<HostRange> within(HostRange range) const;

  bool covers(HostRange range) const;
  bool is_empty() const { return ends_.empty(); }
  size_t pieces() const { return ends_.size(); }

 private:
  std::map<HostAddress, HostAddress> ends_;  ///< By where each piece begins. No two touch.
};

}  // namespace acctune::runtime
