// How near a short live search comes to a long one, for each region of a program that acctune built.
// The program is profiled and captured once, and all searches share what has been compiled.
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <map>

#include <fmt/format.h>

#include "search/interruption.h"
#include "search/kernel_search.h"
#include "search/profiling.h"
#include "search/replay/bench.h"
#include "search/scratch.h"
#include "search/statistics.h"

namespace acctune::search {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr std::string_view kUsage = R"(usage: acctune-search-study [NAME=NUMBER...] PROGRAM [ARGUMENT...]
  short=50    trials of each short search
  seeds=5     short searches
  long=1000   trials of the long search
  seconds=60  the most for one search
  share=5     regions with a smaller percentage of the kernels' time are left out
The table goes to standard output, and every trial to standard error.)";
constexpr std::string_view kWorkerArgument = "--worker";

using Options = std::map<std::string, size_t>;

/// Logs, and meanwhile samples the memory of this process and its workers.
class Watcher final : public Listener {
 public:
  void announce(const std::string& line) override { log(line); }
  void log(const std::string& line) override { fmt::print(stderr, "{:7.2f} {}\n", seconds(watch_.elapsed()), line); }

  /// What is private to each, and once what they share.
  void searched(const std::string&, int trials, Microseconds, Microseconds) override {
    if (trials % 16 != 1) return;
    double own = 0;
    double most_shared = 0;
    for (const pid_t process : processes) {
      double size = 0;
      double resident = 0;
      double shared = 0;
      std::ifstream(fmt::format("/proc/{}/statm", process)) >> size >> resident >> shared;
      own += resident - shared;
      most_shared = std::max(most_shared, shared);
    }
    peak_bytes = std::max(peak_bytes, (own + most_shared) * ::getpagesize());
  }

  std::vector<pid_t> processes = {::getpid()};
  double peak_bytes = 0;

 private:
  Stopwatch watch_;
};

class Study {
 public:
  Study(Options options, const fs::path& self, const std::vector<std::string>& command)
      : options_(std::move(options)), settings_(load_settings(self.parent_path() / "../share/acctune/configs")) {
    settings_.warm_start = false;
    settings_.patience = 0;
    settings_.sequential_share = 0;
    settings_.shapes = 1;
    settings_.least_share = static_cast<double>(options_.at("share")) / 100;
    Runner runner({Command{.arguments = {command.begin() + 1, command.end()}}}, {}, settings_, scratch_.path(),
                  watcher_);
    survey_ = survey_program(runner, {"untuned", fs::absolute(command[0])}, settings_);
    modules_ = modules_of(survey_.profile());

    Site site = local_site({self, std::string(kWorkerArgument)});
    site.devices = {survey_.profile().device.number};
    site.start = [this, start = site.start] {
      const Link link = start();
      watcher_.processes.push_back(link.process);
      return link;
    };
    workshop_.emplace(std::vector{site}, survey_.profile().device, scratch_.path(), watcher_);
  }

  void run() {
    fmt::print(
        "On {}. Times are of one replayed launch; short searches' are multiples of the long one's.\n\n"
        "| Region | Untuned, us | Long search, us | Its trials | Verified a second | {} trials: median | Each seed |\n"
        "|---|--:|--:|--:|--:|--:|---|\n",
        survey_.profile().device.key.name, options_.at("short"));
    for (const CapturedGroup& captured : survey_.captured) {
      const ProgramRun& run = survey_.runs[captured.run];
      study(Problem(modules_, *run.profile, captured.group), run.profile_file);
      std::fflush(stdout);
    }
    fmt::print("\nPeak host memory of the tuner and its workers: {:.2f} GB\n", watcher_.peak_bytes / 1e9);
  }

 private:
  /// Each has a new database, so none knows another's trials.
  Finding search(const Problem& problem, const std::string& profile, size_t trials, std::uint64_t seed) {
    settings_.trials = trials;
    settings_.seed = seed;
    const database::Database database(scratch_.path() / fmt::format("{}.db", ++searches_),
                                      database::Database::IfMissing::Create);
    const std::vector<Finding> none;
    return search_kernel({settings_, database, watcher_, *workshop_, none, {}, "study"}, problem, profile,
                         std::chrono::seconds(options_.at("seconds")));
  }

  /// The median of each, timed in turns. The first must be the baseline.
  std::vector<Microseconds> race(const Problem& problem, const std::string& profile,
                                 const std::vector<std::string>& schedules) {
    for (size_t index = 0; index < schedules.size(); ++index)
      workshop_->compiler().submit({{index, problem.generate(ir::parse_schedule(schedules[index]))}});
    Race request{std::vector<Variant>(schedules.size()), 1s};
    for (const CompileResult& result : workshop_->compiler().take_all())
      request.variants[result.tag] = {schedules[result.tag], result.binary};
    Workshop::Station& station = workshop_->stations().front();
    Bench bench(station.worker, {profile, problem.index(), request.variants[0], workshop_->comparer(), station.device},
                problem);
    const Reply reply = bench.reference().times.empty() ? bench.reference() : bench.ask(request, 1min);
    if (reply.times.empty()) throw UserError("the winners could not be timed again: " + reply.detail);
    std::vector<Microseconds> medians(schedules.size());
    std::ranges::transform(reply.times, medians.begin(), median<Microseconds>);
    return medians;
  }

  void study(const Problem& problem, const std::string& profile) {
    // The long search comes first, so that its rate owes nothing to others' compilations. Its seed is its own.
    const Finding longest = search(problem, profile, options_.at("long"), 0);
    std::vector<std::string> schedules = {longest.baseline.schedule, longest.best.schedule};
    for (std::uint64_t seed = 1; seed <= options_.at("seeds"); ++seed)
      schedules.push_back(search(problem, profile, options_.at("short"), seed).best.schedule);
    const std::vector<Microseconds> times = race(problem, profile, schedules);
    std::vector<double> ratios;
    for (const Microseconds time : std::span(times).subspan(2)) ratios.push_back(time / times[1]);
    const auto verified = std::ranges::count_if(longest.history, [](Microseconds time) { return time.count() > 0; });
    fmt::print("| `{}` | {:.1f} | {:.1f} | {} | {:.0f} | {:.3f} | {:.3f} |\n", longest.place, times[0].count(),
               times[1].count(), longest.trials, static_cast<double>(verified) / seconds(longest.searching_time),
               median(ratios), fmt::join(ratios, " "));
  }

  Options options_;
  Settings settings_;
  Scratch scratch_;
  Watcher watcher_;
  Survey survey_;
  std::vector<ir::Module> modules_;
  std::optional<Workshop> workshop_;
  int searches_ = 0;
};

void run_study(std::vector<std::string> words) {
  Options options = {{"short", 50}, {"seeds", 5}, {"long", 1000}, {"seconds", 60}, {"share", 5}};
  for (; !words.empty() && words[0].find('=') != std::string::npos; words.erase(words.begin())) {
    const size_t equals = words[0].find('=');
    const auto option = options.find(words[0].substr(0, equals));
    const long number = std::strtol(&words[0][equals + 1], nullptr, 10);
    if (option == options.end() || number < 1) throw std::runtime_error(std::string(kUsage));
    option->second = number;
  }
  if (words.empty() || words[0].starts_with('-')) throw std::runtime_error(std::string(kUsage));
  catch_interruptions();
  Study(options, fs::read_symlink("/proc/self/exe"), words).run();
}

}  // namespace
}  // namespace acctune::search

int main(int argc, char** argv) {
  namespace search = acctune::search;
  try {
    argc == 2 && argv[1] == search::kWorkerArgument ? search::serve_requests()
                                                    : search::run_study({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
