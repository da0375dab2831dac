#include "cli/translation.h"

#include <cstdlib>

#include "cli/installation.h"
#include "runtime/jit/compiler.h"

namespace acctune::cli {

std::string host_compiler(ir::Language language) {
  if (language == ir::Language::Cxx) return runtime::host_compiler();
  const char* chosen = std::getenv("ACCTUNE_CC");
  return chosen != nullptr && *chosen != '\0' ? chosen : "gcc";
}

std::string host_compiler(const CompilerArguments& arguments, ir::Language language) {
  return arguments.host_compiler.empty() ? host_compiler(language) : arguments.host_compiler;
}

std::vector<std::string> compile_flags(const CompilerArguments& arguments) {
  std::vector<std::string> flags = {"-isystem", include_folder()};
  if (arguments.obeys_directives) flags.emplace_back("-D_OPENACC=202211");
  flags.insert(flags.end(), arguments.flags.begin(), arguments.flags.end());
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
