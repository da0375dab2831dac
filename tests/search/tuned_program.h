// Tunes small programs through the built acctune, and reads what that leaves.
#pragma once

#include <thread>

#include <gmock/gmock.h>

#include "common/occurrences.h"
#include "common/workspace.h"
#include "database/database.h"
#include "report/render.h"

namespace acctune::test {

/// Far more lanes share a row than it has columns. The stand-in counts accesses, so it finds other schedules faster.
constexpr std::string_view kRowSums = R"(#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  const int n = argc > 1 ? atoi(argv[1]) : 40;
  double *restrict a = malloc(n * n * sizeof *a), *restrict sums = malloc(n * sizeof *sums);
  for (int p = 0; p < n * n; p++) a[p] = 1.0 / (1 + p % 17);
#pragma acc parallel loop gang vector_length(256) copyin(a[0:n * n]) copyout(sums[0:n])
  for (int i = 0; i < n; i++) {
    double sum = 0;
#pragma acc loop vector reduction(+:sum)
    for (int j = 0; j < n; j++) sum += a[i * n + j];
    sums[i] = sum;
  }
  printf("%.6f %.6f\n", sums[0], sums[n - 1]);
  return argc > 2 ? atoi(argv[2]) : 0;
}
)";

class TunedProgram : public Workspace {
 public:
  /// The number of trials ends the search, and wall time vetoes nothing, so that a busy machine changes no result.
  explicit TunedProgram(std::string_view source, const std::string& device = "nvidia", int trials = 8)
      : TunedProgram(source, Environment{{"ACC_DEVICE_TYPE", device}}, trials) {}

  TunedProgram(std::string_view source, Environment device, int trials) : Workspace(std::move(device)) {
    write("a.c", source);
    configure(trials);
  }

  void configure(int trials, const std::string& more = "", const std::string& checks = "") const {
    write("test.toml", "budget = '10m'\ncheck.runs = 1\ncheck.allowed_slowdown = 1e6\n" + checks +
                           "\n[search]\npool = 200\nfinalists = 2\ntrials = " + std::to_string(trials) + '\n' + more);
  }

  Outcome tune(const Words& more = {"a.c"}, Environment variables = {}) const {
    Words words = {"tune", "--config", "test.toml"};
    words.insert(words.end(), more.begin(), more.end());
    return acctune(words, std::move(variables));
  }

  std::string log(const std::string& out = "acctune-out") const { return read(out + "/tune.log"); }
  /// Whether a run that is under way logs the text within two minutes.
  bool comes_to_log(std::string_view text, const std::string& out = "acctune-out") const {
    for (int glance = 0; glance < 12'000; ++glance, std::this_thread::sleep_for(std::chrono::milliseconds(10))) {
      if (has(out + "/tune.log") && log(out).find(text) != std::string::npos) return true;
    }
    return false;
  }

  report::Report report() const { return report::from_json(read("acctune-out/report.json")); }
  database::Database database() const { return {path("acctune.db"), database::Database::IfMissing::Fail}; }
  /// Whether a placement wins as well depends on wall times.
  std::vector<database::Winner> kernel_winners() const {
    std::vector<database::Winner> winners = database().winners();
    std::erase_if(winners, [](const database::Winner& winner) { return winner.key.region.starts_with("placement-"); });
    return winners;
  }
  std::vector<database::Trial> trials() const { return database().trials(database().keys().at(0)); }
};

}  // namespace acctune::test
