#include "search/refiner.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <sstream>

#include "search/neighbours.h"

namespace acctune::search {
namespace {

constexpr double kFailure = 1;
/// A move that changed nothing elsewhere comes after those that were never tried.
constexpr double kStale = 0.02;
/// What is expected to be this much slower than the fastest is not worth a trial.
constexpr double kHopeless = 0.25;

/// The numbers in a schedule's text, by their axis and word. A word with no number counts as 1.
std::map<std::string, long> knobs_in(const std::string& text) {
  std::map<std::string, long> knobs;
  std::istringstream words(text);
  std::string axis;
  for (std::string word; words >> word;) {
    const bool ends_axis = word.back() == ',' || word.back() == ';';
    if (ends_axis) word.pop_back();
    const size_t open = word.find('(');
    if (std::isdigit(word[0]) != 0) {
      axis = word;
    } else {
      knobs[axis + word.substr(0, open)] = open == std::string::npos ? 1 : std::strtol(&word[open + 1], nullptr, 10);
    }
    if (ends_axis) axis.clear();
  }
  return knobs;
}

/// Such as "1vector- 1work+ ".
std::string move_between(const std::string& from, const std::string& to) {
  std::map<std::string, long> changes = knobs_in(to);
  for (const auto& [knob, value] : knobs_in(from)) changes[knob] -= value;
  std::string move;
  for (const auto& [knob, change] : changes) {
    if (change != 0) move += knob + (change > 0 ? "+ " : "- ");
  }
  return move;
}

}  // namespace

std::string family_of(const std::string& schedule) {
  constexpr std::array<std::string_view, 8> kSizes = {"gang", "gangs",  "worker",   "vector",
                                                      "work", "unroll", "resident", "fold"};
  std::string family;
  std::istringstream words(schedule);
  for (std::string word; words >> word;) {
    word.resize(std::min(word.size(), word.find_first_of("(,;")));
    if (std::ranges::count(kSizes, word) == 0) family += word + ' ';
  }
  return family;
}

std::vector<Refiner::Step>& Refiner::steps_from(const Leader& leader) {
  const auto [entry, is_new] = untried_.try_emplace(leader.text);
  if (!is_new) return entry->second;
  const double own_cost = predict_(leader.schedule).value_or(1);
  for (ir::Schedule& neighbour : neighbours_of(leader.schedule)) {
    const std::optional<double> cost = predict_(neighbour);
    if (!cost) continue;
    // The cost model knows a bad move far better than a good one.
    const double guess =
        std::clamp(0.2 * std::log(*cost / own_cost), -0.005, 0.1) + 1e-5 * static_cast<double>(random_() % 1000);
    std::string move = move_between(leader.text, ir::to_string(neighbour));
    entry->second.push_back({std::move(neighbour), std::move(move), guess});
  }
  return entry->second;
}

std::optional<ir::Schedule> Refiner::propose(std::span<const Leader> leaders,
                                             const std::function<bool(const ir::Schedule&)>& claim) {
  while (true) {
    const Leader* centre = nullptr;
    size_t chosen = 0;
    double least = kHopeless;
    for (const Leader& leader : leaders) {
      const std::vector<Step>& steps = steps_from(leader);
      for (size_t index = 0; index < steps.size(); ++index) {
        const auto effect = effects_.find(steps[index].move);
        // A loss elsewhere may be a gain here, so it counts half.
        const double expected =
            std::log(leader.time / leaders.front().time) +
            (effect == effects_.end() ? steps[index].guess : std::min(effect->second, effect->second / 2) + kStale);
        if (expected >= least) continue;
        std::tie(centre, chosen, least) = std::tuple(&leader, index, expected);
      }
    }
    if (centre == nullptr) return std::nullopt;
    std::vector<Step>& steps = steps_from(*centre);
    Step step = std::move(steps[chosen]);
    steps.erase(steps.begin() + static_cast<std::ptrdiff_t>(chosen));
    if (!claim(step.schedule)) continue;
    under_way_[ir::to_string(step.schedule)] = {step.move, centre->time};
    effects_[step.move] = kStale;  // Until its result is in, other moves teach more.
    return std::move(step.schedule);
  }
}

void Refiner::observe(const std::string& text, std::optional<Microseconds> time) {
  const auto step = under_way_.extract(text);
  if (!step) return;
  const auto& [move, before] = step.mapped();
  const double effect = time ? std::log(*time / before) : kFailure;
  effects_[move] = effect < -kStale / 4 ? effect - kStale : effect;
}

}  // namespace acctune::search
