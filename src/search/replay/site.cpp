#include "search/replay/site.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "runtime/device/thread_team.h"
#include "search/replay/channel.h"
#include "support/error.h"

namespace acctune::search {
namespace {

[[noreturn]] void fail_to_start(int error) {
  throw UserError("cannot start a process to compile or measure variants: " + std::generic_category().message(error));
}

Link start_here(const std::vector<std::string>& command) {
  std::array<int, 2> sockets{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) != 0) fail_to_start(errno);
  Channel ours(sockets[0]);
  const Channel theirs(sockets[1]);
  const pid_t process = start_worker(command, theirs.socket());
  return {ours.release(), process};
}

}  // namespace

Site local_site(std::vector<std::string> command) {
  return {.name = "this process",
          .processors = static_cast<size_t>(runtime::usable_processors()),
          .start = [command = std::move(command)] { return start_here(command); }};
}

pid_t start_worker(std::vector<std::string> command, int socket) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
  ::posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t process = 0;
  const int error = ::posix_spawn(&process, arguments[0], &actions, &attributes, arguments.data(), environ);
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  if (error != 0) fail_to_start(error);
  return process;
}

int end_worker(pid_t process) {
  ::kill(-process, SIGKILL);
  int status = 0;
  ::waitpid(process, &status, 0);
  return status;
}

}  // namespace acctune::search
