#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

#include "runtime/device/devices.h"
#include "runtime/device/thread_team.h"
#include "runtime/jit/compiler.h"
#include "search/replay/machine_code.h"
#include "search/replay/replayer.h"
#include "search/replay/worker.h"
#include "search/roofline/probes.h"
#include "support/files.h"
#include "support/overloaded.h"

namespace acctune::search {
namespace {

using database::Verdict;

Reply compile(const Compile& request) {
  try {
    const std::string binary = runtime::compile(request.source, request.target, request.fast_math).binary;
    write_file(request.file, binary);
    Reply reply;
    for (const std::string& entry : request.entries) reply.fingerprints.push_back(fingerprint_of(binary, entry));
    return reply;
  } catch (const runtime::CompileError& error) {
    return {Verdict::NotCompiled, error.diagnostic().message};
  } catch (const UserError& error) {
    return {.verdict = Verdict::NotCompiled, .detail = error.diagnostic().message, .blames_machine = true};
  }
}

class Server {
 public:
  Reply answer(const Request& request) {
    try {
      return std::visit(
          Overloaded{[](const Compile& job) { return compile(job); },
                     [&](const MeasureLimits& job) { return probe(job); }, [&](const Open& open) { return load(open); },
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
  runtime::Device& device(runtime::DeviceKind kind, int number, int processors) {
    if (device_) return *device_;
    // A launcher may have bound the program to fewer processors than this process has.
    if (kind == runtime::DeviceKind::Multicore && processors < runtime::usable_processors())
      ::setenv("OMP_NUM_THREADS", std::to_string(processors).c_str(), 1);
    device_ = runtime::open_device(kind, number);
    return *device_;
  }

  Reply probe(const MeasureLimits& request) {
    return {.limits =
                measure_limits(device(request.kind, request.device, request.processors), read_file(request.probes))};
  }

  Reply load(const Open& open) {
    replayer_.reset();
    if (open.profile != profile_file_) {
      profile_ = runtime::read_profile(open.profile);
      modules_ = modules_of(profile_);
      profile_file_ = open.profile;
    }
    if (const database::DeviceKey& own =
            device(profile_.device.kind, open.device, profile_.device.target.processors).info().key;
        own != profile_.device.key) {
      throw UserError("the device is " + own.name + ", but the program ran on " + profile_.device.key.name);
    }
    return replayer_.emplace(*device_, modules_, profile_, open).establish_reference();
  }

  std::string profile_file_;
  runtime::Profile profile_;
  std::vector<ir::Module> modules_;
  std::unique_ptr<runtime::Device> device_;
  std::optional<Replayer> replayer_;
};

}  // namespace

void serve_requests() {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);  // Else a hung variant would outlive a tuner that was killed.
  const rlimit no_core_file{};
  ::setrlimit(RLIMIT_CORE, &no_core_file);
  const Channel channel(STDIN_FILENO);
  Server server;
  while (const auto message = channel.receive()) channel.send(encode(server.answer(decode_request(*message))));
}

}  // namespace acctune::search
