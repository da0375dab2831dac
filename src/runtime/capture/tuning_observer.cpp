// Profiles a program for the tuner, and chooses while it runs which launches to capture.
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <csignal>
#include <map>
#include <thread>
#include <utility>

#include <fmt/core.h>

#include "runtime/capture/capture.h"
#include "runtime/capture/data_file.h"
#include "runtime/capture/rank.h"
#include "runtime/capture/transfer_sites.h"
#include "runtime/environment.h"
#include "runtime/placement/flows.h"

namespace acctune::runtime {
namespace {

using Clock = std::chrono::steady_clock;

/// An evenly spaced sample of any number of times, in bounded memory.
class TimeSample {
 public:
  void add(Microseconds time) {
    if (seen_++ % stride_ == 0) times_.push_back(time);
    if (times_.size() < kMost) return;
    for (size_t kept = 0; kept < kMost / 2; ++kept) times_[kept] = times_[2 * kept];
    times_.resize(kMost / 2);
    stride_ *= 2;
  }

  /// Of two it is the shorter, since a first launch often pays for starting up.
  Microseconds median() {
    std::ranges::sort(times_);
    return times_.empty() ? Microseconds() : times_[(times_.size() - 1) / 2];
  }

 private:
  static constexpr size_t kMost = 1024;

  std::vector<Microseconds> times_;
  size_t seen_ = 0;
  size_t stride_ = 1;
};

GroupId group_of(const ObservedLaunch& launch, size_t input) {
  GroupId id{{launch.home, launch.region, launch.kernel}, input};
  for (const std::int64_t trips : launch.shape) {
    id.magnitudes.push_back(trips < 0 ? -1 : static_cast<int>(std::bit_width(static_cast<std::uint64_t>(trips))));
  }
  return id;
}

class TuningObserver final : public Observer {
 public:
  explicit TuningObserver(std::filesystem::path folder) : folder_(std::move(folder)), request_(read_request(folder_)) {
    if (::getppid() == request_.tuner) ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (const std::optional<Rank> rank = own_rank()) profile_.rank = rank->number;
    profile_.is_watched = !profile_.rank || profile_.rank == request_.rank;
  }

  bool watches_launches() const override { return request_.times_launches; }
  bool needs_fixed_addresses() const override { return request_.fixed_addresses; }
  void device_started(const DeviceInfo& device) override {
    if (profile_.rank) sign_in(folder_, *profile_.rank);
    profile_.device = device;
    profile_.host_summaries.clear();
    if (!request_.times_launches) return;
    for (const acctune_flow* flow : registered_flows())
      profile_.host_summaries.emplace_back(flow->summary, flow->summary_bytes);
  }

  void transferred(const ObservedTransfer& transfer, Microseconds time) override {
    profile_.transferred += transfer.bytes;
    if (request_.times_launches) transfers_.add(transfer, time);
  }

  std::optional<int> before_construct(Microseconds active) override {
    if (profile_.is_cut) return std::nullopt;
    if (profile_.constructs == 0 && profile_.rank && !request_.rank) profile_.is_watched = claim_watch();
    const bool is_enough = profile_.constructs == request_.most_constructs ||
                           (profile_.constructs > 0 && request_.most_time && active > *request_.most_time);
    profile_.is_cut = is_enough && profile_.is_watched;
    // A launcher ends the other ranks only if one fails.
    if (profile_.is_cut) return profile_.rank ? EXIT_FAILURE : EXIT_SUCCESS;
    if (++profile_.constructs == 1 || active <= request_.opening) profile_.opening_constructs = profile_.constructs;
    return std::nullopt;
  }

  void before_launch(const ObservedLaunch& launch) override {
    if (launch.modules.size() > profile_.modules.size()) {
      profile_.modules.assign(launch.modules.begin(), launch.modules.end());
    }
    const auto [entry, is_new] = groups_.try_emplace(group_of(launch, request_.input));
    current_ = &entry->second;
    LaunchGroup& group = current_->group;
    if (is_new) group = describe(entry->first, launch);
    if (should_capture(group) && make_room_for(group) && fits_on_disk(group)) capture(group, launch);
  }

  void after_launch(const ObservedLaunch&, Microseconds device_time) override {
    ++current_->group.launches;
    current_->group.total += device_time;
    current_->times.add(device_time);
  }

