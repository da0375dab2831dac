// A Gaussian process with zero mean over a finite set of points, which may grow.
#pragma once

#include <memory>
#include <span>
#include <vector>

namespace acctune::search {

/// Two points are alike as far as their features are near each other and as far as they are equal: tuning
/// parameters act both smoothly, like the work per thread, and by their exact value, like a width that divides a row.
/// How much each feature matters in each way is learnt from the values.
class GaussianProcess {
 public:
  struct Belief {
    double mean = 0;
    double deviation = 0;
  };

  /// Each feature is measured by its range among these points. The values may also follow `trend`, by a factor that is
  /// learnt.
  GaussianProcess(const std::vector<std::vector<double>>& features, std::span<const double> trend);
  GaussianProcess(const GaussianProcess&) = delete;
  GaussianProcess& operator=(const GaussianProcess&) = delete;
  ~GaussianProcess();

  /// It gets the next number.
  void add_point(std::span<const double> features, double trend);

  /// Makes the point a sample, whose value need not be known yet. It takes time in proportion to samples x points.
  void add_sample(size_t point);
  /// Makes these the only samples.
  void set_samples(std::vector<size_t> points);
  const std::vector<size_t>& samples() const;

  /// Fits the covariance to `values`, which are by sample, and NaN where not known yet.
  void fit(std::span<const double> values);

  /// By point. A sample with no value yet is taken to come out as expected, which steers a batch away from it.
  std::vector<Belief> predict(std::span<const double> values);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace acctune::search
