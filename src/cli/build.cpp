#include "cli/build.h"

#include <algorithm>

#include <fmt/core.h>

#include "cli/driver.h"
#include "cli/usage_error.h"

namespace acctune::cli {

CompilerArguments arguments_for(const Sources& sources) {
  for (const std::filesystem::path& file : sources.files) {
    if (!std::filesystem::exists(file) && !file.string().starts_with('@')) {
      throw UserError(fmt::format("there is no file {}", file.string()),
                      file.has_extension() ? "" : "if it is an argument of the program, put -- before it");
    }
  }
  std::vector<std::string> words = {"-O2"};
  words.insert(words.end(), sources.files.begin(), sources.files.end());
  words.insert(words.end(), sources.flags.begin(), sources.flags.end());
  words.emplace_back("-lm");
  CompilerArguments arguments = sort_arguments(ir::Language::C, words);
  arguments.keeps_modules = false;
  const auto is_cxx = [](const Input& input) { return input.language == ir::Language::Cxx; };
  // gcc compiles each file in its own language, and needs only this to link as g++ does.
  if (std::ranges::any_of(arguments.inputs, is_cxx)) arguments.flags.emplace_back("-lstdc++");
  return arguments;
}

void build_program(const Sources& sources, const std::filesystem::path& program, bool quiet) {
  CompilerArguments arguments = arguments_for(sources);
  if (arguments.stage != Stage::Link || !arguments.output.empty()) {
    throw UsageError("-c, -S, -E and -o have no place here, since the program is built in a temporary folder",
                     "to keep it, build it with 'acctune cc' and tune it with --exe");
  }
  arguments.output = program;
  if (quiet) {
    arguments.warns = false;
    arguments.flags.emplace_back("-w");
  }
  compile(std::move(arguments));
}

}  // namespace acctune::cli
