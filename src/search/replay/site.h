#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <vector>

namespace acctune::search {

/// A socket with a new worker at its other end.
struct Link {
  int socket = -1;
  pid_t process = 0;  ///< 0 if it is another rank's child, which ends when the socket closes.
};

/// Where workers run: here, or under another rank.
struct Site {
  std::string name;
  size_t processors = 1;
  std::vector<int> devices;  ///< The numbers of those that variants may be measured on.
  std::function<Link()> start;
  /// Throws RankLost if the site has gone, or does within that many milliseconds.
  std::function<void(int)> require_alive = [](int) {};
};

/// This process, with no devices yet. `command` starts a process that calls serve_requests().
Site local_site(std::vector<std::string> command);

/// Starts `command` on the socket, as the leader of a process group that also holds its compilers. Throws UserError.
pid_t start_worker(std::vector<std::string> command, int socket);

/// Ends that group. Returns the status that its leader ended with.
int end_worker(pid_t process);

}  // namespace acctune::search
