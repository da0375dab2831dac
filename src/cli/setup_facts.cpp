#include "cli/setup_facts.h"

#include <sys/utsname.h>

#include <ctime>
#include <functional>
#include <sstream>

#include <fmt/chrono.h>

#include "cli/translation.h"
#include "report/figures.h"
#include "runtime/device/devices.h"
#include "runtime/jit/compiler.h"
#include "support/files.h"
#include "support/process.h"
#include "support/shell_words.h"

namespace acctune::cli {
namespace {

using runtime::DeviceKind;

std::string own_command() {
  std::vector<std::string> words;
  std::istringstream list(read_file("/proc/self/cmdline"));
  for (std::string word; std::getline(list, word, '\0');) words.push_back(words.empty() ? "acctune" : word);
  return join_command(words);
}

std::string system_name() {
  utsname system{};
  ::uname(&system);
  return fmt::format("{} {}, {}", system.sysname, system.release, system.machine);
}

}  // namespace

std::string version_of(const std::string& compiler) {
  const Outcome outcome = run({.arguments = {compiler, "--version"}});
  if (!outcome.succeeded()) throw UserError(fmt::format("{} --version failed", compiler));
  return outcome.output.substr(0, outcome.output.find('\n'));
}

std::string description_of(const runtime::DeviceInfo& device) {
  const std::string memory = report::format_bytes(device.memory);
  if (device.kind == DeviceKind::Multicore) return fmt::format("{}, {}", device.key.name, memory);
  return fmt::format("{}, sm_{}, {} multiprocessors, {}", device.key.name, device.target.architecture,
                     device.target.processors, memory);
}

std::vector<report::Fact> setup_facts(const runtime::DeviceInfo& device, const search::Settings& settings) {
  std::vector<report::Fact> facts = {{"Device", description_of(device)}};
  const auto add = [&](const char* name, const std::function<std::string()>& probe) {
    try {
      facts.push_back({name, probe()});
    } catch (const UserError&) {  // NOLINT(bugprone-empty-catch): a machine that only runs programs has no compiler.
    }
  };
  if (device.kind == DeviceKind::Nvidia) {
    add("Host", [] { return description_of(runtime::describe_device(DeviceKind::Multicore, 0)); });
    add("CUDA driver", [&] { return device.driver; });
    add("NVRTC", runtime::nvrtc_version);
  }
  add("System", system_name);
  add("Host compiler", [] { return version_of(host_compiler(ir::Language::C)); });
  facts.push_back({"acctune", ACCTUNE_VERSION});
  add("Command", own_command);
  facts.push_back({"Search", fmt::format("{}, seed {}, budget {}", settings.strategy, settings.seed,
                                         report::format_time(settings.budget))});
  facts.push_back({"Date", fmt::format("{:%Y-%m-%d %H:%M} UTC", fmt::gmtime(std::time(nullptr)))});
  return facts;
}

}  // namespace acctune::cli
