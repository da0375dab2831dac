#include <poll.h>
#include <sys/wait.h>

#include <list>
#include <thread>

#include <fmt/core.h>

#include "runtime/capture/profile.h"
#include "runtime/device/thread_team.h"
#include "search/cluster/cluster.h"
#include "search/deadline.h"
#include "search/interruption.h"

namespace acctune::search {
namespace {

using namespace std::chrono_literals;

constexpr auto kGlance = 20ms;

/// A worker of rank 0's. The socket stays open here too, to show when rank 0 closes it.
class HostedWorker {
 public:
  HostedWorker(const std::vector<std::string>& command, int socket)
      : channel_(socket), process_(start_worker(command, socket)) {}
  HostedWorker(const HostedWorker&) = delete;
  HostedWorker& operator=(const HostedWorker&) = delete;
  ~HostedWorker() { end_worker(process_); }

  bool is_done() const {
    pollfd watched{.fd = channel_.socket(), .events = POLLRDHUP};
    siginfo_t ending{};
    ::waitid(P_PID, process_, &ending, WEXITED | WNOHANG | WNOWAIT);
    return ending.si_pid != 0 || ::poll(&watched, 1, 0) > 0;
  }

 private:
  Channel channel_;
  pid_t process_;
};

/// Opens `door` for the newest call, again if a newer one comes. Returns rank 0's first connection.
int await_rank_zero(int rank, const std::filesystem::path& parent, Offer offer, std::optional<Door>& door) {
  std::filesystem::path answered;
  for (const Deadline deadline(kRollCallPatience); !deadline.has_passed(); std::this_thread::sleep_for(kGlance)) {
    throw_if_interrupted();
    if (const auto socket = door ? door->admit({}) : std::nullopt) return *socket;
    const std::optional<Call> call = newest_call(parent);
    if (!call || call->folder == answered) continue;
    offer.door = door.emplace(call->host).address();
    post_offer(*call, rank, offer);
    answered = call->folder;
  }
  throw UserError(fmt::format("rank {} did not hear from rank 0", rank),
                  "Every rank must run the same command, and see the same folder as --out.");
}

}  // namespace

void serve_rank_zero(const runtime::Rank& rank, const std::filesystem::path& parent,
                     const std::vector<std::string>& worker_command, bool offers_gpus) {
  Offer offer{.host = runtime::host_name(), .processors = static_cast<size_t>(runtime::usable_processors())};
  if (offers_gpus) offer.gpus = visible_gpus();
  std::optional<Door> door;
  const Channel control(await_rank_zero(rank.number, parent, std::move(offer), door));
  std::list<HostedWorker> workers;
  while (!control.has_news({})) {
    throw_if_interrupted();
    const std::optional<int> socket = door->admit(kGlance);
    workers.remove_if([](const HostedWorker& worker) { return worker.is_done(); });
    if (socket) workers.emplace_back(worker_command, *socket);
  }
  if (!control.receive()) throw UserError(fmt::format("rank {} stops, since rank 0 has ended", rank.number));
}

}  // namespace acctune::search
