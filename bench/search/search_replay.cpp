// Compares the search strategies on exhaustively measured spaces, with no device.
//
//   acctune-search-replay FOLDER [STRATEGY [SEEDS]]
//
// FOLDER holds CSV files with a heading, a column for each parameter, and last a time or the word "failed".
#include <algorithm>
#include <array>
#include <charconv>
#include <filesystem>
#include <set>
#include <sstream>

#include <fmt/format.h>

#include "search/statistics.h"
#include "search/strategy/strategy.h"
#include "support/error.h"
#include "support/files.h"

namespace acctune::search {
namespace {

namespace fs = std::filesystem;

constexpr std::array<size_t, 4> kEvaluations = {25, 50, 100, 200};
using Fractions = std::array<double, kEvaluations.size()>;

struct Space {
  std::string name;
  std::vector<Candidate> pool;  ///< With no cost model: every prediction is the same.
  std::vector<std::optional<double>> times;
  double optimum = std::numeric_limits<double>::infinity();
};

double number_in(const std::string& cell, const Position& position) {
  double value = 0;
  const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), value);
  if (error != std::errc{} || *end != '\0') throw UserError(position, fmt::format("'{}' is not a number", cell));
  return value;
}

/// Replaces each value by its place among its parameter's values, from 0 to 1.
void rank_features(std::vector<Candidate>& pool) {
  for (size_t feature = 0; feature < pool.front().features.size(); ++feature) {
    std::set<double> values;
    for (const Candidate& candidate : pool) values.insert(candidate.features[feature]);
    for (Candidate& candidate : pool) {
      double& value = candidate.features[feature];
      value = static_cast<double>(std::distance(values.begin(), values.find(value))) /
              static_cast<double>(std::max<size_t>(values.size() - 1, 1));
    }
  }
}

Space read_space(const fs::path& file) {
  Space space{file.stem()};
  std::istringstream lines(read_file(file));
  std::string line;
  std::getline(lines, line);
  const auto parameters = static_cast<size_t>(std::ranges::count(line, ','));
  for (Position position{FileName(file.string()), 2}; std::getline(lines, line); ++position.line) {
    if (line.ends_with('\r')) line.pop_back();
    if (line.empty()) continue;
    std::istringstream cells(line);
    std::string cell;
    std::vector<double>& features = space.pool.emplace_back().features;
    while (std::getline(cells, cell, ',') && !cells.eof()) features.push_back(number_in(cell, position));
    if (features.size() != parameters) throw UserError(position, "the row has not as many columns as the heading");
    space.times.push_back(cell == "failed" ? std::nullopt : std::optional(number_in(cell, position)));
    space.optimum = std::min(space.optimum, space.times.back().value_or(space.optimum));
  }
  if (space.pool.empty()) throw UserError(file.string() + " has no rows");
  rank_features(space.pool);
  return space;
}

Fractions replay(const Space& space, std::string_view strategy_name, std::uint64_t seed) {
  const std::unique_ptr<Strategy> strategy = make_strategy(strategy_name, space.pool, seed);
  Fractions reached{};
  for (size_t evaluation = 0; evaluation < kEvaluations.back(); ++evaluation) {
    const std::optional<size_t> candidate = strategy->propose([](size_t) { return true; });
    if (!candidate) break;
    const std::optional<double> time = space.times[*candidate];
    strategy->observe(*candidate, time);
    for (size_t mark = 0; time && mark < reached.size(); ++mark) {
      if (evaluation < kEvaluations[mark]) reached[mark] = std::max(reached[mark], space.optimum / *time);
    }
  }
  return reached;
}

/// Prints the fraction of the optimum reached: the median over the seeds for each space, and the mean of those.
void compare(const std::vector<Space>& spaces, std::string_view strategy, int seeds) {
  fmt::print("{:28} {:5}\n", strategy, fmt::join(kEvaluations, " "));
  Fractions mean{};
  for (const Space& space : spaces) {
    std::array<std::vector<double>, kEvaluations.size()> by_mark;
    for (int seed = 1; seed <= seeds; ++seed) {
      const Fractions reached = replay(space, strategy, seed);
      for (size_t mark = 0; mark < reached.size(); ++mark) by_mark[mark].push_back(reached[mark]);
    }
    Fractions medians{};
    for (size_t mark = 0; mark < medians.size(); ++mark) {
      medians[mark] = median(by_mark[mark]);
      mean[mark] += medians[mark] / static_cast<double>(spaces.size());
    }
    fmt::print("  {:26} {:.3f}\n", space.name, fmt::join(medians, " "));
  }
  fmt::print("  {:26} {:.3f}\n", "mean", fmt::join(mean, " "));
}

void run(const std::vector<std::string>& arguments) {
  if (arguments.empty() || arguments.size() > 3)
    throw UserError("usage: acctune-search-replay FOLDER [STRATEGY [SEEDS]]");
  std::vector<Space> spaces;
  for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(arguments[0]), fs::directory_iterator())) {
    if (file.extension() == ".csv") spaces.push_back(read_space(file));
  }
  if (spaces.empty()) throw UserError(arguments[0] + " holds no .csv file");
  const int seeds = arguments.size() > 2 ? std::max(static_cast<int>(number_in(arguments[2], {})), 1) : 20;
  if (arguments.size() > 1 && std::ranges::count(strategy_names(), arguments[1]) == 0) {
    throw UserError(fmt::format("the strategies are {}", fmt::join(strategy_names(), ", ")));
  }
  for (const std::string_view strategy : strategy_names()) {
    if (arguments.size() == 1 || arguments[1] == strategy) compare(spaces, strategy, seeds);
  }
}

}  // namespace
}  // namespace acctune::search

int main(int argc, char** argv) {
  try {
    acctune::search::run({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
}
