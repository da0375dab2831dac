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
      {"-nomp", "-fno-openmp"},
      {"-hnoomp", "-fno-openmp"},
  };
  if (flag.starts_with("--c++")) return "-std=gnu" + flag.substr(3);
  const auto found = equivalents.find(flag);
  return found == equivalents.end() ? std::nullopt : std::optional(found->second);
}

/// Ignoring these would build another program than the one that was asked for.
void refuse_other_models(const std::string& flag) {
  const auto refuse = [&](std::string_view model, const std::string& advice) {
    throw UserError(fmt::format("{}: acctune offloads OpenACC, and not {}", flag, model), advice);
  };
  if (is_among(flag, {"-stdpar", "-stdpar=gpu"}))
    refuse("standard parallelism, which needs managed memory", "remove the flag");
  if (flag.starts_with("-mp=gpu")) refuse("OpenMP", "with -mp, target regions run on the host");
  if (starts_with_any(flag, {"-cudalib", "-Mcudalib"})) {
    throw UserError(fmt::format("{}: acctune does not know where the CUDA libraries are", flag),
                    "name them as for gcc, as in -L/usr/local/cuda/lib64 -lcublas");
  }
}

bool has_no_effect(const std::string& flag) {
  return is_among(flag, {"-cuda", "-nostdpar", "-stdpar=multicore", "-traceback", "-notraceback", "-noswitcherror",
                         "-static-nvidia"}) ||
         starts_with_any(flag, {"-M", "-h", "-K", "-tp=", "-fopenacc-dim", "--diag_", "-Bstatic_"});
}

}  // namespace

std::optional<std::string> foreign_flag_joint(const std::string& flag) {
  if (is_among(flag, {"-h", "-K"})) return "";
  const bool is_diagnostic = flag.starts_with("--diag_") && flag.find('=') == std::string::npos;
  return is_diagnostic || is_among(flag, {"-tp", "-ta"}) ? std::optional("=") : std::nullopt;
}

bool take_foreign_flag(const std::string& flag, CompilerArguments& arguments) {
  refuse_other_models(flag);
  if (is_among(flag, {"-acc", "-acclibs", "-hacc", "-hpragma=acc", "-fopenacc"})) {
    arguments.obeys_directives = true;
  } else if (is_among(flag, {"-noacc", "-hnoacc", "-hnopragma=acc", "-fno-openacc"})) {
    arguments.obeys_directives = false;
  } else if (starts_with_any(flag, {"-acc=", "-ta=", "-gpu=", "-target="})) {
    take_target_options(flag, arguments);
  } else if (flag.starts_with("-Minfo") || flag == "-hmsgs") {
    arguments.explains = true;
  } else if (const std::optional<std::string> equivalent = host_equivalent(flag)) {
    arguments.flags.push_back(*equivalent);
  } else if (has_no_effect(flag)) {
    arguments.ignored_flags.push_back(flag);
  } else {
    return starts_with_any(flag, {"-foffload", "-fopenacc-"});
  }
  return true;
}

}  // namespace acctune::cli
