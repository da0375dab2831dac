#include "grid.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <boost/context/fiber.hpp>
#include <cstring>
#include <numeric>
#include <random>

#include <fmt/core.h>

#include "machine.h"
#include "settings.h"

namespace stand_in {

Place place;

namespace {

namespace context = boost::context;

constexpr unsigned kWarp = 32;
/// As a real it is a NaN, and as an index it is far out.
constexpr unsigned long long kGarbage = 0x7FF7'A5A5'7FF7'A5A5;

bool holds(Memory memory, const void* address, size_t bytes) {
  const size_t offset = reinterpret_cast<size_t>(address) - reinterpret_cast<size_t>(memory.data());
  return offset < memory.size() && bytes <= memory.size() - offset;
}

/// Boost's stack allocator. A thread that never blocks leaves its stack, still in the cache, to the next.
class Stacks {
 public:
  explicit Stacks(Memory& chosen) : chosen_(&chosen) {}

  context::stack_context allocate() {
    if (idle().empty()) idle().push_back(make());
    *chosen_ = idle().back();
    idle().pop_back();
    context::stack_context stack;
    stack.size = chosen_->size();
    stack.sp = chosen_->data() + stack.size;
    return stack;
  }

  static void deallocate(context::stack_context& stack) {
    idle().emplace_back(static_cast<std::byte*>(stack.sp) - stack.size, stack.size);
  }

 private:
  static std::vector<Memory>& idle() {
    static auto& stacks = *new std::vector<Memory>;
    return stacks;
  }

  static Memory make() {
    constexpr size_t kBytes = 1U << 20U;
    constexpr size_t kGuard = 4096;
    static size_t made = 0;
    void* memory = ::mmap(nullptr, kBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    ::mprotect(memory, kGuard, PROT_NONE);
    // Staggered, so that the tops of the stacks do not compete for the same cache lines.
    return {static_cast<std::byte*>(memory) + kGuard, kBytes - kGuard - made++ % 128 * 512};
  }

  Memory* chosen_;
};

struct Thread {
  context::fiber fibre;
  Memory stack;
  unsigned long long offered = 0;
  unsigned long long received = 0;
  unsigned source_lane = 0;
};

/// Threads that wait for each other.
struct Meeting {
  enum class Kind : std::uint8_t { Barrier, WarpBarrier, Shuffle };

  Kind kind = Kind::Barrier;
  unsigned id = 0;    ///< The barrier's number, or the warp's.
  unsigned mask = 0;  ///< Of the warp's lanes.
  unsigned expected = 0;
  std::vector<unsigned> arrived;
};

std::string describe(const Meeting& meeting) {
  if (meeting.kind == Meeting::Kind::Barrier) return fmt::format("barrier {}", meeting.id);
  return fmt::format("{} with mask {:#x} in warp {}",
                     meeting.kind == Meeting::Kind::Shuffle ? "a shuffle" : "__syncwarp", meeting.mask, meeting.id);
}

class Run {
 public:
  explicit Run(const Grid& grid) : grid_(grid), threads_(grid.threads) {
    static std::uint64_t launches = 0;
    random_.seed(number_setting("STAND_IN_SEED", 1) * 1'000'003 + ++launches);
    place = {.block_size = {grid.threads, 1, 1}, .grid_size = {grid.blocks, 1, 1}};
  }

  GridOutcome run() {
    std::uint64_t step = random_() % grid_.blocks + 1;
    while (std::gcd(step, grid_.blocks) != 1) ++step;
    const std::uint64_t first = random_();
    for (std::uint64_t count = 0; count < grid_.blocks && !outcome_.fault; ++count) {
      place.block.x = (first + count * step) % grid_.blocks;
      run_block();
    }
    return outcome_;
  }

  void meet(Meeting wanted) {
    auto meeting = std::ranges::find_if(meetings_, [&](const Meeting& other) {
      return other.kind == wanted.kind && other.id == wanted.id && other.mask == wanted.mask;
    });
    if (meeting == meetings_.end()) {
      meeting = meetings_.insert(meetings_.end(), std::move(wanted));
      meeting->arrived.reserve(meeting->expected);
    } else if (meeting->expected != wanted.expected) {
      fail(kIllegalInstruction, fmt::format("threads disagree on how many must reach {}", describe(wanted)));
    }
    meeting->arrived.push_back(place.thread.x);
    if (meeting->arrived.size() == meeting->expected) {
      if (meeting->kind == Meeting::Kind::Shuffle) exchange(*meeting);
      ready_.insert(ready_.end(), meeting->arrived.begin(), meeting->arrived.end());
      meetings_.erase(meeting);
    }
    suspend();
  }

