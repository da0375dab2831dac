#include "support/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <fstream>
#include <thread>

#include <fmt/core.h>

#include "support/error.h"

namespace acctune {
namespace {

using Clock = std::chrono::steady_clock;

[[noreturn]] void fail(std::string_view action, int code) {
  throw UserError(fmt::format("cannot {}: {}", action, std::generic_category().message(code)));
}

class Descriptor {
 public:
  Descriptor(int number, std::string_view action) : number_(number) {
    if (number < 0) fail(action, errno);
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { ::close(number_); }

  int number() const { return number_; }

 private:
  int number_;
};

/// A child writes to a file in memory. Unlike a pipe it never fills, and a grandchild that holds it delays nobody.
Descriptor capture_file() { return {::memfd_create("acctune-output", MFD_CLOEXEC), "capture a program's output"}; }

std::string contents(const Descriptor& file) {
  std::string bytes(::lseek(file.number(), 0, SEEK_END), '\0');
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t count = ::pread(file.number(), bytes.data() + done, bytes.size() - done, static_cast<off_t>(done));
    if (count <= 0) fail("read a program's output", errno);
    done += count;
  }
  return bytes;
}

class FileActions {
 public:
  FileActions() { ::posix_spawn_file_actions_init(&actions_); }
  FileActions(const FileActions&) = delete;
  FileActions& operator=(const FileActions&) = delete;
  ~FileActions() { ::posix_spawn_file_actions_destroy(&actions_); }

  void redirect(int stream, const Descriptor& file) {
    ::posix_spawn_file_actions_adddup2(&actions_, file.number(), stream);
  }
  void enter(const std::filesystem::path& folder) { ::posix_spawn_file_actions_addchdir_np(&actions_, folder.c_str()); }
  const posix_spawn_file_actions_t* get() const { return &actions_; }

 private:
  posix_spawn_file_actions_t actions_{};
};

std::vector<std::string> environment_of(const Command& command) {
  std::vector<std::string> entries;
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (!command.environment.contains(text.substr(0, text.find('=')))) entries.push_back(text);
  }
  for (const auto& [name, value] : command.environment) {
    if (value) entries.push_back(name + '=' + *value);
  }
  return entries;
}

std::vector<char*> null_terminated(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

pid_t start(const Command& command, const FileActions& actions) {
  std::vector<std::string> arguments = command.arguments;
  std::vector<std::string> environment = environment_of(command);
  pid_t child = 0;
  const int code = ::posix_spawnp(&child, arguments.at(0).c_str(), actions.get(), nullptr,
                                  null_terminated(arguments).data(), null_terminated(environment).data());
  if (code != 0) fail("run " + arguments[0], code);
  return child;
}

/// Waits until the child has ended, without reaping it, or until it is to be killed. Returns whether it ended.
bool ends_in_time(pid_t child, const Command& command) {
  const auto start = Clock::now();
  const auto deadline = command.timeout ? start + *command.timeout : Clock::time_point::max();
  for (auto now = start; now < deadline && (command.abandon == nullptr || !*command.abandon); now = Clock::now()) {
    siginfo_t info{};
    if (::waitid(P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0) return true;
    // The pause is a small share of the time so far, so it hardly shows in a measured wall time.
    std::this_thread::sleep_for(std::clamp<Clock::duration>((now - start) / 200, std::chrono::microseconds(100),
                                                            std::chrono::milliseconds(10)));
  }
  return false;
}

std::vector<pid_t> children_of(pid_t parent) {
  std::vector<pid_t> children;
  std::error_code gone;
  for (const auto& process : std::filesystem::directory_iterator("/proc", gone)) {
    std::string status;
    std::getline(std::ifstream(process.path() / "stat"), status);
    const size_t name_end = status.rfind(')');  // The line is "pid (name) state parent ...".
    if (name_end != std::string::npos && std::stoi(status.substr(name_end + 4)) == parent) {
      children.push_back(std::stoi(status));
    }
  }
  return children;
}

/// Children stay in our process group, so that Ctrl-C reaches them; a timeout therefore has to find them all.
void kill_tree(pid_t root) {
  ::kill(root, SIGSTOP);
  for (const pid_t child : children_of(root)) kill_tree(child);
  ::kill(root, SIGKILL);
}

Outcome finish(pid_t child, const Command& command) {
  Outcome outcome;
  outcome.timed_out = (command.timeout || command.abandon != nullptr) && !ends_in_time(child, command);
  if (outcome.timed_out) kill_tree(child);
  int status = 0;
  while (::waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) fail("wait for " + command.arguments[0], errno);
  }
  if (WIFSIGNALED(status)) outcome.signal = WTERMSIG(status);
  if (WIFEXITED(status)) outcome.exit_status = WEXITSTATUS(status);
  return outcome;
}

}  // namespace

Outcome run(const Command& command) {
  FileActions actions;
  std::optional<Descriptor> input;
  if (!command.input.empty()) {
    const std::string action = "read " + command.input.string();
    actions.redirect(STDIN_FILENO, input.emplace(::open(command.input.c_str(), O_RDONLY | O_CLOEXEC), action));
  }
  if (!command.folder.empty()) actions.enter(command.folder);
  if (!command.capture_output) return finish(start(command, actions), command);

  const Descriptor output = capture_file();
  const Descriptor errors = capture_file();
  actions.redirect(STDOUT_FILENO, output);
  actions.redirect(STDERR_FILENO, errors);
  Outcome outcome = finish(start(command, actions), command);
  outcome.output = contents(output);
  outcome.errors = contents(errors);
  return outcome;
}

}  // namespace acctune
