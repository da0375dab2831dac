#include "runtime/capture/profile.h"

#include <unistd.h>

#include <algorithm>
#include <climits>

#include <fmt/core.h>

#include "runtime/capture/encoding.h"
#include "support/files.h"

namespace acctune::codegen {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Extent, begin, end)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Argument, value, source, result, extent, holds_rows)
}  // namespace acctune::codegen

namespace acctune::database {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeviceKey, name, architecture)
}  // namespace acctune::database

namespace acctune::runtime {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeviceInfo, kind, number, key, target, memory, vendor, driver)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RunTimes, active, device_start, jit)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelId, module, region, index)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(GroupId, kernel, input, magnitudes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ProfileRequest, times_launches, captures_per_kernel, capture_limit, capture_time,
                                   wanted, fixed_addresses, input, tuner, rank, most_constructs, most_time, opening)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Capture, shape, arguments, blocks, file)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LaunchGroup, id, name, hash, file, line, shape, schedule, launches, total, median,
                                   footprint, needs_fixed_addresses, obstacle, capture)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TransferSite, file, line, name, direction, count, bytes, time, repeated)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Profile, device, times, capture_time, transferred, modules, groups, host_summaries,
                                   transfers, rank, is_watched, is_cut, constructs, opening_constructs)

namespace {

namespace fs = std::filesystem;

constexpr int kVersion = 2;
constexpr std::string_view kRequestName = "request";
constexpr std::string_view kProfileExtension = ".profile";
constexpr std::string_view kRankExtension = ".rank";

void write(const fs::path& file, nlohmann::json content) {
  write_file(file, to_cbor({{"version", kVersion}, {"content", std::move(content)}}));
}

nlohmann::json read(const fs::path& file) {
  nlohmann::json document = nlohmann::json::from_cbor(read_file(file));
  if (document.at("version") != kVersion) {
    throw UserError("the program runs with the runtime library of another release of acctune",
                    "Build it again with this release.");
  }
  return std::move(document.at("content"));
}

std::vector<fs::path> files_in(const fs::path& folder, std::string_view extension) {
  std::vector<fs::path> files;
  for (const fs::path& file : fs::directory_iterator(folder)) {
    if (file.extension() == extension) files.push_back(file);
  }
  return files;
}

fs::path sign_of(const fs::path& folder, int rank) { return folder / fmt::format("{}{}", rank, kRankExtension); }

}  // namespace

std::string host_name() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string process_name() { return fmt::format("{}-{}", host_name(), ::getpid()); }

void write_request(const fs::path& folder, const ProfileRequest& request) { write(folder / kRequestName, request); }

ProfileRequest read_request(const fs::path& folder) { return read(folder / kRequestName); }

Profile read_profile(const fs::path& file) { return read(file); }

fs::path write_profile(const fs::path& folder, const Profile& profile) {
  fs::path file = folder / process_name().append(kProfileExtension);
  write(file, profile);
  return file;
}

std::vector<fs::path> profiles_in(const fs::path& folder) { return files_in(folder, kProfileExtension); }

void sign_in(const fs::path& folder, int rank) { write_file(sign_of(folder, rank), ""); }

void sign_out(const fs::path& folder, int rank) { fs::remove(sign_of(folder, rank)); }

std::vector<int> ranks_signed_in(const fs::path& folder) {
  std::vector<int> ranks;
  for (const fs::path& file : files_in(folder, kRankExtension)) ranks.push_back(std::stoi(file.stem()));
  std::ranges::sort(ranks);
  return ranks;
}

}  // namespace acctune::runtime