  void meet_warp(Meeting::Kind kind, unsigned mask) {
    if ((mask >> place.thread.x % kWarp & 1U) == 0) {
      fail(kIllegalInstruction, fmt::format("the mask {:#x} leaves out the thread that gave it", mask));
    }
    meet({kind, place.thread.x / kWarp, mask, static_cast<unsigned>(std::popcount(mask))});
  }

  void maybe_yield() {
    if (random_() % 8 != 0) return;
    ready_.push_back(place.thread.x);
    suspend();
  }

  void check_access(const void* address, size_t bytes, size_t alignment) {
    if (reinterpret_cast<size_t>(address) % alignment != 0) {
      fail(kMisalignedAddress, fmt::format("misaligned access of {} bytes at {}", bytes, address));
    }
    if (bytes == 0 || holds(current().stack, address, bytes) || holds(grid_.shared, address, bytes)) return;
    ++outcome_.accesses;
    const auto covers = [&](Memory memory) { return holds(memory, address, bytes); };
    if (std::ranges::any_of(recent_, covers) || std::ranges::any_of(grid_.constant, covers)) return;
    const Memory found = grid_.find_global(address);
    if (!covers(found))
      fail(kIllegalAddress, fmt::format("access of {} bytes at {} is not on the device", bytes, address));
    recent_[misses_++ % recent_.size()] = found;
  }

  Thread& current() { return threads_[place.thread.x]; }

  /// Never returns to the thread, whose fibre is unwound with the run.
  void fail(int code, const std::string& message) {
    outcome_.fault = {code, fmt::format("block {}, thread {}: {}", place.block.x, place.thread.x, message)};
    suspend();
  }

 private:
  void run_block() {
    for (size_t at = 0; at + sizeof kGarbage <= grid_.shared.size(); at += sizeof kGarbage) {
      std::memcpy(&grid_.shared[at], &kGarbage, sizeof kGarbage);
    }
    ready_.resize(grid_.threads);
    std::iota(ready_.begin(), ready_.end(), 0);
    while (!ready_.empty() && !outcome_.fault) {
      std::swap(ready_[random_() % ready_.size()], ready_.back());
      place.thread.x = ready_.back();
      ready_.pop_back();
      resume(current());
    }
    if (outcome_.fault || meetings_.empty()) return;
    const Meeting& stuck = meetings_.front();
    outcome_.fault = {kLaunchFailed, fmt::format("block {}: only {} of {} threads reached {}", place.block.x,
                                                 stuck.arrived.size(), stuck.expected, describe(stuck))};
  }

  void resume(Thread& thread) {
    if (!thread.fibre) {
      thread.fibre = {std::allocator_arg, Stacks(thread.stack), [this](context::fiber&& scheduler) {
                        scheduler_ = std::move(scheduler);
                        grid_.kernel->call(grid_.parameters);
                        return std::move(scheduler_);
                      }};
    }
    thread.fibre = std::move(thread.fibre).resume();
  }

  void suspend() { scheduler_ = std::move(scheduler_).resume(); }

  void exchange(const Meeting& meeting) {
    for (const unsigned number : meeting.arrived) {
      Thread& thread = threads_[number];
      const bool takes_part = (meeting.mask >> thread.source_lane & 1U) != 0;
      thread.received = takes_part ? threads_[meeting.id * kWarp + thread.source_lane].offered : kGarbage;
    }
  }

  const Grid& grid_;
  context::fiber scheduler_;
  std::vector<Thread> threads_;
  std::vector<unsigned> ready_;
  std::vector<Meeting> meetings_;
  std::minstd_rand random_;
  std::array<Memory, 4> recent_;
  size_t misses_ = 0;
  GridOutcome outcome_;
};

Run* running = nullptr;

}  // namespace

GridOutcome run_grid(const Grid& grid) {
  Run run(grid);
  running = &run;
  GridOutcome outcome = run.run();
  running = nullptr;
  return outcome;
}

void barrier(unsigned id, unsigned threads) {
  if (id >= 16 || threads == 0) {
    running->fail(kIllegalInstruction, "a barrier needs a number below 16 and a multiple of 32 threads");
  }
  running->meet({.id = id, .expected = threads});
}

void sync_warp(unsigned mask) { running->meet_warp(Meeting::Kind::WarpBarrier, mask); }

unsigned long long shuffle(unsigned mask, unsigned long long bits, unsigned source_lane) {
  Thread& thread = running->current();
  thread.offered = bits;
  thread.source_lane = source_lane;
  running->meet_warp(Meeting::Kind::Shuffle, mask);
  return thread.received;
}

void maybe_yield() { running->maybe_yield(); }

void check_access(const void* address, unsigned long bytes, unsigned long alignment) {
  running->check_access(address, bytes, alignment);
}

}  // namespace stand_in
