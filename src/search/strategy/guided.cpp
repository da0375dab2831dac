#include "search/strategy/guided.h"

#include <cmath>
#include <limits>
#include <map>
#include <numbers>
#include <random>

#include "search/statistics.h"
#include "search/strategy/gaussian_process.h"

namespace acctune::search {
namespace {

constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// A process that is fitted to its own samples is too sure of what lies away from them.
constexpr double kDoubt = 1.5;

/// With this many samples a new fit changes little and costs much.
constexpr size_t kSettled = 250;
/// Each proposal costs in proportion to the samples, so beyond this many the process keeps only kSettled.
constexpr size_t kMostSamples = 450;

/// Among slow candidates the differences are huge and of no interest; left whole, they would dominate the fit.
double squash_above(double level, double log_time) {
  constexpr double kHeadroom = 0.5;
  return log_time <= level ? log_time - level : kHeadroom * std::tanh((log_time - level) / kHeadroom);
}

/// The cost model's predictions as the process takes them.
class Prior {
 public:
  Prior(std::span<const Candidate> pool, std::uint64_t seed) : random_(seed) {
    std::vector<double> costs;
    for (const Candidate& candidate : pool) costs.push_back(std::log(candidate.predicted_cost));
    if (!costs.empty()) level_ = quantile(costs, 0.25);
    for (const Candidate& candidate : pool) add(candidate);
  }

  double add(const Candidate& candidate) {
    std::uniform_real_distribution<double> tie_break(0, 1e-3);
    return means_.emplace_back(squash_above(level_, std::log(candidate.predicted_cost)) + tie_break(random_));
  }

  double operator[](size_t candidate) const { return means_[candidate]; }
  std::span<const double> means() const { return means_; }

 private:
  std::mt19937_64 random_;
  double level_ = 0;
  std::vector<double> means_;
};

std::vector<std::vector<double>> features_of(std::span<const Candidate> pool) {
  std::vector<std::vector<double>> features;
  for (const Candidate& candidate : pool) features.push_back(candidate.features);
  return features;
}

double expected_improvement(double best, double mean, double deviation) {
  const double z = (best - mean) / deviation;
  const double density = std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi);
  return deviation * (z * std::erfc(-z / std::numbers::sqrt2) / 2 + density);
}

class Guided : public Strategy {
 public:
  Guided(std::span<const Candidate> pool, std::uint64_t seed)
      : prior_(pool, seed), process_(features_of(pool), prior_.means()), is_sampled_(pool.size()) {}

  void add(const Candidate& candidate) override {
    process_.add_point(candidate.features, prior_.add(candidate));
    is_sampled_.push_back(false);
  }

  std::optional<size_t> propose(const Filter& eligible) override {
    const std::vector<double> values = residuals();
    if (log_times_.size() >= next_fit_) {
      process_.fit(values);
      next_fit_ =
          log_times_.size() + std::max<size_t>(4, log_times_.size() < kSettled ? log_times_.size() / 5 : kMostSamples);
    }
    const std::vector<GaussianProcess::Belief> beliefs = process_.predict(values);
    const double best = best_so_far(beliefs, eligible);
    std::optional<size_t> choice;
    double greatest = -kInfinity;
    for (size_t candidate = 0; candidate < beliefs.size(); ++candidate) {
      if (is_sampled_[candidate] || !eligible(candidate)) continue;
      const double mean = prior_[candidate] + beliefs[candidate].mean;
      const double merit =
          best == kInfinity ? -mean : expected_improvement(best, mean, kDoubt * beliefs[candidate].deviation);
      if (merit <= greatest) continue;
      greatest = merit;
      choice = candidate;
    }
    if (choice) sample(*choice);
    return choice;
  }

  void observe(size_t candidate, std::optional<double> time) override {
    if (!is_sampled_[candidate]) sample(candidate);
    log_times_[candidate] = time ? std::log(std::max(*time, std::numeric_limits<double>::min())) : kInfinity;
  }

 private:
  void sample(size_t candidate) {
    is_sampled_[candidate] = true;
    if (process_.samples().size() >= kMostSamples) thin_out();
    process_.add_sample(candidate);
  }

  /// Keeps those under way and the fastest, and an even spread of the rest.
  void thin_out() {
    std::vector<size_t> ranked = process_.samples();
    std::ranges::sort(ranked, {}, [&](size_t candidate) {
      const auto found = log_times_.find(candidate);
      return found == log_times_.end() ? -kInfinity : found->second;
    });
    constexpr size_t kHalf = kSettled / 2;
    for (size_t kept = 0; kept < kHalf; ++kept)
      ranked[kHalf + kept] = ranked[kHalf + kept * (ranked.size() - kHalf) / kHalf];
    ranked.resize(kSettled);
    process_.set_samples(std::move(ranked));
  }

  /// What the prior leaves unexplained, by sample. A failure counts as very slow.
  std::vector<double> residuals() const {
    std::vector<double> measured;
    for (const auto& [candidate, log_time] : log_times_) {
      if (log_time != kInfinity) measured.push_back(log_time);
    }
    const double level = measured.empty() ? 0 : median(measured);
    std::vector<double> values;
    for (const size_t candidate : process_.samples()) {
      const auto found = log_times_.find(candidate);
      values.push_back(found == log_times_.end() ? kUnknown : squash_above(level, found->second) - prior_[candidate]);
    }
    return values;
  }

  /// By the model rather than by measurement, which discounts a lucky timing and counts samples that are under way.
  double best_so_far(const std::vector<GaussianProcess::Belief>& beliefs, const Filter& eligible) const {
    double best = kInfinity;
    for (const size_t candidate : process_.samples()) {
      if (eligible(candidate)) best = std::min(best, prior_[candidate] + beliefs[candidate].mean);
    }
    return best;
  }

  Prior prior_;
  GaussianProcess process_;
  std::vector<bool> is_sampled_;
  std::map<size_t, double> log_times_;
  size_t next_fit_ = 6;
};

}  // namespace

std::unique_ptr<Strategy> make_guided_strategy(std::span<const Candidate> pool, std::uint64_t seed) {
  return std::make_unique<Guided>(pool, seed);
}

}  // namespace acctune::search
