#include "search/replay/channel.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>

namespace acctune::search {

Channel::~Channel() {
  if (socket_ >= 0) ::close(socket_);
}

void Channel::send(std::string_view message) const {
  const size_t size = message.size();
  const std::string framed = std::string(reinterpret_cast<const char*>(&size), sizeof size).append(message);
  for (size_t done = 0; done < framed.size();) {
    const ssize_t count = ::send(socket_, &framed[done], framed.size() - done, MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return;
    if (count > 0) done += count;
  }
}

bool Channel::has_news(Microseconds patience) const {
  pollfd watched{.fd = socket_, .events = POLLIN};
  return ::poll(&watched, 1, static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(patience).count())) > 0;
}

std::optional<std::string> Channel::receive() const {
  size_t size = 0;
  if (!receive_bytes(&size, sizeof size)) return std::nullopt;
  std::string message(size, '\0');
  if (!receive_bytes(message.data(), size)) return std::nullopt;
  return message;
}

bool Channel::receive_bytes(void* into, size_t count) const {
  for (size_t done = 0; done < count;) {
    const ssize_t received = ::recv(socket_, static_cast<char*>(into) + done, count - done, 0);
    if (received == 0 || (received < 0 && errno != EINTR)) return false;
    if (received > 0) done += received;
  }
  return true;
}

}  // namespace acctune::search
