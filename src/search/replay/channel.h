#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "support/units.h"

namespace acctune::search {

/// One end of a stream socket that carries whole messages. It closes the socket.
class Channel {
 public:
  explicit Channel(int socket) : socket_(socket) {}
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel();

  int socket() const { return socket_; }
  /// Hands the socket over, open.
  int release() { return std::exchange(socket_, -1); }

  /// If the other end has gone, the next receive() says so.
  void send(std::string_view message) const;
  /// Whether, within `patience`, a message begins or the other end goes.
  bool has_news(Microseconds patience) const;
  /// Nullopt if the other end has gone.
  std::optional<std::string> receive() const;

 private:
  bool receive_bytes(void* into, size_t count) const;

  int socket_;
};

}  // namespace acctune::search
