#include "search/strategy/strategy.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <random>

#include "search/strategy/guided.h"
#include "support/error.h"

namespace acctune::search {
namespace {

constexpr std::array<std::string_view, 3> kNames = {"gaussian-process", "random", "exhaustive"};

/// Goes through the pool in an order that no result changes.
class FixedOrder : public Strategy {
 public:
  explicit FixedOrder(std::vector<size_t> order) : untried_(std::move(order)) {}

  void add(const Candidate&) override {}

  std::optional<size_t> propose(const Filter& eligible) override {
    const auto next = std::ranges::find_if(untried_, eligible);
    if (next == untried_.end()) return std::nullopt;
    const size_t candidate = *next;
    untried_.erase(next);
    return candidate;
  }

  void observe(size_t candidate, std::optional<double>) override { std::erase(untried_, candidate); }

 private:
  std::vector<size_t> untried_;
};

}  // namespace

std::span<const std::string_view> strategy_names() { return kNames; }

std::unique_ptr<Strategy> make_strategy(std::string_view name, std::span<const Candidate> pool, std::uint64_t seed) {
  if (name == "gaussian-process") return make_guided_strategy(pool, seed);
  std::vector<size_t> order(pool.size());
  std::iota(order.begin(), order.end(), 0);
  if (name == "random") {
    std::ranges::shuffle(order, std::mt19937_64(seed));
  } else if (name != "exhaustive") {
    throw InternalError("there is no strategy called " + std::string(name));
  }
  return std::make_unique<FixedOrder>(std::move(order));
}

}  // namespace acctune::search
