// What gfortran's flags and a file's name mean for a Fortran source.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cli/compiler_arguments.h"
#include "cli/words.h"
#include "directive/fortran_line.h"
#include "frontend/common/fortran_options.h"

namespace acctune::cli {

bool is_fortran(const Input& input);

/// gfortran's flags for one of NVIDIA's, Intel's or Cray's.
std::optional<Words> gfortran_equivalent(const std::string& flag);

/// The flags without those that only the other language's compiler takes.
Words flags_for(ir::Language language, const Words& flags);

struct FortranSettings {
  directive::FortranLayout layout;
  bool is_preprocessed = false;                        ///< It is to go through the preprocessor.
  std::vector<std::filesystem::path> include_folders;  ///< Of -I.
  frontend::fortran::Options options;                  ///< Without its folders, apart from that of -J.
  /// For compiling text that has been read already: nothing of form, folders or preprocessing.
  Words compile_flags;
  std::string unsupported_flag;  ///< One that lays data out in a way that the front end does not follow.
};

FortranSettings settings_for(const Input& input, const Words& flags);

}  // namespace acctune::cli
