// Adds a run's transfers up by site, and notices those that moved nothing new.
#pragma once

#include <map>
#include <tuple>

#include "runtime/capture/profile.h"

namespace acctune::runtime {

class TransferSites {
 public:
  /// The transfer must be complete.
  void add(const ObservedTransfer& transfer, Microseconds time);
  std::vector<TransferSite> sites() const;

 private:
  std::map<std::tuple<std::string, int, std::string, Direction>, TransferSite> sites_;
  std::map<std::pair<HostAddress, size_t>, size_t> last_contents_;
};

}  // namespace acctune::runtime
