#include "search/program.h"

#include <cstring>

#include <fmt/core.h>

#include "search/deadline.h"
#include "search/interruption.h"

namespace acctune::search {
namespace {

/// They would slow the program, and add to its output.
constexpr std::array kDiagnosticVariables = {
    "ACCTUNE_DEBUG",       "CRAY_ACC_DEBUG", "ACCTUNE_TIME",   "NV_ACC_TIME",           "PGI_ACC_TIME",
    "NVCOMPILER_ACC_TIME", "NV_ACC_NOTIFY",  "PGI_ACC_NOTIFY", "NVCOMPILER_ACC_NOTIFY", "ACCTUNE_CHECK"};

/// Each version lies in another folder, which a program that prints its own name would show.
void remove_folder_from(std::string& output, const std::filesystem::path& executable) {
  const std::string path = executable;
  const std::string name = executable.filename();
  for (size_t at = output.find(path); at != std::string::npos; at = output.find(path, at + name.size())) {
    output.replace(at, path.size(), name);
  }
}

bool has_failed(const ProgramRun& run) { return run.outcome.signal != 0 || !run.profile; }

void append(ProgramRun& all, const ProgramRun& next) {
  if (all.outcome.exit_status == 0) all.outcome.exit_status = next.outcome.exit_status;
  all.outcome.output += next.outcome.output;
  all.outcome.errors += next.outcome.errors;
  all.wall += next.wall;
  runtime::Profile& sum = *all.profile;
  sum.times.active += next.profile->times.active;
  sum.times.device_start += next.profile->times.device_start;
  sum.times.jit += next.profile->times.jit;
  sum.capture_time += next.profile->capture_time;
  sum.transferred += next.profile->transferred;
  if (next.profile->modules.size() > sum.modules.size()) sum.modules = next.profile->modules;
  sum.transfers.insert(sum.transfers.end(), next.profile->transfers.begin(), next.profile->transfers.end());
  sum.groups.insert(sum.groups.end(), next.profile->groups.begin(), next.profile->groups.end());
}

}  // namespace

std::string describe_end(const Outcome& outcome) {
  if (outcome.timed_out) return "a timeout";
  return outcome.signal != 0 ? fmt::format("the signal '{}'", ::strsignal(outcome.signal))
                             : fmt::format("exit status {}", outcome.exit_status);
}

std::string describe_failure(const Outcome& outcome) {
  constexpr size_t kShown = 2000;
  std::string_view text = outcome.errors.empty() ? outcome.output : outcome.errors;
  if (text.size() > kShown) text.remove_prefix(text.size() - kShown);
  while (text.ends_with('\n')) text.remove_suffix(1);
  return text.empty() ? describe_end(outcome) : fmt::format("{}, having printed:\n{}", describe_end(outcome), text);
}

void require_steady(const Outcome& first, const Outcome& later) {
  if (describe_end(first) == describe_end(later)) return;
  throw UserError(fmt::format("the untuned program is not steady: it ended with {}, and then with {}",
                              describe_end(first), describe_failure(later)));
}

Runner::Runner(std::vector<Command> inputs, std::filesystem::path scratch, Listener& listener)
    : inputs_(std::move(inputs)), scratch_(std::move(scratch)), listener_(listener) {}

std::filesystem::path Runner::new_folder() {
  std::filesystem::path folder = scratch_ / fmt::format("run-{}", ++runs_);
  std::filesystem::create_directory(folder);
  return folder;
}

ProgramRun Runner::run(const Version& version, const runtime::ProfileRequest& request,
                       std::optional<Microseconds> timeout) {
  runtime::ProfileRequest share = request;
  share.capture_limit = Bytes(request.capture_limit.count() / inputs_.size());
  share.capture_time /= static_cast<double>(inputs_.size());
  ProgramRun all = run_input(version, share, timeout);
  if (inputs_.size() == 1 || has_failed(all)) return all;
  while (++share.input < inputs_.size()) {
    ProgramRun next = run_input(version, share, timeout);
    if (has_failed(next)) return next;
    append(all, next);
  }
  all.profile_file = runtime::write_profile(new_folder(), *all.profile);
  return all;
}

ProgramRun Runner::run_input(const Version& version, const runtime::ProfileRequest& request,
                             std::optional<Microseconds> timeout) {
  throw_if_interrupted();
  const std::filesystem::path folder = new_folder();
  runtime::write_request(folder, request);
  Command command = inputs_[request.input];
  for (const char* name : kDiagnosticVariables) command.environment[name] = std::nullopt;
  command.arguments.insert(command.arguments.begin(), version.executable);
  command.environment[runtime::kTuningFolderVariable] = folder;
  command.environment["ACCTUNE_DB"] = version.database;
  if (timeout) command.timeout = std::chrono::ceil<std::chrono::milliseconds>(*timeout);

  const Stopwatch watch;
  ProgramRun result{acctune::run(command), watch.elapsed()};
  throw_if_interrupted();
  remove_folder_from(result.outcome.output, version.executable);
  remove_folder_from(result.outcome.errors, version.executable);
  // Of several processes, the busiest is the one to tune.
  for (const std::filesystem::path& file : runtime::profiles_in(folder)) {
    runtime::Profile profile = runtime::read_profile(file);
    if (result.profile && result.profile->times.active >= profile.times.active) continue;
    result.profile = std::move(profile);
    result.profile_file = file;
  }

  std::string line =
      fmt::format("run {}{}: {}, {:.3f} s", version.name, request.times_launches ? ", timing launches" : "",
                  describe_end(result.outcome), seconds(result.wall));
  if (const auto& profile = result.profile) {
    line += fmt::format("; OpenACC {:.4f} s, device start {:.3f} s, JIT {:.3f} s, capture {:.3f} s",
                        seconds(profile->times.active), seconds(profile->times.device_start),
                        seconds(profile->times.jit), seconds(profile->capture_time));
  }
  listener_.log(line);
  return result;
}

}  // namespace acctune::search
