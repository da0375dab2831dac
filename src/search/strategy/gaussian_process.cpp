#include "search/strategy/gaussian_process.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include <Eigen/Cholesky>
#include <Eigen/Core>

namespace acctune::search {
namespace {

using Eigen::ArrayXd;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

// The hyperparameters are held as logarithms, in this order. After them come two weights for each feature.
constexpr Index kSignal = 0;
constexpr Index kNoise = 1;
constexpr Index kFirstWeight = 2;

constexpr double kLevelVariance = 1;
constexpr double kTrendVariance = 0.25;
constexpr double kLeastNoise = 1e-5;
/// Fitting is cubic in the samples, and this many are enough for a few dozen weights.
constexpr size_t kMostFittedSamples = 160;

/// The log-normal prior's centre. The weights shrink with their number, so that two random points stay correlated.
ArrayXd expected_hyperparameters(Index features) {
  ArrayXd expected(kFirstWeight + 2 * features);
  const double count = std::max(1.0, static_cast<double>(features));
  expected[kSignal] = std::log(0.2);
  expected[kNoise] = std::log(1e-3);
  expected.segment(kFirstWeight, features) = std::log(3 / count);
  expected.tail(features) = std::log(0.7 / count);
  return expected;
}

/// The measures of how far `point` is from each row of `points`: squared gaps, then inequalities, a column for each.
MatrixXd separations(const MatrixXd& points, const Eigen::RowVectorXd& point) {
  const Eigen::ArrayXXd squares = (points.rowwise() - point).array().square();
  MatrixXd measures(points.rows(), 2 * points.cols());
  measures.leftCols(points.cols()) = squares;
  measures.rightCols(points.cols()) = (squares > 0).cast<double>();
  return measures;
}

/// The part of the covariance that falls off with separation.
VectorXd likeness(const MatrixXd& measures, const ArrayXd& hyperparameters) {
  const VectorXd weights = hyperparameters.tail(measures.cols()).exp();
  return (hyperparameters[kSignal] - (measures * weights).array()).exp();
}

/// The same from one point to all, without the large matrix between.
VectorXd likeness_to(const Eigen::Ref<const MatrixXd>& points, const Eigen::RowVectorXd& point,
                     const ArrayXd& hyperparameters) {
  const ArrayXd weights = hyperparameters.tail(2 * points.cols()).exp();
  ArrayXd exponent = ArrayXd::Constant(points.rows(), hyperparameters[kSignal]);
  for (Index column = 0; column < points.cols(); ++column) {
    const auto squares = (points.col(column).array() - point[column]).square();
    exponent -= weights[column] * squares + weights[points.cols() + column] * (squares > 0).cast<double>();
  }
  return exponent.exp();
}

double noise_of(const ArrayXd& hyperparameters) { return std::exp(hyperparameters[kNoise]) + kLeastNoise; }

/// The samples that the hyperparameters are fitted to.
class Evidence {
 public:
  Evidence(const MatrixXd& points, const VectorXd& trend, VectorXd values)
      : values_(std::move(values)),
        fixed_((kTrendVariance * trend * trend.transpose()).array() + kLevelVariance),
        measures_(points.rows() * points.rows(), 2 * points.cols()) {
    for (Index row = 0; row < points.rows(); ++row) {
      measures_.middleRows(row * points.rows(), points.rows()) = separations(points, points.row(row));
    }
  }

  /// Of the log marginal likelihood (Rasmussen and Williams, Gaussian Processes for Machine Learning, 5.4.1).
  ArrayXd gradient(const ArrayXd& hyperparameters) const {
    const Index count = values_.size();
    const VectorXd alike = likeness(measures_, hyperparameters);
    MatrixXd covariance = fixed_ + alike.reshaped(count, count);
    covariance.diagonal().array() += noise_of(hyperparameters);
    const MatrixXd inverse = covariance.llt().solve(MatrixXd::Identity(count, count));
    const VectorXd alpha = inverse * values_;
    const MatrixXd pull = 0.5 * (alpha * alpha.transpose() - inverse);
    const VectorXd pull_on_likeness = pull.reshaped().cwiseProduct(alike);

    ArrayXd slopes(hyperparameters.size());
    slopes[kSignal] = pull_on_likeness.sum();
    slopes[kNoise] = pull.trace() * std::exp(hyperparameters[kNoise]);
    slopes.tail(measures_.cols()) =
        -(measures_.transpose() * pull_on_likeness).array() * hyperparameters.tail(measures_.cols()).exp();
    return slopes;
  }

 private:
  VectorXd values_;
  MatrixXd fixed_;
  MatrixXd measures_;  ///< A row for each pair of samples.
};

/// Climbs to the most probable hyperparameters by resilient propagation, which needs only the signs of the slopes.
ArrayXd most_probable(const Evidence& evidence, ArrayXd hyperparameters, const ArrayXd& expected) {
  constexpr int kSteps = 12;
  constexpr double kPriorVariance = 1.5;
  ArrayXd step = ArrayXd::Constant(expected.size(), 0.2);
  ArrayXd last_direction = ArrayXd::Zero(expected.size());
  for (int count = 0; count < kSteps; ++count) {
    const ArrayXd direction =
        (evidence.gradient(hyperparameters) - (hyperparameters - expected) / kPriorVariance).sign();
    step = (direction * last_direction < 0).select(step * 0.5, (step * 1.2).min(1.0));
    hyperparameters += direction * step;
    last_direction = direction;
  }
  return hyperparameters;
}

}  // namespace

struct GaussianProcess::State {
  MatrixXd points;  ///< A row for each.
  VectorXd trend;
  ArrayXd hyperparameters;
  std::vector<size_t> samples;
  /// With L the Cholesky factor of the samples' covariance: the rows of L^-1 cov(samples, points), and L's diagonal.
  /// The rest of L is these rows at the samples.
  std::vector<VectorXd> whitened;
  std::vector<double> pivots;
  ArrayXd variance;  ///< By point, given the samples.

