#include "runtime/capture/profile.h"

#include <unistd.h>

#include <bit>

#include <fmt/core.h>

#include "runtime/capture/encoding.h"
#include "support/files.h"

/// As bytes, since a field that was left out would silently make the tuner generate other code than the program.
template <>
struct nlohmann::adl_serializer<acctune::codegen::Target> {
  using Target = acctune::codegen::Target;
  using Raw = std::array<std::uint8_t, sizeof(Target)>;

  static void to_json(json& encoded, const Target& target) {
    Raw bytes;
    std::memcpy(bytes.data(), &target, sizeof target);
    encoded = bytes;
  }
  static void from_json(const json& encoded, Target& target) { target = std::bit_cast<Target>(encoded.get<Raw>()); }
};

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
                                   wanted, fixed_addresses, input)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Capture, shape, arguments, blocks, file)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LaunchGroup, id, name, hash, file, line, shape, schedule, launches, total, median,
                                   footprint, needs_fixed_addresses, obstacle, capture)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TransferSite, file, line, name, direction, count, bytes, time, repeated)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Profile, device, times, capture_time, transferred, modules, groups, host_summaries,
                                   transfers)

namespace {

namespace fs = std::filesystem;

constexpr int kVersion = 1;
constexpr std::string_view kRequestName = "request";
constexpr std::string_view kProfileExtension = ".profile";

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

}  // namespace

void write_request(const fs::path& folder, const ProfileRequest& request) { write(folder / kRequestName, request); }

ProfileRequest read_request(const fs::path& folder) { return read(folder / kRequestName); }

Profile read_profile(const fs::path& file) { return read(file); }

fs::path write_profile(const fs::path& folder, const Profile& profile) {
  fs::path file = folder / fmt::format("{}{}", ::getpid(), kProfileExtension);
  write(file, profile);
  return file;
}

std::vector<fs::path> profiles_in(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const fs::path& file : fs::directory_iterator(folder)) {
    if (file.extension() == kProfileExtension) files.push_back(file);
  }
  return files;
}

}  // namespace acctune::runtime
