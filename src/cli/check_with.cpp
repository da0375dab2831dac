#include "cli/check_with.h"

#include <algorithm>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "cli/compile_commands.h"
#include "cli/fortran/sources.h"
#include "cli/usage_error.h"
#include "report/figures.h"
#include "search/interruption.h"
#include "search/statistics.h"
#include "support/shell_words.h"

namespace acctune::cli {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using search::Choice;
using search::Finding;
using search::median;

constexpr size_t kLeastRuns = 3;
/// Of each, in turns, before a build that seems slower is dropped.
constexpr size_t kRunsInDoubt = 4;
/// Starting a process varies by this much.
constexpr Microseconds kStartUpNoise = 2ms;

/// The flags that say what the program is, and that all compilers take. How to optimise is for the command to say.
Words portable_flags(const Words& flags) {
  Words portable;
  for (size_t index = 0; index < flags.size(); ++index) {
    const bool has_value = takes_next_word(flags[index]) && index + 1 < flags.size();
    if (starts_with_any(flags[index], {"-I", "-D", "-U", "-L", "-l", "-std=", "-include", "-isystem", "-pthread"})) {
      append(portable, std::span(flags).subspan(index, has_value ? 2 : 1));
    }
    if (has_value) ++index;
  }
  return portable;
}

/// Keeps Fortran's module files out of the user's folder.
Words module_folder_flags(const fs::path& compiler, const fs::path& folder) {
  return starts_with_any(compiler.filename().string(), {"nv", "pg"}) ? Words{"-module", folder} : Words{"-J", folder};
}

/// The finding that decides each kernel's directives, if they change.
std::vector<Finding*> changed_kernels(std::span<Finding> findings) {
  std::vector<Finding*> changed;
  std::set<runtime::KernelId> seen;
  for (Finding& finding : findings) {
    if (seen.insert(finding.group.kernel).second && finding.standard.edits) changed.push_back(&finding);
  }
  return changed;
}

std::vector<Choice> alternatives_for(const Finding& finding, double least_gain) {
  std::vector<Choice> choices = {finding.standard};
  std::ranges::copy_if(finding.finalists, std::back_inserter(choices), [&](const Choice& choice) {
    return choice.edits && choice.schedule != finding.standard.schedule &&
           choice.time < finding.baseline.time * (1 - least_gain);
  });
  return choices;
}

std::optional<std::string> first_difference(const std::vector<search::ExpectedOutcome>& expected,
                                            const std::vector<search::Observed>& outcomes) {
  for (size_t input = 0; input < outcomes.size(); ++input) {
    if (auto difference = expected[input].judge(outcomes[input]).difference) return difference;
  }
  return std::nullopt;
}

/// A busy machine lengthens the median run, but seldom the fastest as well.
bool is_slower(const std::vector<Microseconds>& times, const std::vector<Microseconds>& rivals, double allowed) {
  const auto exceeds = [&](Microseconds time, Microseconds rival) {
    return time > rival * (1 + allowed) + kStartUpNoise;
  };
  return exceeds(median(times), median(rivals)) && exceeds(std::ranges::min(times), std::ranges::min(rivals));
}

std::string first_line(const std::string& text) { return text.substr(0, text.find('\n')); }

}  // namespace

OtherCompiler::OtherCompiler(const std::string& command, TunedSources& sources, const search::TuningJob& job,
                             search::Listener& listener)
    : command_(split_command(command)), sources_(sources), job_(job), listener_(listener) {
  if (command_.empty()) throw UsageError("--check-with needs a compiler, such as 'gcc -fopenacc -O2'");
  listener_.announce("Building the original with " + command);
  original_.program = build(command_, sources_.original());
  Build untuned{job_.executable};
  timeout_ = std::max<Microseconds>(job_.settings.budget, 1min);
  const std::vector<search::Observed> our_first = run_once(untuned, true);
  if (std::ranges::any_of(our_first, &Outcome::timed_out)) {
    throw UserError("--check-with needs many whole runs, and one takes longer than the budget", "use a shorter input");
  }
  const Expectations ours = learn(untuned, true, our_first, 1);

  // The first run is not timed: it pays for loading the program and for its kernel cache.
  timeout_ *= 10;
  const std::vector<search::Observed> their_first = run_once(original_);
  // If the original fails, a change that fails alike would pass for right.
  for (size_t input = 0; input < their_first.size(); ++input) {
    if (search::describe_end(their_first[input]) == search::describe_end(our_first[input])) continue;
    throw UserError(fmt::format("the original, built with {}, ended with {}", command_[0],
                                search::describe_failure(their_first[input])));
  }
  const std::optional<std::string> difference = first_difference(ours, their_first);
  timeout_ = 1min + 10 * std::exchange(original_.times, {}).front();
  theirs_ = learn(original_, false, their_first, kLeastRuns);
  if (difference) ours_ = ours;
  kept_ = original_;
  verdicts_[""] = true;
  record({"The original", median(original_.times), true,
          difference ? "differs from acctune's build, so either result counts as right: " + first_line(*difference)
                     : "agrees with acctune's build"});
}

