#include "search/cluster/door.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <cerrno>
#include <memory>
#include <random>

#include <fmt/core.h>

#include "runtime/capture/profile.h"
#include "support/error.h"

namespace acctune::search {
namespace {

constexpr time_t kSecondsToGiveSecret = 5;

int new_socket() { return ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0); }

std::string new_secret() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

void send_at_once(int socket) {
  const int on = 1;
  ::setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
}

void limit_reads(int socket, time_t seconds) {
  const timeval limit{.tv_sec = seconds};
  ::setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
}

}  // namespace

Door::Door(const std::string& caller_host) : listener_(new_socket()) {
  const bool is_local = caller_host == runtime::host_name();
  sockaddr_in place{.sin_family = AF_INET, .sin_addr = {htonl(is_local ? INADDR_LOOPBACK : INADDR_ANY)}};
  auto* general = reinterpret_cast<sockaddr*>(&place);
  socklen_t size = sizeof place;
  if (::bind(socket(), general, size) != 0 || ::listen(socket(), SOMAXCONN) != 0 ||
      ::getsockname(socket(), general, &size) != 0)
    throw UserError("cannot open a port for rank 0: " + std::generic_category().message(errno));
  address_ = {is_local ? "127.0.0.1" : runtime::host_name(), ntohs(place.sin_port), new_secret()};
}

std::optional<int> Door::admit(Microseconds patience) const {
  if (!listener_.has_news(patience)) return std::nullopt;
  Channel caller(::accept4(socket(), nullptr, nullptr, SOCK_CLOEXEC));
  limit_reads(caller.socket(), kSecondsToGiveSecret);
  std::string given(address_.secret.size(), '\0');
  ::recv(caller.socket(), given.data(), given.size(), MSG_WAITALL);
  if (given != address_.secret) return std::nullopt;
  limit_reads(caller.socket(), 0);
  send_at_once(caller.socket());
  return caller.release();
}

int enter(const DoorAddress& address) {
  const auto failure = [&](std::string_view cause) {
    return UserError(fmt::format("cannot reach port {} of {}: {}", address.port, address.host, cause));
  };
  const addrinfo wanted{.ai_family = AF_INET, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  const int code = ::getaddrinfo(address.host.c_str(), std::to_string(address.port).c_str(), &wanted, &found);
  if (code != 0) throw failure(::gai_strerror(code));
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, ::freeaddrinfo);
  Channel channel(new_socket());
  if (::connect(channel.socket(), found->ai_addr, found->ai_addrlen) != 0 ||
      ::send(channel.socket(), address.secret.data(), address.secret.size(), MSG_NOSIGNAL) < 0)
    throw failure(std::generic_category().message(errno));
  send_at_once(channel.socket());
  return channel.release();
}

}  // namespace acctune::search
