#include "cli/translation.h"

#include <array>

#include <fmt/core.h>

#include "cli/fortran/sources.h"
#include "cli/installation.h"
#include "cli/words.h"
#include "runtime/device/shared_library.h"
#include "runtime/environment.h"
#include "runtime/jit/compiler.h"

namespace acctune::cli {
namespace {

bool is_acctune(const std::filesystem::path& compiler) {
  return is_among(compiler.filename().string(), {"acctune", "acctune-cc", "acctune-c++", "acctune-fc"});
}

std::string c_compiler() { return runtime::environment("ACCTUNE_CC", "gcc"); }

bool is_installed(std::string_view program) {
  return !runtime::find_in_folders(runtime::environment("PATH"), std::array{program}).empty();
}

/// Distributions leave out the plain name unless the default release is installed.
std::string fortran_compiler() {
  if (std::string chosen = runtime::environment("ACCTUNE_FC"); !chosen.empty()) return chosen;
  if (is_installed("gfortran")) return "gfortran";
  for (int release = 30; release >= 9; --release) {
    if (std::string name = fmt::format("gfortran-{}", release); is_installed(name)) return name;
  }
  throw UserError("there is no gfortran on PATH", "install it, or name it in ACCTUNE_FC");
}

}  // namespace

std::string host_compiler(ir::Language language) {
  std::string compiler = language == ir::Language::Cxx ? runtime::host_compiler() : c_compiler();
  if (language == ir::Language::Fortran) compiler = fortran_compiler();
  if (is_acctune(compiler)) {
    throw UserError(fmt::format("{} cannot be its own host compiler", compiler),
                    "ACCTUNE_CC, ACCTUNE_CXX and ACCTUNE_FC name the compilers behind acctune, such as gcc");
  }
  return compiler;
}

std::string host_compiler(const CompilerArguments& arguments, ir::Language language) {
  const std::string& named = arguments.host_compiler;
  const bool is_meant = (language == ir::Language::Fortran) == (arguments.driver == ir::Language::Fortran);
  return named.empty() || is_acctune(named) || !is_meant ? host_compiler(language) : named;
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
  FortranSources fortran(arguments);
  return translate_sources(arguments, fortran);
}

std::vector<frontend::Translation> translate_sources(const CompilerArguments& arguments, FortranSources& fortran) {
  std::map<size_t, frontend::Translation> from_fortran = fortran.translate();
  std::vector<frontend::Translation> translations;
  for (size_t index = 0; index < arguments.inputs.size(); ++index) {
    const Input& input = arguments.inputs[index];
    if (input.language == ir::Language::Fortran) {
      translations.push_back(std::move(from_fortran.at(index)));
    } else if (input.language) {
      translations.push_back(
          frontend::translate(input.path, {.language = *input.language,
                                           .flags = flags_for(*input.language, compile_flags(arguments)),
                                           .host_compiler = host_compiler(arguments, *input.language),
                                           .resource_folder = library_folder() / "acctune/clang",
                                           .include_folder = include_folder()}));
    }
  }
  return translations;
}

}  // namespace acctune::cli
