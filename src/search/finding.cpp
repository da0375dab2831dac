#include "search/finding.h"

#include <ctime>

namespace acctune::search {

database::Winner winner_of(const Finding& finding, const Choice& choice) {
  return {.key = finding.key,
          .place = finding.place,
          .schedule = choice.schedule,
          .time = choice.time,
          .standard_schedule = finding.standard.schedule,
          .standard_time = finding.standard.time,
          .untuned_time = finding.baseline.time,
          .tuned_at = std::time(nullptr)};
}

}  // namespace acctune::search
