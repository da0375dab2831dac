#include "search/replay/bench.h"

#include "search/deadline.h"
#include "support/error.h"

namespace acctune::search {
namespace {

using namespace std::chrono_literals;

/// A variant that takes this many times as long as the baseline counts as hung.
constexpr double kSlowest = 20;
constexpr double kSlowestBytesPerMicrosecond = 20;

}  // namespace

Bench::Bench(Worker& worker, Open open, Microseconds launch_time, Bytes data)
    : worker_(worker),
      open_(std::move(open)),
      opening_patience_(2min + 100 * launch_time +
                        Microseconds(static_cast<double>(data.count()) / kSlowestBytesPerMicrosecond)) {
  const Stopwatch watch;
  reference_ = worker_.ask(open_, opening_patience_);
  open_.cold = reference_.cold;
  // Opening did all that a trial does, so its time allows for a slow machine and for much data to compare.
  if (!reference_.times.empty()) patience_ = 1s + watch.elapsed() + kSlowest * reference_.times[0][0];
}

Reply Bench::ask(const Request& request, Microseconds expected) {
  if (!worker_.is_running()) {
    const Reply reply = worker_.ask(open_, opening_patience_);
    if (reply.verdict != database::Verdict::Verified) {
      throw UserError("the launch could not be replayed again: " + reply.detail);
    }
  }
  return worker_.ask(request, patience_ + 2 * expected);
}

}  // namespace acctune::search
