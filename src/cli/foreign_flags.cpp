#include "cli/foreign_flags.h"

#include <map>
#include <sstream>

#include <fmt/core.h>

#include "cli/words.h"
#include "support/error.h"

namespace acctune::cli {
namespace {

/// One option of a list such as -ta=tesla:cc70,time. The rest choose a GPU or a toolkit, which the JIT finds itself.
void take_target_option(const std::string& flag, const std::string& option, CompilerArguments& arguments) {
  if (is_among(option, {"managed", "unified"})) {
    throw UserError(fmt::format("{}: acctune has no managed or unified memory", flag),
                    "remove the flag, and name the data in data clauses");
  }
  if (option == "time") arguments.run_time_defaults["ACCTUNE_TIME"] = "1";
  if (option == "nofma") arguments.flags.emplace_back("-ffp-contract=off");
}

void take_target_options(const std::string& flag, CompilerArguments& arguments) {
  std::string list = flag.substr(flag.find('=') + 1);
  std::ranges::replace(list, ':', ',');
  std::istringstream options(list);
  bool allows_gpu = false;
  std::string cpu_device;
  for (std::string option; std::getline(options, option, ',');) {
    take_target_option(flag, option, arguments);
    allows_gpu = allows_gpu || is_among(option, {"gpu", "nvidia", "tesla"});
    if (option == "multicore" || (option == "host" && cpu_device.empty())) cpu_device = option;
  }
  if (!allows_gpu && !cpu_device.empty()) arguments.run_time_defaults["ACC_DEVICE_TYPE"] = cpu_device;
}

std::optional<std::string> host_equivalent(const std::string& flag) {
  static const std::map<std::string, std::string> equivalents = {
      {"-fast", "-O3"},
      {"-fastsse", "-O3"},
      {"-O4", "-O3"},
      {"-mp", "-fopenmp"},
      {"-mp=multicore", "-fopenmp"},
      {"-homp", "-fopenmp"},
      {"-Mnofma", "-ffp-contract=off"},
      {"-c99", "-std=gnu99"},
      {"-c11", "-std=gnu11"},
      {"-gopt", "-g"},
      {"-tp=native", "-march=native"},
      {"-tp=host", "-march=native"},
  };
  const auto found = equivalents.find(flag);
  return found == equivalents.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace

bool take_foreign_flag(const std::string& flag, CompilerArguments& arguments) {
  if (is_among(flag, {"-acc", "-hacc", "-hpragma=acc", "-fopenacc"})) {
    arguments.obeys_directives = true;
  } else if (is_among(flag, {"-noacc", "-hnoacc", "-hnopragma=acc", "-fno-openacc"})) {
    arguments.obeys_directives = false;
  } else if (starts_with_any(flag, {"-acc=", "-ta=", "-gpu="})) {
    take_target_options(flag, arguments);
  } else if (flag.starts_with("-Minfo") || flag == "-hmsgs") {
    arguments.explains = true;
  } else if (const std::optional<std::string> equivalent = host_equivalent(flag)) {
    arguments.flags.push_back(*equivalent);
  } else if (starts_with_any(flag, {"-M", "-h", "-tp=", "-fopenacc-dim"})) {
    arguments.ignored_flags.push_back(flag);
  } else {
    return starts_with_any(flag, {"-foffload", "-fopenacc-"});
  }
  return true;
}

}  // namespace acctune::cli