  struct Scale {
    size_t feature = 0;
    double range = 1;
  };
  std::vector<Scale> scales;  ///< Of the features that vary.
  /// Points that wait to be taken in together, since that moves all of `whitened`: their features and their trend.
  std::vector<std::pair<Eigen::RowVectorXd, double>> newcomers;

  ArrayXd prior_variance(Index last) const {
    return std::exp(hyperparameters[kSignal]) + kLevelVariance + kTrendVariance * trend.tail(last).array().square();
  }

  /// The covariance of samples[sample] with the last so many points, less what the samples before it explain.
  VectorXd unexplained(size_t sample, Index last) const {
    const auto at = static_cast<Index>(samples[sample]);
    VectorXd row = likeness_to(points.bottomRows(last), points.row(at), hyperparameters).array() + kLevelVariance +
                   kTrendVariance * trend[at] * trend.tail(last).array();
    for (const VectorXd& earlier : std::span(whitened).first(sample)) row -= earlier[at] * earlier.tail(last);
    return row;
  }

  void take_in_newcomers() {
    const auto count = static_cast<Index>(newcomers.size());
    if (count == 0) return;
    Index point = points.rows();
    const Index total = point + count;
    points.conservativeResize(total, Eigen::NoChange);
    trend.conservativeResize(total);
    variance.conservativeResize(total);
    for (const auto& [features, own_trend] : std::exchange(newcomers, {})) {
      points.row(point) = features;
      trend[point++] = own_trend;
    }
    variance.tail(count) = prior_variance(count);
    for (size_t sample = 0; sample < samples.size(); ++sample) {
      whitened[sample].conservativeResize(total);
      whitened[sample].tail(count) = unexplained(sample, count) / pivots[sample];
      variance.tail(count) -= whitened[sample].tail(count).array().square();
    }
  }

  void forget_samples() {
    samples.clear();
    whitened.clear();
    pivots.clear();
    variance = prior_variance(points.rows());
  }
};

GaussianProcess::GaussianProcess(const std::vector<std::vector<double>>& features, std::span<const double> trend)
    : state_(std::make_unique<State>()) {
  for (size_t feature = 0; !features.empty() && feature < features.front().size(); ++feature) {
    const auto [lowest, highest] =
        std::ranges::minmax_element(features, {}, [&](const std::vector<double>& point) { return point[feature]; });
    const double range = (*highest)[feature] - (*lowest)[feature];
    // The last stays if nothing varies, since Eigen wants a column.
    if (range > 0 || (feature + 1 == features.front().size() && state_->scales.empty()))
      state_->scales.push_back({feature, range > 0 ? range : 1});
  }
  state_->points.resize(0, static_cast<Index>(state_->scales.size()));
  state_->hyperparameters = expected_hyperparameters(state_->points.cols());
  for (size_t point = 0; point < features.size(); ++point) add_point(features[point], trend[point]);
}

GaussianProcess::~GaussianProcess() = default;

const std::vector<size_t>& GaussianProcess::samples() const { return state_->samples; }

void GaussianProcess::add_point(std::span<const double> features, double trend) {
  Eigen::RowVectorXd scaled(state_->points.cols());
  std::ranges::transform(state_->scales, scaled.data(),
                         [&](const State::Scale& scale) { return features[scale.feature] / scale.range; });
  state_->newcomers.emplace_back(std::move(scaled), trend);
}

void GaussianProcess::add_sample(size_t point) {
  State& state = *state_;
  state.take_in_newcomers();
  const auto at = static_cast<Index>(point);
  state.samples.push_back(point);
  VectorXd row = state.unexplained(state.samples.size() - 1, state.points.rows());
  const double pivot = std::sqrt(std::max(row[at], 0.0) + noise_of(state.hyperparameters));
  row /= pivot;
  state.variance -= row.array().square();
  state.whitened.push_back(std::move(row));
  state.pivots.push_back(pivot);
}

void GaussianProcess::fit(std::span<const double> values) {
  State& state = *state_;
  const size_t stride = values.size() / kMostFittedSamples + 1;
  std::vector<size_t> points;
  std::vector<double> known;
  for (size_t sample = 0; sample < values.size(); sample += stride) {
    if (std::isnan(values[sample])) continue;
    points.push_back(state.samples[sample]);
    known.push_back(values[sample]);
  }
  const Evidence evidence(state.points(points, Eigen::all), state.trend(points),
                          VectorXd::Map(known.data(), static_cast<Index>(known.size())));
  state.hyperparameters = most_probable(evidence, state.hyperparameters, expected_hyperparameters(state.points.cols()));
  set_samples(state.samples);
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the argument may be the list that is cleared.
void GaussianProcess::set_samples(std::vector<size_t> points) {
  state_->forget_samples();
  for (const size_t point : points) add_sample(point);
}

std::vector<GaussianProcess::Belief> GaussianProcess::predict(std::span<const double> values) {
  State& state = *state_;
  state.take_in_newcomers();
  VectorXd mean = VectorXd::Zero(state.points.rows());
  for (size_t sample = 0; sample < values.size(); ++sample) {
    const double surprise = values[sample] - mean[static_cast<Index>(state.samples[sample])];
    if (!std::isnan(surprise)) mean += surprise / state.pivots[sample] * state.whitened[sample];
  }
  std::vector<Belief> beliefs(mean.size());
  for (Index point = 0; point < mean.size(); ++point) {
    beliefs[point] = {mean[point], std::sqrt(std::max(state.variance[point], kLeastNoise))};
  }
  return beliefs;
}

}  // namespace acctune::search