fs::path OtherCompiler::build(const Words& compiler, const Sources& sources) {
  const fs::path folder = scratch_.path() / std::to_string(++folders_);
  fs::create_directory(folder);
  const auto invoke = [&](const Words& words) {
    Command command{.arguments = compiler};
    append(command.arguments, words);
    listener_.log(join_command(command.arguments));
    const Outcome outcome = run(command);
    search::throw_if_interrupted();
    if (!outcome.succeeded())
      throw UserError(fmt::format("{} failed with {}", command_[0], search::describe_failure(outcome)));
  };
  const Sources left =
      compile_apart(sources, folder, [&](const fs::path& source, const Words& flags, const fs::path& object) {
        Words words = portable_flags(flags);
        append(words, Words{"-c", source, "-o", object});
        invoke(words);
      });
  fs::path program = folder / job_.executable.filename();
  const CompilerArguments arguments = arguments_for(left);
  Words words;
  if (std::ranges::count(arguments.inputs, ir::Language::Fortran, &Input::language) > 0) {
    words = module_folder_flags(command_[0], folder);
    for (const size_t input : FortranSources(arguments).order()) words.push_back(arguments.inputs[input].path);
  }
  for (const Input& input : arguments.inputs) {
    if (input.language != ir::Language::Fortran) words.push_back(input.path);
  }
  append(words, portable_flags(arguments.flags));
  append(words, Words{"-o", program});
  invoke(words);
  return program;
}

std::vector<search::Observed> OtherCompiler::run_once(Build& build, bool is_ours) const {
  // All builds run under one name, which a program may print.
  const fs::path program = scratch_.path() / "run" / job_.executable.filename();
  fs::create_directory(program.parent_path());
  fs::remove(program);
  fs::create_symlink(build.program, program);
  std::vector<search::Observed> outcomes;
  const search::Stopwatch watch;
  for (Command command : job_.inputs) {
    command.arguments.insert(command.arguments.begin(), program);
    command.environment["ACCTUNE_DB"] = "";
    if (!is_ours) command.environment["ACC_DEVICE_TYPE"] = std::nullopt;  // Other runtimes have other devices.
    command.timeout = std::chrono::ceil<std::chrono::milliseconds>(timeout_);
    command.arguments.insert(command.arguments.begin(), job_.launcher.begin(), job_.launcher.end());
    outcomes.push_back(search::run_and_observe(command, job_.settings.compared_files));
    outcomes.back().is_interleaved = !job_.launcher.empty();
    search::throw_if_interrupted();
  }
  build.times.push_back(watch.elapsed());
  return outcomes;
}

OtherCompiler::Expectations OtherCompiler::learn(Build& build, bool is_ours, const std::vector<search::Observed>& first,
                                                 size_t more_runs) const {
  Expectations expected(job_.inputs.size(), {job_.settings.output_tolerance, {}});
  for (size_t round = 0; round <= more_runs; ++round) {
    const std::vector<search::Observed> outcomes = round == 0 ? first : run_once(build, is_ours);
    for (size_t input = 0; input < outcomes.size(); ++input) expected[input].add(outcomes[input]);
  }
  return expected;
}

std::optional<std::string> OtherCompiler::difference_in(const std::vector<search::Observed>& outcomes) const {
  if (!ours_.empty() && !first_difference(ours_, outcomes)) return std::nullopt;
  return first_difference(theirs_, outcomes);
}

