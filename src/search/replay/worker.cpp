#include "search/replay/worker.h"

#include <poll.h>
#include <sys/wait.h>

#include <array>
#include <cstring>
#include <utility>

#include <fmt/core.h>

#include "search/interruption.h"

namespace acctune::search {
namespace {

using database::Verdict;

constexpr int kGlanceMilliseconds = 50;

}  // namespace

std::string Worker::stop() {
  deadline_.reset();
  channel_.reset();
  if (process_ == 0) return "its process ended";
  const int status = end_worker(std::exchange(process_, 0));
  return WIFSIGNALED(status) ? ::strsignal(WTERMSIG(status)) : fmt::format("exit status {}", WEXITSTATUS(status));
}

void Worker::send(const Request& request, Microseconds patience) {
  if (!channel_) {
    const Link link = site_.start();
    channel_.emplace(link.socket);
    process_ = link.process;
  }
  channel_->send(encode(request));
  patience_ = patience;
  deadline_.emplace(patience);
}

std::optional<Reply> Worker::poll() {
  site_.require_alive(0);
  throw_if_interrupted();
  if (!channel_->has_news({})) {
    if (!deadline_->has_passed()) return std::nullopt;
    stop();
    return Reply{Verdict::Hung, fmt::format("stopped after {:.1f} s", seconds(patience_))};
  }
  deadline_.reset();
  const std::optional<std::string> message = channel_->receive();
  if (!message) {
    // What ends a whole job or a rank ends its workers too, which is no fault of the variant.
    site_.require_alive(kGlanceMilliseconds);
    throw_if_interrupted();
    return Reply{Verdict::Crashed, stop()};
  }
  Reply reply = decode_reply(*message);
  if (reply.verdict == Verdict::Crashed) stop();
  return reply;
}

Reply Worker::await() {
  while (true) {
    if (std::optional<Reply> reply = poll()) return std::move(*reply);
    wait_for_any(std::array<const Worker*, 1>{this});
  }
}

Reply Worker::ask(const Request& request, Microseconds patience) {
  send(request, patience);
  return await();
}

void Worker::wait_for_any(std::span<const Worker* const> workers) {
  std::vector<pollfd> watched;
  for (const Worker* worker : workers) {
    if (worker->is_busy()) watched.push_back({.fd = worker->channel_->socket(), .events = POLLIN});
  }
  if (!watched.empty()) ::poll(watched.data(), watched.size(), kGlanceMilliseconds);
}

}  // namespace acctune::search
