#include "search/replay/bench.h"

#include <fmt/core.h>

#include "support/error.h"

namespace acctune::search {
namespace {

using namespace std::chrono_literals;

/// A variant that takes this many times as long as the baseline counts as hung.
constexpr double kSlowest = 20;
constexpr double kSlowestBytesPerMicrosecond = 20;

}  // namespace

Bench::Bench(Worker& worker, Open open, const Problem& problem)
    : worker_(worker),
      open_(std::move(open)),
      opening_patience_(
          2min + 100 * problem.group().median +
          Microseconds(static_cast<double>(problem.group().footprint.count()) / kSlowestBytesPerMicrosecond)) {
  worker_.send(open_, opening_patience_);
}

const Reply& Bench::reference() {
  if (reference_) return *reference_;
  reference_ = worker_.await();
  open_.cold = reference_->cold;
  // Opening did all that a trial does, so its time allows for a slow machine and for much data to compare.
  if (!reference_->times.empty()) patience_ = 1s + age_.elapsed() + kSlowest * reference_->times[0][0];
  return *reference_;
}

void Bench::send(const Request& request, Microseconds expected) {
  if (!worker_.is_running()) {
    const Reply reply = worker_.ask(open_, opening_patience_);
    if (reply.verdict != database::Verdict::Verified) {
      throw UserError("the launch could not be replayed again: " + reply.detail);
    }
  }
  worker_.send(request, patience_ + 2 * expected);
}

Reply Bench::ask(const Request& request, Microseconds expected) {
  send(request, expected);
  return worker_.await();
}

std::string Bench::name() const { return fmt::format("device {} of {}", open_.device, worker_.site().name); }

}  // namespace acctune::search