std::optional<std::string> OtherCompiler::objection_to(Build& candidate) {
  // Small losses must not add up, so it is held against the original too.
  const auto faster_rival = [&]() -> Build* {
    for (Build* rival : {&kept_, &original_}) {
      if (is_slower(candidate.times, rival->times, job_.settings.allowed_slowdown)) return rival;
    }
    return nullptr;
  };
  for (size_t round = 0; round < kLeastRuns + kRunsInDoubt; ++round) {
    if (round >= kLeastRuns) {
      if (faster_rival() == nullptr || (round > kLeastRuns && deadline_.has_passed())) break;
      run_once(*faster_rival());
    }
    if (const auto difference = difference_in(run_once(candidate))) {
      candidate.times.clear();
      return "wrong: " + *difference;
    }
    if (faster_rival() != nullptr && std::ranges::min(candidate.times) > 2 * std::ranges::max(kept_.times) + 1s) break;
  }
  const Build* rival = faster_rival();
  return rival == nullptr ? std::nullopt : std::optional("slower than " + report::format_time(median(rival->times)));
}

bool OtherCompiler::accepts(const std::string& change, std::span<const ir::DirectiveEdits> edits,
                            std::span<const ir::StatementEdit> placement) {
  const report::Rewrite rewrite = sources_.rewrite(edits, placement);
  const auto [verdict, is_new] = verdicts_.try_emplace(report::to_patch(rewrite), false);
  if (!is_new) return verdict->second;
  Build candidate;
  std::optional<std::string> objection;
  try {
    const Sources rewritten = sources_.write_rewritten(rewrite);
    candidate.program = build(sources_.redirect(command_), rewritten);
  } catch (const UserError& error) {
    listener_.log(error.what());
    objection = "it does not build; tune.log has the compiler's message";
  }
  if (!objection) objection = objection_to(candidate);
  record({change, candidate.times.empty() ? Microseconds() : median(candidate.times), !objection,
          objection ? "dropped, " + first_line(*objection) : "kept"});
  if (!objection) kept_ = std::move(candidate);
  return verdict->second = !objection;
}

void OtherCompiler::record(report::OtherBuild build) {
  listener_.log(
      fmt::format("with {}: {}: {}, {}", command_[0], build.change, report::format_time(build.wall), build.verdict));
  builds_.push_back(std::move(build));
}

void OtherCompiler::vet(std::span<Finding> findings, std::vector<ir::StatementEdit>& placement,
                        const search::Deadline& deadline) {
  deadline_ = deadline;
  listener_.announce("Checking the directives with " + command_[0]);
  if (!accepts("The data placement", {}, placement)) placement.clear();
  std::vector<ir::DirectiveEdits> kept;
  const std::vector<Finding*> changed = changed_kernels(findings);
  auto next = changed.begin();
  for (; next != changed.end() && (!deadline.has_passed() || next + 1 == changed.end()); ++next) {
    Finding& finding = **next;
    const std::vector<Choice> choices = alternatives_for(finding, job_.settings.least_gain);
    finding.standard = finding.baseline;
    for (const Choice& choice : choices) {
      kept.push_back(*choice.edits);
      if (accepts(fmt::format("{} as '{}'", finding.place, choice.schedule), kept, placement)) {
        finding.standard = choice;
        break;
      }
      kept.pop_back();
      if (deadline.has_passed()) break;
    }
  }
  if (next == changed.end() ||
      accepts(fmt::format("The other {} kernels", changed.end() - next), search::edits_of(findings), placement))
    return;
  for (; next != changed.end(); ++next) (*next)->standard = (*next)->baseline;
}

void OtherCompiler::vet_confirmed(search::Tuning& tuning) {
  search::Confirmation& confirmed = tuning.confirmation;
  kept_ = original_;
  if (accepts("What is left after confirming", search::edits_of(tuning.findings), confirmed.statements)) return;
  for (Finding& finding : tuning.findings) finding.standard = finding.baseline;
  confirmed.statements.clear();
  const auto forget = [](auto&... figures) { ((figures.directives = figures.untuned), ...); };
  forget(confirmed.groups, confirmed.active, confirmed.wall, confirmed.transferred, confirmed.transfers,
         confirmed.active_runs, confirmed.kernels, confirmed.device_start);
}

}  // namespace acctune::cli
