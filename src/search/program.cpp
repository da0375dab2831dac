#include "search/program.h"

#include <unistd.h>

#include <algorithm>
#include <cstring>

#include <fmt/format.h>

#include "runtime/environment.h"
#include "search/deadline.h"

namespace acctune::search {
namespace {

/// Unless told otherwise, a run is long if its work goes on for this share of the budget, and at least this time.
constexpr double kLongRunShare = 0.5;
constexpr Microseconds kShortestLongRun = std::chrono::seconds(20);
/// Of the budget, for each later run of a long program.
constexpr double kOpeningShare = 0.025;
/// Open MPI's messages begin with it.
constexpr std::string_view kOpenMpiRule =
    "--------------------------------------------------------------------------\nPrimary job";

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
  for (const auto& [name, bytes] : next.outcome.files) {
    std::optional<std::string>& sum = all.outcome.files[name];
    if (bytes) sum = sum.value_or("") + *bytes;
  }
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

Runner::Runner(std::vector<Command> inputs, std::vector<std::string> launcher, const Settings& settings,
               std::filesystem::path scratch, Listener& listener)
    : launcher_(std::move(launcher)), settings_(settings), scratch_(std::move(scratch)), listener_(listener) {
  for (Command& command : inputs) inputs_.push_back({std::move(command)});
}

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

ProgramRun Runner::run_first(const Version& version, runtime::ProfileRequest request) {
  Input& input = inputs_[request.input];
  input.has_run = true;
  request.opening = settings_.first.value_or(settings_.budget * kOpeningShare);
  if (settings_.first != Microseconds::max())
    request.most_time = settings_.first.value_or(std::max(settings_.budget * kLongRunShare, kShortestLongRun));
  ProgramRun run = run_input(version, request, {});
  if (!run.profile || !run.profile->is_cut) return run;
  input.constructs = run.profile->opening_constructs;
  if (input.constructs != run.profile->constructs) {
    listener_.announce("The program runs long, so only its beginning is tuned; --first all would wait for its end");
    std::filesystem::remove_all(std::filesystem::path(run.profile_file).parent_path());
    request.most_time.reset();
    run = run_input(version, request, {});
  }
  if (run.profile) input.active = run.profile->times.active;
  return run;
}

bool Runner::cuts_runs() const {
  return std::ranges::any_of(inputs_, [](const Input& input) { return input.constructs.has_value(); });
}

std::vector<std::string> Runner::limitations() const {
  std::vector<std::string> sentences;
  for (const Input& input : inputs_) {
    if (!input.constructs) continue;
    sentences.push_back(fmt::format(
        "Each run{} was ended after {} compute constructs, {:.2g} s into its work, and the program's times are of that "
        "part. Left unconfirmed: its later output, its files, its exit status, and kernels and sizes that come later. "
        "No data placement was tried, since that needs whole runs.",
        inputs_.size() > 1 ? fmt::format(" on '{}'", fmt::join(input.command.arguments, " ")) : "", *input.constructs,
        seconds(input.active)));
  }
  if (rank_) {
    sentences.push_back(
        fmt::format("Kernels and transfers are those of rank {}; the other ranks take the records "
                    "nearest to their sizes. The program's times are the slowest rank's.",
                    *rank_));
  }
  return sentences;
}

Command Runner::command_for(const Version& version, const Input& input, const std::filesystem::path& folder) const {
  Command command = input.command;
  // Diagnostics would slow the program, and add to its output.
  for (const runtime::Variables names :
       {runtime::kDebugVariables, runtime::kNotifyVariables, runtime::kTimeVariables, runtime::kCheckVariables}) {
    for (const char* name : names) command.environment[name] = std::nullopt;
  }
  command.environment[runtime::kTuningFolderVariable] = folder;
  command.environment["ACCTUNE_DB"] = version.database;
  std::vector<std::string> words = launcher_;
  // Launchers differ in which variables reach other hosts.
  if (!launcher_.empty() && version.executable.string().find('=') == std::string::npos) {
    words.emplace_back("env");
    for (const auto& [name, value] : command.environment) {
      if (value && name.starts_with("ACC")) words.push_back(name + '=' + *value);
    }
  }
  words.push_back(version.executable);
  command.arguments.insert(command.arguments.begin(), words.begin(), words.end());
  command.environment["SLURM_KILL_BAD_EXIT"] = "1";  // Else the other ranks would wait for one that has ended.
  return command;
}

/// Of several ranks the watched one is tuned, and of other processes the busiest.
void Runner::read_profiles(const std::filesystem::path& folder, ProgramRun& run) {
  Microseconds slowest{};
  for (const std::filesystem::path& file : runtime::profiles_in(folder)) {
    runtime::Profile profile = runtime::read_profile(file);
    slowest = std::max(slowest, profile.times.active);
    const auto claim_of = [](const runtime::Profile& other) { return std::pair(other.is_watched, other.times.active); };
    if (run.profile && claim_of(*run.profile) >= claim_of(profile)) continue;
    run.profile = std::move(profile);
    run.profile_file = file;
  }
  if (run.profile && run.profile->is_cut) {
    // How it ends is our doing, as is what a launcher says about that.
    run.outcome.exit_status = run.outcome.signal = 0;
    run.outcome.files.clear();
    if (run.profile->rank) {
      run.outcome.errors.clear();
      run.outcome.output.erase(std::min(run.outcome.output.find(kOpenMpiRule), run.outcome.output.size()));
    }
  } else if (const std::vector<int> lost = runtime::ranks_signed_in(folder); !lost.empty()) {
    run.outcome.errors +=
        fmt::format("(rank{} {} did not run to the end)", lost.size() > 1 ? "s" : "", fmt::join(lost, ", "));
    run.outcome.exit_status = std::max(run.outcome.exit_status, 1);
    run.profile.reset();
  }
  if (!run.profile || !run.profile->rank) return;
  if (run.profile->is_watched) rank_ = run.profile->rank;
  if (!run.profile->is_cut) run.profile->times.active = slowest;
  run.outcome.is_interleaved = true;
}

ProgramRun Runner::run_input(const Version& version, runtime::ProfileRequest request,
                             std::optional<Microseconds> timeout) {
  const Input& input = inputs_[request.input];
  if (!input.has_run) return run_first(version, std::move(request));
  const std::filesystem::path folder = new_folder();
  request.tuner = ::getpid();
  request.rank = rank_;
  request.most_constructs = input.constructs;
  runtime::write_request(folder, request);
  Command command = command_for(version, input, folder);
  if (timeout) command.timeout = std::chrono::ceil<std::chrono::milliseconds>(*timeout);

  const Stopwatch watch;
  ProgramRun result{run_and_observe(std::move(command), settings_.compared_files), watch.elapsed()};
  remove_folder_from(result.outcome.output, version.executable);
  remove_folder_from(result.outcome.errors, version.executable);
  read_profiles(folder, result);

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
