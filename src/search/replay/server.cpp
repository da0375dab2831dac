#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

#include "runtime/device/devices.h"
#include "search/replay/replayer.h"
#include "search/replay/worker.h"
#include "support/overloaded.h"

namespace acctune::search {
namespace {

using database::Verdict;

class Server {
 public:
  Reply answer(const Request& request) {
    try {
      return std::visit(Overloaded{[&](const Open& open) { return load(open); },
                                   [&](const auto& other) { return replayer_.value().answer(other); }},
                        request);
    } catch (const runtime::DeviceFault& fault) {
      return {Verdict::Crashed, fault.diagnostic().message};
    } catch (const UserError& error) {
      return {Verdict::NotCompiled, error.diagnostic().message};
    } catch (const std::exception& error) {
      return {Verdict::Crashed, error.what()};
    }
  }

 private:
  Reply load(const Open& open) {
    replayer_.reset();
    if (open.profile != profile_file_) {
      profile_ = runtime::read_profile(open.profile);
      modules_ = modules_of(profile_);
      profile_file_ = open.profile;
    }
    if (!device_) device_ = runtime::open_device(profile_.device.kind, profile_.device.number);
    return replayer_.emplace(*device_, modules_, profile_, open).establish_reference();
  }

  std::string profile_file_;
  runtime::Profile profile_;
  std::vector<ir::Module> modules_;
  std::unique_ptr<runtime::Device> device_;
  std::optional<Replayer> replayer_;
};

}  // namespace

void serve_replays() {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);  // Else a hung variant would outlive a tuner that was killed.
  const rlimit no_core_file{};
  ::setrlimit(RLIMIT_CORE, &no_core_file);
  const Channel channel(STDIN_FILENO);
  Server server;
  while (const auto message = channel.receive()) channel.send(encode(server.answer(decode_request(*message))));
}

}  // namespace acctune::search
