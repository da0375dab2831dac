// Flang cannot read the module files of libraries such as MPI, so it is given a module that declares the same names.
#pragma once

#include <string>
#include <string_view>

namespace acctune::cli {

/// `dump` is what gfortran's -fdump-fortran-original prints for a program that only uses the module. The stub has its
/// constants, variables and types, and its procedures without their arguments. What it cannot spell it leaves out.
std::string module_stub(std::string_view name, std::string_view dump);

}  // namespace acctune::cli
