// What the tuner asks of a program that it runs, and what the program answers. Both are files in one folder.
#pragma once

#include <compare>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/observer.h"

namespace acctune::runtime {

/// The environment variable that names the folder.
constexpr const char* kTuningFolderVariable = "ACCTUNE_TUNING_FOLDER";

/// It names the same kernel in a build with other tuning clauses.
struct KernelId {
  size_t module = 0;
  size_t region = 0;
  size_t index = 0;  ///< Among the region's kernels.

  auto operator<=>(const KernelId&) const = default;
};

/// The launches of one kernel, on one of the inputs that are tuned together, at about one size.
struct GroupId {
  KernelId kernel;
  size_t input = 0;
  std::vector<int> magnitudes;  ///< The bits in each trip count.

  auto operator<=>(const GroupId&) const = default;
};

struct ProfileRequest {
  bool times_launches = false;
  size_t captures_per_kernel = 0;
  Bytes capture_limit;          ///< No capture goes beyond these two,
  Microseconds capture_time{};  ///< unless it is wanted.
  std::vector<GroupId> wanted;
  bool fixed_addresses = false;  ///< Needed to capture a kernel that follows pointers in device memory.
  size_t input = 0;
  int tuner = 0;            ///< Its process. A program that is its child ends with it.
  std::optional<int> rank;  ///< Of several, the one that captures and may be cut. Unset: the first with a construct.
  /// The program is ended before the construct after this many, or after this much active time.
  std::optional<std::int64_t> most_constructs;
  std::optional<Microseconds> most_time;
  Microseconds opening{};  ///< See Profile::opening_constructs.
};

/// One launch as it was about to start.
struct Capture {
  ir::Shape shape;
  /// A SharedScalar's value is in `value`, wherever it came from.
  std::vector<codegen::Argument> arguments;
  std::vector<codegen::Extent> blocks;  ///< All that the launch may reach, apart and in order.
  std::string file;                     ///< The blocks' bytes, one after another.
};

struct LaunchGroup {
  GroupId id;
  std::string name;
  std::string hash;
  std::string file;
  int line = 0;
  ir::Shape shape;       ///< Of the first launch,
  std::string schedule;  ///< as is this.
  std::int64_t launches = 0;
  Microseconds total{};
  Microseconds median{};
  Bytes footprint;  ///< Of the memory that a launch may reach.
  bool needs_fixed_addresses = false;
  std::string obstacle;  ///< Why no capture is possible, if none is.
  std::optional<Capture> capture;
};

/// The copies of one variable in one direction at one line.
struct TransferSite {
  std::string file;
  int line = 0;
  std::string name;
  Direction direction = Direction::ToDevice;
  std::int64_t count = 0;
  Bytes bytes;
  Microseconds time{};
  Bytes repeated;  ///< Of copies that seemed to move just what the last copy of that data had moved.
};

struct Profile {
  DeviceInfo device;
  RunTimes times;
  Microseconds capture_time{};
  Bytes transferred;
  std::vector<std::string> modules;  ///< Serialised IR. Like the groups, only there if launches were timed.
  std::vector<LaunchGroup> groups;
  std::vector<std::string> host_summaries;  ///< These two likewise. They are serialised, in the order of their keys.
  std::vector<TransferSite> transfers;
  std::optional<int> rank;
  bool is_watched = true;  ///< False for the ranks that the request does not name.
  bool is_cut = false;
  std::int64_t constructs = 0;
  std::int64_t opening_constructs = 0;  ///< Those that began within the request's `opening`.
};

std::string host_name();
/// Unique among the processes of all hosts.
std::string process_name();

void write_request(const std::filesystem::path& folder, const ProfileRequest& request);
/// These two throw UserError if the tuner and the program's runtime are of releases that do not understand each other.
ProfileRequest read_request(const std::filesystem::path& folder);
Profile read_profile(const std::filesystem::path& file);

/// Under a name of this process's own, since a command may start several programs.
std::filesystem::path write_profile(const std::filesystem::path& folder, const Profile& profile);
std::vector<std::filesystem::path> profiles_in(const std::filesystem::path& folder);

/// A rank signs in when it starts a device, and out when it has written its profile.
void sign_in(const std::filesystem::path& folder, int rank);
void sign_out(const std::filesystem::path& folder, int rank);
std::vector<int> ranks_signed_in(const std::filesystem::path& folder);

}  // namespace acctune::runtime
