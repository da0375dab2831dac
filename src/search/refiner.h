// The pool is only a sample of the space, so the best that it holds is seldom the best nearby.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <random>
#include <span>
#include <string>

#include "ir/schedule.h"
#include "support/units.h"

namespace acctune::search {

/// What small moves seldom change: the order of the loops and the transformations, without their sizes.
std::string family_of(const std::string& schedule);

/// Climbs from the fastest schedules by small moves, such as doubling one loop's work. A move that gained is tried
/// again first, and one that lost comes last.
class Refiner {
 public:
  struct Leader {
    const ir::Schedule& schedule;
    const std::string& text;
    Microseconds time;
  };
  /// The cost model's time for a schedule, in any unit; nullopt if it is illegal.
  using Predictor = std::function<std::optional<double>(const ir::Schedule&)>;

  Refiner(Predictor predict, std::uint64_t seed) : predict_(std::move(predict)), random_(seed) {}

  /// The most promising neighbour of `leaders`, fastest first, that `claim` takes. None is offered twice.
  std::optional<ir::Schedule> propose(std::span<const Leader> leaders,
                                      const std::function<bool(const ir::Schedule&)>& claim);
  /// Nullopt if it failed. Schedules that were not proposed are ignored.
  void observe(const std::string& text, std::optional<Microseconds> time);

 private:
  struct Step {
    ir::Schedule schedule;
    std::string move;
    double guess = 0;  ///< The logarithm of the factor by which the time will change.
  };

  std::vector<Step>& steps_from(const Leader& leader);

  Predictor predict_;
  std::mt19937_64 random_;
  std::map<std::string, std::vector<Step>> untried_;                       ///< By the schedule that they start from.
  std::map<std::string, std::pair<std::string, Microseconds>> under_way_;  ///< The move, and the time before it.
  std::map<std::string, double> effects_;                                  ///< By move, like Step::guess.
};

}  // namespace acctune::search
