#include "search/finding.h"

#include <ctime>
#include <set>

namespace acctune::search {
namespace {

using Sizes = std::vector<Finding*>;

/// Where the schedule was not timed, being illegal there or too late, it counts as the baseline.
Microseconds total_time(const Sizes& sizes, const Choice& choice) {
  Microseconds total = choice.time * sizes.front()->launches;
  for (const Finding* size : std::span(sizes).subspan(1)) {
    const auto timed = choice.edits ? size->times.find(choice.schedule) : size->times.end();
    total += (timed == size->times.end() ? size->baseline.time : timed->second) * size->launches;
  }
  return total;
}

}  // namespace

void compromise(std::span<Finding> findings, double least_gain) {
  std::map<runtime::KernelId, Sizes> by_kernel;
  for (Finding& finding : findings) by_kernel[finding.group.kernel].push_back(&finding);
  for (const auto& [kernel, sizes] : by_kernel) {
    if (sizes.size() == 1 || sizes.front()->is_pinned) continue;
    Finding& first = *sizes.front();
    first.standard = first.baseline;
    Microseconds to_beat = total_time(sizes, first.baseline) * (1 - least_gain);
    for (const Choice& choice : first.finalists) {
      if (!choice.edits || total_time(sizes, choice) >= to_beat) continue;
      first.standard = choice;
      to_beat = total_time(sizes, choice);
    }
  }
}

std::vector<ir::DirectiveEdits> edits_of(std::span<const Finding> findings) {
  std::vector<ir::DirectiveEdits> edits;
  std::set<runtime::KernelId> kernels;
  for (const Finding& finding : findings) {
    if (kernels.insert(finding.group.kernel).second && finding.standard.edits) edits.push_back(*finding.standard.edits);
  }
  return edits;
}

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
