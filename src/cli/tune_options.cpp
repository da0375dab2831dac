#include "cli/tune_options.h"

#include <algorithm>

#include <fmt/format.h>

#include "cli/compile_commands.h"
#include "cli/installation.h"
#include "cli/usage_error.h"
#include "runtime/device/devices.h"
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
  const std::string type = device.substr(0, device.find(':'));
  const std::string number = device.substr(std::min(type.size() + 1, device.size()));
  const bool has_number =
      !number.empty() && number.size() < 5 && number.find_first_not_of("0123456789") == std::string::npos;
  if (device != "multicore" && device != "nvidia" && (type != "nvidia" || !has_number)) {
    throw UsageError(fmt::format("unknown device '{}'", device),
                     "the devices are auto, nvidia, nvidia:N and multicore");
  }
  if (type == "nvidia") runtime::describe_device(runtime::DeviceKind::Nvidia, has_number ? std::stoi(number) : 0);
  if (device == "nvidia") return {{"ACC_DEVICE_TYPE", type}};
  return {{"ACC_DEVICE_TYPE", type}, {"ACC_DEVICE_NUM", has_number ? number : "0"}};
}

}  // namespace

search::Settings settings_of(const TuneOptions& options) {
  search::Settings settings =
      search::load_settings(presets_folder(), options.config, fs::exists(kProjectFile) ? kProjectFile : "");
  settings.seed = options.seed.value_or(settings.seed);
  try {
    if (options.budget) settings.budget = search::parse_duration(*options.budget);
  } catch (const UserError& error) {
    throw UsageError("--budget: " + error.diagnostic().message);
  }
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
  check_program(options);
  return options;
}

Sources sources_of(const TuneOptions& options) {
  return options.build.empty() ? options.sources : read_compile_commands(options.build, options.sources);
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
  if (!options.input.empty()) words.push_back("< " + options.input.string());
  for (const auto& more : options.more_arguments) words.push_back(fmt::format("(also {})", fmt::join(more, " ")));
  return fmt::format("{}", fmt::join(words, " "));
}

}  // namespace acctune::cli
