#include "cli/fortran/module_order.h"

#include <algorithm>
#include <set>
#include <sstream>

#include <fmt/core.h>

#include "cli/fortran/flags.h"
#include "support/files.h"
#include "support/text.h"

namespace acctune::cli {
namespace {

namespace fs = std::filesystem;
using directive::FortranModules;

class Sorter {
 public:
  explicit Sorter(std::span<const FortranModules> sources) : sources_(sources) {}

  std::vector<size_t> sort() && {
    for (size_t index = 0; index < sources_.size(); ++index) visit(index);
    return std::move(order_);
  }

 private:
  void visit(size_t index) {
    if (std::ranges::find(order_, index) != order_.end()) return;
    waiting_.insert(index);
    for (const directive::ModuleUse& use : sources_[index].used) {
      const auto defines = [&](const FortranModules& source) {
        return std::ranges::count(source.defined, use.name) > 0;
      };
      const auto home = static_cast<size_t>(std::ranges::find_if(sources_, defines) - sources_.begin());
      if (home == sources_.size() || use.is_intrinsic) continue;
      if (home == index)
        throw UserError(use.position, fmt::format("the module '{}' is defined only further down", use.name),
                        "move it above its first use");
      if (waiting_.contains(home)) {
        throw UserError(use.position,
                        fmt::format("the file that defines the module '{}' needs this file first", use.name),
                        "files cannot use each other's modules; move what they share to a third");
      }
      visit(home);
    }
    waiting_.erase(index);
    order_.push_back(index);
  }

  std::span<const FortranModules> sources_;
  std::set<size_t> waiting_;
  std::vector<size_t> order_;
};

/// Line by line, since the file's flags and headers are not known.
bool seems_to_define(const fs::path& file, const std::string& module) {
  directive::FortranSource source;
  std::istringstream lines(read_file(file));
  for (std::string line; std::getline(lines >> std::ws, line);) {
    line.erase(0, byte_order_mark_length(line));
    std::ranges::replace(line, '\t', ' ');
    line.resize(std::min(line.find_first_of("!;\r"), line.size()));
    source.statements.push_back({.text = line.substr(0, line.find_last_not_of(' ') + 1)});
  }
  return std::ranges::count(modules_of(source).defined, module) > 0;
}

}  // namespace

std::vector<size_t> module_order(std::span<const FortranModules> sources) { return Sorter(sources).sort(); }

void fail_for_missing(const directive::ModuleUse& use, std::span<const fs::path> folders) {
  const std::string message = fmt::format("the module '{}' cannot be found", use.name);
  for (const fs::path& folder : folders) {
    std::error_code unreadable;
    const std::set<fs::path> files(fs::directory_iterator(folder.empty() ? "." : folder, unreadable), {});
    for (const fs::path& file : files) {
      if (!is_fortran({.path = file}) || !fs::is_regular_file(file, unreadable) || !seems_to_define(file, use.name))
        continue;
      throw UserError(use.position, message,
                      fmt::format("add {} to the command, or compile it first", file.lexically_normal().string()));
    }
  }
  throw UserError(use.position, message,
                  is_among(use.name, {"mpi", "mpi_f08"})
                      ? "build with OMPI_FC=acctune-fc mpif90, or set ACCTUNE_FC=mpif90"
                      : fmt::format("add the file that defines it, or name the folder of {}.mod with -I", use.name));
}

}  // namespace acctune::cli
