#include "search/replay/worker.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

#include <fmt/core.h>

#include "search/deadline.h"
#include "search/interruption.h"

namespace acctune::search {
namespace {

using database::Verdict;

constexpr std::chrono::milliseconds kGlance{50};

[[noreturn]] void fail_to_start(int error) {
  throw UserError("cannot start the process that measures variants: " + std::generic_category().message(error));
}

std::string describe_end(int status) {
  return WIFSIGNALED(status) ? ::strsignal(WTERMSIG(status)) : fmt::format("exit status {}", WEXITSTATUS(status));
}

}  // namespace

void Worker::start() {
  std::array<int, 2> sockets{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) != 0) fail_to_start(errno);
  channel_.emplace(sockets[0]);
  const Channel theirs(sockets[1]);

  std::vector<char*> arguments;
  arguments.reserve(command_.size() + 1);
  for (std::string& word : command_) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, theirs.socket(), STDIN_FILENO);
  ::posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  const int error = ::posix_spawn(&process_, arguments[0], &actions, nullptr, arguments.data(), environ);
  ::posix_spawn_file_actions_destroy(&actions);
  if (error == 0) return;
  channel_.reset();
  fail_to_start(error);
}

int Worker::stop() {
  if (!channel_) return 0;
  ::kill(process_, SIGKILL);
  int status = 0;
  ::waitpid(process_, &status, 0);
  channel_.reset();
  return status;
}

Reply Worker::ask(const Request& request, Microseconds patience) {
  if (!channel_) start();
  channel_->send(encode(request));
  const Deadline deadline(patience);
  while (!channel_->has_news(kGlance)) {
    throw_if_interrupted();
    if (!deadline.has_passed()) continue;
    stop();
    return {Verdict::Hung, fmt::format("stopped after {:.1f} s", seconds(patience))};
  }
  const std::optional<std::string> message = channel_->receive();
  throw_if_interrupted();  // Ctrl-C ends the worker too, which is no fault of the variant.
  if (!message) return {Verdict::Crashed, describe_end(stop())};
  Reply reply = decode_reply(*message);
  if (reply.verdict == Verdict::Crashed) stop();
  return reply;
}

}  // namespace acctune::search