  void finished(const RunTimes& times) override {
    profile_.times = times;
    profile_.transfers = transfers_.sites();
    for (auto& [id, watched] : groups_) {
      watched.group.median = watched.times.median();
      profile_.groups.push_back(watched.group);
    }
    write_profile(folder_, profile_);
    if (profile_.rank) sign_out(folder_, *profile_.rank);
  }

 private:
  struct Watched {
    LaunchGroup group;
    TimeSample times;
  };

  static LaunchGroup describe(const GroupId& id, const ObservedLaunch& launch) {
    LaunchGroup group{.id = id,
                      .name = launch.code.name,
                      .hash = launch.code.hash,
                      .file = launch.code.position.file.path(),
                      .line = launch.code.position.line,
                      .shape = launch.shape,
                      .schedule = ir::to_string(launch.schedule),
                      .needs_fixed_addresses = follows_stored_pointers(launch),
                      .obstacle = capture_obstacle(launch)};
    for (const codegen::Extent& block : reachable_blocks(launch)) group.footprint += size_of(block);
    return group;
  }

  /// Rank 0 gets a head start, so that a job is tuned on the same sizes each time.
  bool claim_watch() const {
    const std::filesystem::path claim = folder_ / "watched";
    const auto end = Clock::now() + std::chrono::seconds(profile_.rank == 0 ? 0 : 2);
    while (Clock::now() < end && !std::filesystem::exists(claim))
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    return std::filesystem::create_directory(claim);
  }

  bool fits_on_disk(LaunchGroup& group) const {
    constexpr std::uint64_t kSpare = 64 << 20;
    std::error_code unknown;
    const std::uint64_t room = std::filesystem::space(folder_, unknown).available;
    if (group.footprint.count() + kSpare <= room) return true;
    if (is_wanted(group)) {
      group.obstacle =
          fmt::format("its {} MB of data do not fit in the {} MB that are free in {}; set TMPDIR",
                      group.footprint.count() >> 20, room >> 20, folder_.parent_path().parent_path().string());
    }
    return false;
  }

  bool is_wanted(const LaunchGroup& group) const { return std::ranges::count(request_.wanted, group.id) > 0; }

  bool should_capture(const LaunchGroup& group) const {
    if (group.capture || !group.obstacle.empty() || !profile_.is_watched) return false;
    if (group.needs_fixed_addresses && !request_.fixed_addresses) return false;
    return is_wanted(group) || (request_.captures_per_kernel > 0 && profile_.capture_time < request_.capture_time);
  }

  /// The ranking is not known until the end. So the first comers are captured, and one gives way to a group that
  /// has taken twice its time, which bounds how often that happens.
  bool make_room_for(const LaunchGroup& group) {
    if (is_wanted(group)) return true;
    if (group.footprint > request_.capture_limit) return false;
    const auto is_sibling = [&](const LaunchGroup* other) { return other->id.kernel == group.id.kernel; };
    while (true) {
      const bool too_many =
          std::cmp_greater_equal(std::ranges::count_if(captured_, is_sibling), request_.captures_per_kernel);
      if (!too_many && held_ + group.footprint <= request_.capture_limit) return true;
      LaunchGroup* least = *std::ranges::min_element(captured_, {}, [&](const LaunchGroup* other) {
        return std::pair(too_many && !is_sibling(other), other->total);
      });
      if (group.total <= 2 * least->total) return false;
      discard(*least);
    }
  }

  void capture(LaunchGroup& group, const ObservedLaunch& launch) {
    const auto start = Clock::now();
    group.capture = capture_launch(launch, folder_ / fmt::format("{}-{}.data", process_name(), files_++));
    profile_.capture_time += Clock::now() - start;
    held_ += group.footprint;
    captured_.push_back(&group);
  }

  void discard(LaunchGroup& group) {
    std::filesystem::remove(group.capture->file);
    group.capture.reset();
    held_ -= group.footprint;
    std::erase(captured_, &group);
  }

  std::filesystem::path folder_;
  ProfileRequest request_;
  Profile profile_;
  TransferSites transfers_;
  std::map<GroupId, Watched> groups_;
  Watched* current_ = nullptr;
  std::vector<LaunchGroup*> captured_;
  Bytes held_;
  int files_ = 0;
};

}  // namespace

std::unique_ptr<Observer> make_tuning_observer() {
  const std::string folder = environment(kTuningFolderVariable);
  return folder.empty() ? nullptr : std::make_unique<TuningObserver>(folder);
}

}  // namespace acctune::runtime
