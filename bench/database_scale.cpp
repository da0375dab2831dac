// How the tuning database's costs grow with its trials, of which each problem has a thousand.
#include <malloc.h>

#include <fstream>

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include "database/database.h"
#include "database/exchange.h"
#include "database/winners.h"
#include "support/files.h"

namespace acctune::database {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t kTrialsOfProblem = 1000;

Key key_of(std::int64_t problem) {
  return {fmt::format("{:032x}", problem * 2654435761), {"a GPU", "sm_90"}, {problem, 64}};
}

void fill(const Database& database, std::int64_t count) {
  std::vector<Trial> trials(kTrialsOfProblem);
  for (int number = 0; Trial& trial : trials)
    trial = {fmt::format("0 gang worker(4) work(2), 1 gang vector(64); gangs({}); fold", ++number * 7919 % 10007),
             Verdict::Verified, Microseconds(number), "", "0"};
  for (std::int64_t problem = 0; problem < count / kTrialsOfProblem; ++problem) {
    database.transaction([&] {
      database.add_trials(key_of(problem), trials);
      database.add_winner({.key = key_of(problem), .schedule = trials[0].schedule});
    });
  }
}

fs::path filled(std::int64_t count) {
  static const TemporaryFolder folder;
  fs::path file = folder.path() / fmt::format("{}.db", count);
  if (!fs::exists(file)) fill({file, Database::IfMissing::Create}, count);
  return file;
}

/// Reports how far the process's memory rises while it lives.
class MemoryGauge {
 public:
  explicit MemoryGauge(benchmark::State& state) : state_(state) {
    ::malloc_trim(0);
    std::ofstream("/proc/self/clear_refs") << 5;  // Sets the peak back.
    start_ = peak_kilobytes();
  }
  MemoryGauge(const MemoryGauge&) = delete;
  MemoryGauge& operator=(const MemoryGauge&) = delete;
  ~MemoryGauge() { state_.counters["MB"] = (peak_kilobytes() - start_) / 1024; }

 private:
  static double peak_kilobytes() {
    const std::string status = read_file("/proc/self/status");
    return std::strtod(&status[status.find(':', status.find("VmHWM")) + 1], nullptr);
  }

  benchmark::State& state_;
  double start_ = 0;
};

void store_all(benchmark::State& state) {
  const MemoryGauge gauge(state);
  while (state.KeepRunning()) {
    const TemporaryFolder folder;
    fill({folder.path() / "new.db", Database::IfMissing::Create}, state.range());
    state.counters["file_MB"] = static_cast<double>(fs::file_size(folder.path() / "new.db")) / 1e6;
  }
}

void start_a_program(benchmark::State& state) {
  const fs::path file = filled(state.range());
  const MemoryGauge gauge(state);
  while (state.KeepRunning()) benchmark::DoNotOptimize(Winners(file).lookup(key_of(1)));
}

void start_the_tuner(benchmark::State& state) {
  const fs::path file = filled(state.range());
  const MemoryGauge gauge(state);
  while (state.KeepRunning()) {
    const Database database(file, Database::IfMissing::Fail);
    database.require_whole();
    benchmark::DoNotOptimize(database.winners());
    benchmark::DoNotOptimize(database.trials(key_of(1)));
  }
}

void merge_all(benchmark::State& state) {
  const Database source(filled(state.range()), Database::IfMissing::Fail);
  const MemoryGauge gauge(state);
  while (state.KeepRunning()) {
    const TemporaryFolder folder;
    Database(folder.path() / "new.db", Database::IfMissing::Create).merge(source);
  }
}

void export_all(benchmark::State& state) {
  const Database source(filled(state.range()), Database::IfMissing::Fail);
  const MemoryGauge gauge(state);
  while (state.KeepRunning()) benchmark::DoNotOptimize(export_json(source, source.keys()));
}

void by_trials(benchmark::internal::Benchmark* measurement) {
  measurement->RangeMultiplier(10)->Range(10'000, 1'000'000)->Unit(benchmark::kMillisecond);
}

BENCHMARK(store_all)->Name("database/store")->Apply(by_trials);
BENCHMARK(start_a_program)->Name("database/start_program")->Apply(by_trials);
BENCHMARK(start_the_tuner)->Name("database/start_tuner")->Apply(by_trials);
BENCHMARK(merge_all)->Name("database/merge")->Apply(by_trials);
BENCHMARK(export_all)->Name("database/export")->Apply(by_trials);

}  // namespace
}  // namespace acctune::database
