// When a search has done all that is worth doing.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "search/roofline/roofline.h"
#include "search/settings.h"

namespace acctune::search {

/// How the best times have fallen, trial by trial.
class Progress {
 public:
  /// Without a roofline, only the trials themselves can end the search.
  Progress(const Settings& settings, std::optional<Roofline> roofline)
      : patience_(settings.patience), near_roofline_(settings.near_roofline), roofline_(roofline) {}

  void add_trial() { ++trials_; }
  /// Of the last trial, if that was verified.
  void add_time(Microseconds time, bool is_standard);

  Microseconds best(bool standard_only) const { return standard_only ? standard_.time : overall_.time; }
  size_t trials_since_standard_gain() const { return trials_ - standard_.gained_at; }
  std::optional<std::string> reason_to_stop() const;

 private:
  struct Best {
    Microseconds time = Microseconds::max();
    Microseconds at_last_gain = Microseconds::max();
    size_t gained_at = 0;

    void offer(Microseconds offered, size_t trial);
  };

  size_t patience_;
  double near_roofline_;
  std::optional<Roofline> roofline_;
  size_t trials_ = 0;
  Best overall_;
  Best standard_;
  std::vector<Microseconds> plateau_;  ///< The times that are about as short as the best.
};

}  // namespace acctune::search
