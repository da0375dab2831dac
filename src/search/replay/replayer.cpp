#include "search/replay/replayer.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "search/deadline.h"
#include "search/replay/energy_meter.h"
#include "search/statistics.h"
#include "support/files.h"

namespace acctune::search {
namespace {

using database::Verdict;
using namespace std::chrono_literals;

/// A first launch can take this much longer than the next ones, for reasons that are not the variant's.
constexpr Microseconds kStartingCost = 1ms;
/// A trial repeats a launch for about this long.
constexpr Microseconds kTrialTime = 4ms;
/// Slower than its rival by this factor, a variant is not timed further.
constexpr double kClearLoss = 1.25;
/// A CPU may report a cache that many other processes share.
constexpr Bytes kLargestCache{96U << 20U};

size_t rounds_within(Microseconds allowed, Microseconds each, size_t least, size_t most) {
  return static_cast<size_t>(
      std::clamp(allowed / std::max(each, Microseconds(1)), static_cast<double>(least), static_cast<double>(most)));
}

Bytes cache_of(const runtime::Profile& profile) {
  return std::min(profile.device.target.last_level_cache, kLargestCache);
}

}  // namespace

Replayer::Replayer(runtime::Device& device, std::span<const ir::Module> modules, const runtime::Profile& profile,
                   Open open)
    : device_(device),
      profile_(profile),
      open_(std::move(open)),
      problem_(modules, profile, open_.group),
      stream_(device.make_stream()),
      launcher_(device, *stream_),
      comparer_(device, *stream_, read_file(open_.comparer)),
      image_(device, *stream_, comparer_, problem_, open_.fast_math_tolerance) {}

Replayer::Loaded Replayer::load(const Variant& variant, const codegen::CodeOptions& options) {
  const codegen::Situation& situation = problem_.situation();
  const ir::Schedule schedule = ir::parse_schedule(variant.schedule);
  if (variant.binary != last_binary_) {
    if (!situation.kernel.functions.empty()) device_.allow_recursion();
    last_program_ = device_.load(read_file(variant.binary));
    last_binary_ = variant.binary;
  }
  Loaded loaded{.program = last_program_, .code = problem_.generate(schedule, options)};
  loaded.function = loaded.program->function(loaded.code.entry);
  loaded.geometry = codegen::geometry_of(loaded.code, schedule, image_.arguments(), situation.target);
  launcher_.reserve(loaded.code, loaded.geometry);
  return loaded;
}

void Replayer::enqueue(const Loaded& loaded, size_t slot, runtime::Sample sample) {
  while (events_.size() < 2 * (slot + 1)) events_.push_back(device_.make_event(runtime::EventUse::Timing));
  stream_->record(*events_[2 * slot]);
  launcher_.launch(loaded.function, loaded.code, loaded.geometry, image_.arguments(), sample);
  stream_->record(*events_[2 * slot + 1]);
}

Microseconds Replayer::time_in(size_t slot) { return events_[2 * slot + 1]->since(*events_[2 * slot]); }

Microseconds Replayer::run(const Loaded& loaded, runtime::Sample sample) {
  enqueue(loaded, 0, sample);
  stream_->synchronise();
  if (const auto fault = launcher_.take_fault()) {
    const codegen::FaultSite& site = loaded.code.fault_sites.at(fault->site - 1);
    throw runtime::DeviceFault(fmt::format("{}: {}", to_string(site.position), site.message));
  }
  return time_in(0);
}

void Replayer::prepare_launch() {
  image_.restore_overwritten_inputs();
  if (cache_filler_.address() != 0) comparer_.read_through(cache_filler_.address(), cache_filler_.size());
}

std::vector<std::vector<Microseconds>> Replayer::time(std::span<const Loaded> variants, size_t rounds) {
  const size_t launches = rounds * variants.size();
  // Each round starts with another variant, so that none always follows the same one.
  const auto variant_at = [&](size_t launch) { return (launch + launch / variants.size()) % variants.size(); };
  for (size_t launch = 0; launch < launches; ++launch) {
    prepare_launch();
    enqueue(variants[variant_at(launch)], launch);
  }
  stream_->synchronise();
  std::vector<std::vector<Microseconds>> times(variants.size());
  for (size_t launch = 0; launch < launches; ++launch) {
    times[variant_at(launch)].push_back(time_in(launch));
  }
  return times;
}

Microseconds Replayer::typical_time(const Loaded& loaded, Microseconds estimate) {
  return median(time({&loaded, 1}, rounds_within(kTrialTime, estimate, estimate < 5 * kTrialTime ? 3 : 1, 9))[0]);
}

void Replayer::set_cold(bool cold) {
  stream_->synchronise();
  cache_filler_ = cold ? runtime::Buffer(device_, cache_of(profile_) * 2) : runtime::Buffer();
  if (cold) stream_->fill(cache_filler_.address(), 1, cache_filler_.size());
}

/// Replayed back to back, a kernel finds its data in the cache. In the program it may not, and its time there tells.
std::string Replayer::choose_cache_state(const Loaded& baseline, Microseconds estimate) {
  const runtime::LaunchGroup& group = problem_.group();
  const Bytes cache = cache_of(profile_);
  Bytes all_data;
  for (const runtime::LaunchGroup& other : profile_.groups) all_data += other.footprint;
  if (group.footprint > cache * 4) return "far more data than cache";
  if (all_data * 4 < cache && group.launches > 1) return "all the program's data fits in the cache";

  const Microseconds warm = typical_time(baseline, estimate);
  set_cold(true);
  const Microseconds cold = typical_time(baseline, estimate);
  if (cold < 1.03 * warm || group.median.count() < std::sqrt(warm.count() * cold.count())) set_cold(false);
  return fmt::format("{:.1f} us warm, {:.1f} us cold, {:.1f} us in the program", warm.count(), cold.count(),
                     group.median.count());
}

Reply Replayer::judge(Role role, Reply if_equal) {
  std::optional<std::string> difference = image_.difference(role);
  if (!difference) return if_equal;
  image_.restore_all();
  return {Verdict::Wrong, std::move(*difference)};
}

Reply Replayer::establish_reference() {
  const Loaded baseline = load(open_.baseline);
  baseline_local_memory_ = baseline.program->resources(baseline.function).local;
  run(baseline);
  image_.keep_as_reference();
  image_.restore_outputs();
  const Microseconds estimate = run(baseline);
  Reply reply = judge(Role::Repeat, {.rounding = image_.rounding()});
  if (reply.verdict != Verdict::Verified) return reply;

  if (open_.cold) {
    set_cold(*open_.cold);
  } else {
    reply.detail = choose_cache_state(baseline, estimate);
  }
  reply.cold = cache_filler_.address() != 0;
  reply.times = {{typical_time(baseline, estimate)}};
  return reply;
}

Reply Replayer::answer(const CheckSequential& request) {
  const Loaded sequential = load(request.sequential, {.sampled = request.sampled});
  image_.restore_outputs();
  if (request.sampled) return check_samples(sequential, request.allowed);
  run(sequential);
  return judge(Role::Sequential, {.coverage = 1});
}

/// Runs ranges from both ends of the loop, where schedules are most often wrong, each twice as long as the last.
/// Once their speed shows that the whole loop fits in the time, it runs that, which checks the reductions too.
Reply Replayer::check_samples(const Loaded& sequential, Microseconds allowed) {
  const Deadline deadline(allowed);
  const std::int64_t trips = problem_.key().shape.at(codegen::sampled_loop(problem_.kernel()).value());
  runtime::Sample rest{0, trips};
  bool from_start = true;
  Microseconds other_end = Microseconds::max();  // For each iteration. In a triangle, the two ends differ widely.
  for (std::int64_t length = 1; rest.begin < rest.end && length > 0; from_start = !from_start) {
    length = std::min(length, rest.end - rest.begin);
    const std::int64_t begin = from_start ? std::exchange(rest.begin, rest.begin + length) : rest.end -= length;
    const Stopwatch watch;
    run(sequential, {begin, begin + length});
    const Microseconds each = watch.elapsed() / static_cast<double>(length);
    const Microseconds slower = std::max(each, other_end);
    other_end = each;
    const double affordable = deadline.left() / slower;
    if (affordable >= static_cast<double>(trips) || trips == 1) {
      image_.restore_outputs();
      run(sequential, {0, trips});
      return judge(Role::Sequential, {.coverage = 1});
    }
    length = std::min(2 * length, rest.end == trips ? 1 : static_cast<std::int64_t>(affordable));
  }
  const double coverage = 1 - static_cast<double>(rest.end - rest.begin) / static_cast<double>(trips);
  return judge(Role::SequentialSample, {.coverage = coverage});
}

Reply Replayer::answer(const Measure& request) {
  const Loaded loaded = load(request.variant);
  const runtime::KernelResources resources = loaded.program->resources(loaded.function);
  // Work per thread multiplies private arrays, and a few spilled registers can still win.
  if (resources.local > baseline_local_memory_ * 8 + Bytes(512)) {
    return {Verdict::Spilled, fmt::format("{} bytes of local memory for each thread", resources.local.count())};
  }
  image_.restore_outputs();
  const Microseconds first = run(loaded);
  Reply reply = judge(loaded.code.fast_math ? Role::Approximate : Role::Variant, {});
  if (reply.verdict != Verdict::Verified) return reply;
  if (loaded.code.fast_math) reply.error = image_.largest_error();

  Microseconds best = first;
  if (first < kClearLoss * request.rival + kStartingCost) best = time({&loaded, 1}, 1)[0][0];
  if (best < kClearLoss * request.rival + 10us) best = typical_time(loaded, best);
  reply.times = {{best}};
  if (resources.registers > 0) {
    reply.detail =
        fmt::format("{} x {} threads, {} registers, {} B shared, {} B local", loaded.geometry.gangs,
                    loaded.code.threads, resources.registers, resources.shared.count(), resources.local.count());
  }
  return reply;
}

Reply Replayer::answer(const Race& request) {
  std::vector<Loaded> variants;
  variants.reserve(request.variants.size());
  for (const Variant& variant : request.variants) variants.push_back(load(variant));
  const Stopwatch warming_up;
  time(variants, 1);
  return {.times = time(variants, rounds_within(request.allowed, warming_up.elapsed(), 3, 41))};
}

/// What it takes to restore the inputs between launches is measured apart, and left out.
Reply Replayer::answer(const MeasureEnergy& request) {
  constexpr double kTurnsInWindow = 60;
  constexpr size_t kMostQueued = 500;
  const EnergyMeter meter(open_.device);
  const auto joules_of = [&](const Loaded* loaded, Microseconds estimate) {
    const size_t launches = rounds_within(request.window / kTurnsInWindow, estimate, 1, kMostQueued);
    const auto queue = [&] {
      for (size_t launch = 0; launch < launches; ++launch) {
        prepare_launch();
        if (loaded != nullptr) launcher_.launch(loaded->function, loaded->code, loaded->geometry, image_.arguments());
      }
    };
    return meter.joules_per_turn(
               queue, [&] { stream_->synchronise(); }, request.window) /
           static_cast<double>(launches);
  };
  const bool prepares = image_.overwrites_inputs() || cache_filler_.address() != 0;
  std::optional<double> preparing;
  Reply reply;
  for (const Variant& variant : request.variants) {
    const Loaded loaded = load(variant);
    const Stopwatch launch;
    time({&loaded, 1}, 1);
    const Microseconds estimate = launch.elapsed();
    if (!preparing) preparing = prepares ? joules_of(nullptr, estimate) : 0;
    reply.joules.push_back(std::max(joules_of(&loaded, estimate) - *preparing, 0.0));
  }
  return reply;
}

}  // namespace acctune::search
