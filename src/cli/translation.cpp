#include "cli/translation.h"

#include <cstdlib>

#include <fmt/core.h>

#include "cli/installation.h"
#include "cli/words.h"
#include "runtime/jit/compiler.h"

namespace acctune::cli {
namespace {

bool is_acctune(const std::filesystem::path& compiler) {
  return is_among(compiler.filename().string(), {"acctune", "acctune-cc", "acctune-c++"});
}

std::string c_compiler() {
  const char* chosen = std::getenv("ACCTUNE_CC");
  return chosen != nullptr && *chosen != '\0' ? chosen : "gcc";
}

}  // namespace

std::string host_compiler(ir::Language language) {
  std::string compiler = language == ir::Language::Cxx ? runtime::host_compiler() : c_compiler();
  if (is_acctune(compiler)) {
    throw UserError(fmt::format("{} cannot be its own host compiler", compiler),
                    "ACCTUNE_CC and ACCTUNE_CXX name the compilers behind acctune, such as gcc and g++");
  }
  return compiler;
}

std::string host_compiler(const CompilerArguments& arguments, ir::Language language) {
  const std::string& named = arguments.host_compiler;
  return named.empty() || is_acctune(named) ? host_compiler(language) : named;
}

std::vector<std::string> compile_flags(const CompilerArguments& arguments) {
  std::vector<std::string> flags = {"-isystem", include_folder()};
  if (arguments.obeys_directives) flags.emplace_back("-D_OPENACC=202211");
  for (size_t index = 0; index < arguments.flags.size(); ++index) {
    const std::string& flag = arguments.flags[index];
    const bool is_for_linker = starts_with_any(flag, {"-l", "-L", "-Wl,", "-Xlinker"});
    if (!is_for_linker) flags.push_back(flag);
    if (!takes_next_word(flag) || ++index == arguments.flags.size()) continue;
    if (!is_for_linker) flags.push_back(arguments.flags[index]);
  }
  return flags;
}

std::vector<frontend::Translation> translate_sources(const CompilerArguments& arguments) {
  std::vector<frontend::Translation> translations;
  for (const Input& input : arguments.inputs) {
    if (!input.language) continue;
    translations.push_back(frontend::translate(input.path, {.language = *input.language,
                                                            .flags = compile_flags(arguments),
                                                            .host_compiler = host_compiler(arguments, *input.language),
                                                            .resource_folder = library_folder() / "acctune/clang",
                                                            .include_folder = include_folder()}));
  }
  return translations;
}

}  // namespace acctune::cli
