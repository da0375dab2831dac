#include "runtime/queue/queue.h"

#include <algorithm>
#include <cstring>

#include "openacc.h"
#include "runtime/launch/plan.h"

namespace acctune::runtime {
namespace {

// A queue that is never waited for must not grow without end. Past these sizes the host waits for it unasked.
constexpr size_t kMaxRetired = 256;
constexpr size_t kMaxJoins = 4096;

}  // namespace

Queue::Queue(Device& device, int number) : device_(device), number_(number) {}

bool Queue::is_synchronous() const { return number_ == acc_async_sync; }

Stream& Queue::stream() {
  launcher_.submit();
  last_other_work_ = ++submitted_;
  return *stream_;
}

void Queue::launch(const std::shared_ptr<const Plan>& plan, codegen::Arguments arguments) {
  const Variant& variant = *plan->variant;
  if (std::ranges::none_of(suspects_, [&](const auto& other) { return other->variant == &variant; })) {
    suspects_.push_back(plan);
  }
  ++submitted_;
  launcher_.launch(variant.function, variant.code, plan->geometry, arguments);
}

void Queue::retire(MemoryPool::Block block, HostRange destination) {
  retired_bytes_ += block.size();
  if (destination.bytes != 0) last_other_work_ = submitted_;
  retired_.push_back({submitted_, std::move(block), destination});
  if (!is_busy()) note_finished(finished_);
  if (retired_.size() > kMaxRetired) wait();
}

bool Queue::will_write(const HostRange& range) const {
  return std::ranges::any_of(retired_, [&](const Retired& retired) { return retired.destination.overlaps(range); });
}

void Queue::join(Queue& other) {
  if (&other == this || !other.is_busy()) return;
  if (!other.marker_) other.marker_ = device_.make_event(EventUse::Ordering);
  other.launcher_.submit();
  other.stream_->record(*other.marker_);
  stream().wait(*other.marker_);
  joins_.push_back({submitted_, &other, other.submitted_});
  if (joins_.size() > kMaxJoins) wait();
}

void Queue::wait() {
  launcher_.submit();
  if (is_busy()) stream_->synchronise();
  note_finished(submitted_);
}

bool Queue::test() {
  launcher_.submit();
  if (is_busy() && !stream_->is_idle()) return false;
  note_finished(submitted_);
  return true;
}

void Queue::note_finished(Position position) {
  finished_ = std::max(finished_, position);
  while (!joins_.empty() && joins_.front().position <= finished_) {
    const Join join = joins_.front();
    joins_.pop_front();
    join.other->note_finished(join.other_position);
  }
  for (; !retired_.empty() && retired_.front().position <= finished_; retired_.pop_front()) {
    const auto& [when, block, destination] = retired_.front();
    if (destination.bytes != 0)
      std::memcpy(pointer_to(destination.begin), pointer_to(block.address()), destination.bytes);
    retired_bytes_ -= block.size();
  }
  if (finished_ == submitted_) suspects_.clear();
}

void* Queue::lend() {
  if (will_write(kAllHostMemory)) wait();
  is_lent_ = true;
  return stream_->native();
}

void Queue::adopt(void* native) {
  wait();
  is_lent_ = true;
  stream_->adopt(native);
}

}  // namespace acctune::runtime
