#include "frontend/fortran/problems.h"

#include <algorithm>

#include <fmt/format.h>

#include "frontend/fortran/program.h"
#include "support/files.h"

namespace acctune::frontend::fortran {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> folders_of(const Options& options) {
  std::vector<fs::path> folders = options.module_folders;
  folders.push_back(options.module_output);
  return folders;
}

bool has_host_module(const std::string& module, const Options& options) {
  return std::ranges::any_of(folders_of(options),
                             [&](const fs::path& folder) { return fs::exists(folder / (module + ".mod")); });
}

bool defines_module(const fs::path& file, const std::string& module) {
  const std::string ending = normalised(file.extension().string());
  if (!ending.starts_with(".f") || ending.size() > 4 || !fs::is_regular_file(file)) return false;
  const std::string bytes = read_file(file);
  return std::ranges::any_of(std::views::split(bytes, '\n'), [&](const auto& line) {
    const std::string text = normalised(std::string(line.begin(), line.end()));
    return text.substr(0, text.find_first_of("!;")) == "module" + module;
  });
}

/// Looks beside the source and in the folders of modules.
std::string file_that_defines(const std::string& module, const directive::FortranSource& source,
                              const Options& options) {
  std::vector<fs::path> folders = folders_of(options);
  const fs::path beside = fs::path(source.files.at(0)).parent_path();
  folders.insert(folders.begin(), beside.empty() ? "." : beside);
  for (const fs::path& folder : folders) {
    std::error_code unreadable;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable))
      if (defines_module(entry.path(), module)) return entry.path().lexically_normal();
  }
  return fmt::format("the file that holds 'module {}'", module);
}

}  // namespace

std::string unread_module(const Problem& problem) {
  constexpr std::string_view kLead = "module file for module '";
  const size_t found = problem.message.find(kLead);
  if (found == std::string::npos) return {};
  const size_t first = found + kLead.size();
  return problem.message.substr(first, problem.message.find('\'', first) - first);
}

UserError error_of(const Problem& problem, const directive::FortranSource& source, const Options& options) {
  const Position position =
      problem.line > 0 ? source.statements.at(problem.line - 1).position() : Position{FileName(source.files.at(0))};
  const std::string module = unread_module(problem);
  if (module.empty()) return {position, problem.message};
  const std::string file = file_that_defines(module, source, options);
  if (!has_host_module(module, options)) {
    return {position, fmt::format("the module '{}' is not found", module),
            fmt::format("add {} to the sources, or compile it first and name its module's folder with -I", file)};
  }
  if (problem.message.find("not found") == std::string::npos)
    return {position, problem.message, fmt::format("compile {} again with 'acctune fc'", file)};
  return {position, fmt::format("device code needs the module '{}', which only gfortran has compiled", module),
          fmt::format("compile {} with 'acctune fc', or keep what it declares out of directives and regions", file)};
}

void require_modules(const std::vector<Problem>& problems, const directive::FortranSource& source,
                     const Options& options) {
  for (const Problem& problem : problems) {
    const std::string module = unread_module(problem);
    if (!module.empty() && !has_host_module(module, options)) throw error_of(problem, source, options);
  }
}

}  // namespace acctune::frontend::fortran
