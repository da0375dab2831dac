#include "search/stopping.h"

#include <algorithm>

#include <fmt/core.h>

namespace acctune::search {
namespace {

/// Less than this is as likely luck as a gain, and does not keep the search going.
constexpr double kNoticeableGain = 0.005;
constexpr double kPlateauHeight = 1.01;
/// So many unlike kernels take the same time only when they meet the same limit.
constexpr size_t kWidePlateau = 30;
/// A roofline is only a model, and the standard schedules need their turns too.
constexpr size_t kPatienceAtRoofline = 32;

}  // namespace

void Progress::Best::offer(Microseconds offered, size_t trial) {
  time = std::min(time, offered);
  if (time >= at_last_gain * (1 - kNoticeableGain)) return;
  at_last_gain = time;
  gained_at = trial;
}

void Progress::add_time(Microseconds time, bool is_standard) {
  overall_.offer(time, trials_);
  if (is_standard) standard_.offer(time, trials_);
  plateau_.push_back(time);
  std::erase_if(plateau_, [&](Microseconds other) { return other > overall_.time * kPlateauHeight; });
}

std::optional<std::string> Progress::reason_to_stop() const {
  if (patience_ == 0) return std::nullopt;
  const size_t idle = trials_ - std::max(overall_.gained_at, standard_.gained_at);
  if (roofline_ && idle >= kPatienceAtRoofline && roofline_->is_reached_by(overall_.time, near_roofline_))
    return "it reached the roofline";
  if (idle >= patience_) return fmt::format("{} trials in a row gained nothing", idle);
  if (2 * idle >= patience_ && plateau_.size() >= kWidePlateau)
    return fmt::format("it converged, with {} schedules within 1% of the best", plateau_.size());
  return std::nullopt;
}

}  // namespace acctune::search
