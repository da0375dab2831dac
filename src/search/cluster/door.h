// How rank 0 reaches another rank: by TCP, with a secret that only their private folder holds.
#pragma once

#include <optional>
#include <string>

#include "search/replay/channel.h"

namespace acctune::search {

struct DoorAddress {
  std::string host;
  int port = 0;
  std::string secret;
};

/// A listening socket.
class Door {
 public:
  /// If the caller is on this host, no other host can reach it. Throws UserError.
  explicit Door(const std::string& caller_host);

  const DoorAddress& address() const { return address_; }
  int socket() const { return listener_.socket(); }
  /// The socket of one who comes within `patience` and gives the secret.
  std::optional<int> admit(Microseconds patience) const;

 private:
  Channel listener_;
  DoorAddress address_;
};

/// Returns the connected socket. Throws UserError.
int enter(const DoorAddress& address);

}  // namespace acctune::search
