// Where acctune's parts lie. They are found from the running executable, so an installation can be moved.
#pragma once

#include <filesystem>

namespace acctune::cli {

std::filesystem::path own_executable();
std::filesystem::path include_folder();  ///< openacc.h and its kin.
std::filesystem::path library_folder();  ///< libacctune.so.
std::filesystem::path presets_folder();  ///< The files of configs/.
std::filesystem::path fortran_front_end();

}  // namespace acctune::cli
