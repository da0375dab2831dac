#pragma once

#include <filesystem>
#include <vector>

namespace acctune::frontend::fortran {

/// What the host compiler's flags mean for reading a source.
struct Options {
  std::vector<std::filesystem::path> module_folders;  ///< Those of -I, and the working folder.
  std::filesystem::path module_output = ".";          ///< That of -J.
  std::filesystem::path intrinsic_folder;             ///< lib/acctune/flang, with Flang's intrinsic modules.
  bool default_real_8 = false;
  bool default_double_8 = false;
  bool default_integer_8 = false;
  bool implicit_none = false;
  bool backslash = false;
  bool underscoring = true;
  bool automatic = true;   ///< Not -fno-automatic, under which local variables keep their values.
  bool summarises = true;  ///< Without a summary of its host code, placement counts the source as unseen.
};

/// Flang cannot read gfortran's NAME.mod, so its own module file lies beside that, with this ending.
constexpr const char* kModuleEnding = ".acctune.mod";

}  // namespace acctune::frontend::fortran
