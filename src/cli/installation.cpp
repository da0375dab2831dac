#include "cli/installation.h"

namespace acctune::cli {
namespace {

std::filesystem::path prefix() { return own_executable().parent_path().parent_path(); }

}  // namespace

std::filesystem::path own_executable() { return std::filesystem::read_symlink("/proc/self/exe"); }

std::filesystem::path include_folder() { return prefix() / "include"; }

std::filesystem::path library_folder() { return prefix() / "lib"; }

std::filesystem::path presets_folder() { return prefix() / "share/acctune/configs"; }

std::filesystem::path fortran_front_end() { return library_folder() / "acctune/acctune-fortran"; }

}  // namespace acctune::cli
