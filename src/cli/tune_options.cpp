#include "cli/tune_options.h"

#include <elf.h>

#include <algorithm>
#include <sstream>

#include <fmt/format.h>

#include "cli/compile_commands.h"
#include "cli/installation.h"
#include "cli/usage_error.h"
#include "runtime/device/devices.h"
#include "runtime/device/shared_library.h"
#include "runtime/environment.h"
#include "support/files.h"

namespace acctune::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* kProjectFile = "acctune.toml";

bool names_sources(const TuneOptions& options) { return !options.sources.files.empty() || !options.build.empty(); }

void check_program(const TuneOptions& options) {
  if (options.executable.empty() != names_sources(options)) {
    throw UsageError(options.executable.empty() ? "no sources to tune" : "give either sources or --exe, not both",
                     "see 'acctune tune --help'");
  }
  if (!options.executable.empty() && !options.check_with.empty()) {
    throw UsageError("--check-with builds the program, so it needs its sources or -p in place of --exe");
  }
  if (!options.executable.empty() && !options.sources.flags.empty()) {
    throw UsageError(fmt::format("'{}' has no use with --exe, which builds nothing", options.sources.flags[0]),
                     "the program's own arguments go after --");
  }
}

/// With "auto" the program chooses as it always does. Throws UserError if the device is missing.
decltype(Command::environment) device_variables(const std::string& device) {
  if (device == "auto") return {};
  if (device == "multicore") return {{"ACC_DEVICE_TYPE", device}, {"ACC_DEVICE_NUM", "0"}};
  const std::vector<int> gpus = listed_gpus(device);
  for (const int gpu : gpus.empty() ? std::vector{0} : gpus) runtime::require_device(runtime::DeviceKind::Nvidia, gpu);
  if (gpus.empty()) return {{"ACC_DEVICE_TYPE", "nvidia"}};
  return {{"ACC_DEVICE_TYPE", "nvidia"}, {"ACC_DEVICE_NUM", std::to_string(gpus[0])}};
}

template <class Parse>
auto parsed(std::string_view option, const std::string& text, const Parse& parse) {
  try {
    return parse(text);
  } catch (const UserError& error) {
    throw UsageError(fmt::format("{}: {}", option, error.diagnostic().message));
  }
}

}  // namespace

search::Settings settings_of(const TuneOptions& options) {
  search::Settings settings =
      search::load_settings(presets_folder(), options.config, fs::exists(kProjectFile) ? kProjectFile : "");
  settings.seed = options.seed.value_or(settings.seed);
  if (options.budget) settings.budget = parsed("--budget", *options.budget, search::parse_duration);
  if (options.first) settings.first = parsed("--first", *options.first, search::parse_first);
  if (options.objective) settings.saves_energy = parsed("--objective", *options.objective, search::is_energy_objective);
  settings.fast_math = settings.fast_math || options.fast_math;
  settings.warm_start = settings.warm_start && !options.no_warm_start;
  if (settings.fast_math)
    settings.output_tolerance.relative = std::max(settings.output_tolerance.relative, settings.fast_math_tolerance);
  return settings;
}

TuneOptions completed(TuneOptions options, const search::ProgramSettings& program) {
  if (!names_sources(options) && options.executable.empty()) {
    options.sources.files.assign(program.sources.begin(), program.sources.end());
    options.build = program.build;
    options.executable = program.executable;
  }
  if (names_sources(options)) {
    options.sources.flags.insert(options.sources.flags.begin(), program.flags.begin(), program.flags.end());
    if (options.check_with.empty()) options.check_with = program.check_with;
  }
  if (options.program_arguments.empty() && !program.inputs.empty()) {
    options.program_arguments = program.inputs.front();
    options.more_arguments.insert(options.more_arguments.begin(), program.inputs.begin() + 1, program.inputs.end());
  }
  if (options.input.empty()) options.input = program.standard_input;
  if (options.launcher.empty()) options.launcher = program.launcher;
  check_program(options);
  return options;
}

Sources sources_of(const TuneOptions& options) {
  return options.build.empty() ? options.sources : read_compile_commands(options.build, options.sources);
}

fs::path executable_of(const TuneOptions& options) {
  fs::path file = options.executable;
  if (file.empty()) return file;
  if (!fs::exists(file) && !file.has_parent_path()) {
    const fs::path found =
        runtime::find_in_folders(runtime::environment("PATH"), std::array{std::string_view(file.native())});
    if (!found.empty()) file = found;
  }
  // Finding that out by running it could take hours.
  const std::string bytes = read_file(file);
  const auto holds = [&](const char* text) { return bytes.find(text) != std::string::npos; };
  if (bytes.starts_with(ELFMAG) && (holds("GOACC_parallel") || holds("__pgi_uacc_")) && !holds("libacctune.so")) {
    throw UserError(fmt::format("{} was built with another OpenACC compiler", options.executable.string()),
                    "Build it with acctune-cc, acctune-c++ or acctune-fc as its compiler.");
  }
  return fs::absolute(file);
}

std::vector<int> listed_gpus(const std::string& device) {
  constexpr std::string_view kPrefix = "nvidia:";
  std::vector<int> gpus;
  if (device == "auto" || device == "multicore" || device == "nvidia" || device == "nvidia:all") return gpus;
  std::istringstream list(device.starts_with(kPrefix) ? device.substr(kPrefix.size()) + ',' : ",");
  for (std::string number; std::getline(list, number, ',');) {
    if (number.empty() || number.size() > 4 || number.find_first_not_of("0123456789") != std::string::npos) {
      throw UsageError(fmt::format("unknown device '{}'", device),
                       "the devices are auto, multicore, nvidia, nvidia:N, nvidia:N,M and nvidia:all");
    }
    if (std::ranges::count(gpus, std::stoi(number)) == 0) gpus.push_back(std::stoi(number));
  }
  return gpus;
}

std::vector<Command> inputs_of(const TuneOptions& options, const fs::path& scratch) {
  Command command{.arguments = options.program_arguments, .environment = device_variables(options.device)};
  if (fs::is_regular_file(options.input)) {
    command.input = options.input;
  } else if (!options.input.empty()) {  // A pipe can be read only once.
    command.input = scratch / "input";
    write_file(command.input, read_file(options.input));
  }
  std::vector<Command> inputs = {command};
  for (const std::vector<std::string>& arguments : options.more_arguments) {
    inputs.emplace_back(command).arguments = arguments;
  }
  return inputs;
}

std::string command_text(const TuneOptions& options) {
  std::vector<std::string> words(options.sources.files.begin(), options.sources.files.end());
  if (!options.build.empty()) words.insert(words.begin(), {"-p", options.build});
  if (!options.executable.empty()) words.push_back(options.executable);
  words.insert(words.end(), options.sources.flags.begin(), options.sources.flags.end());
  if (options.executable.empty() && !options.program_arguments.empty()) words.emplace_back("--");
  words.insert(words.end(), options.program_arguments.begin(), options.program_arguments.end());
  if (!options.launcher.empty()) words.push_back(fmt::format("(under {})", options.launcher));
  if (!options.input.empty()) words.push_back("< " + options.input.string());
  for (const auto& more : options.more_arguments) words.push_back(fmt::format("(also {})", fmt::join(more, " ")));
  return fmt::format("{}", fmt::join(words, " "));
}

}  // namespace acctune::cli
