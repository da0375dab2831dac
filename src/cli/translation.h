#pragma once

#include <string>
#include <vector>

#include "cli/compiler_arguments.h"
#include "frontend/frontend.h"

namespace acctune::cli {

class FortranSources;

/// ACCTUNE_CC or gcc for C, ACCTUNE_CXX or g++ for C++, and ACCTUNE_FC or the newest gfortran for Fortran.
std::string host_compiler(ir::Language language);

/// The same, unless the command line names one.
std::string host_compiler(const CompilerArguments& arguments, ir::Language language);

/// The user's flags, and those that make a compiler an OpenACC compiler.
std::vector<std::string> compile_flags(const CompilerArguments& arguments);

/// One for each input that has a language, in order.
std::vector<frontend::Translation> translate_sources(const CompilerArguments& arguments);

/// The same, for a caller that will go on to compile the Fortran.
std::vector<frontend::Translation> translate_sources(const CompilerArguments& arguments, FortranSources& fortran);

}  // namespace acctune::cli
