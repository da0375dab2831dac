// The Fortran sources of one command line, from reading them to compiling them.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "cli/compiler_arguments.h"
#include "cli/fortran/flags.h"
#include "directive/fortran_statements.h"
#include "frontend/common/fortran_exchange.h"
#include "frontend/frontend.h"
#include "support/files.h"

namespace acctune::cli {

class FortranSources {
 public:
  /// Reads the Fortran among the inputs, and puts it in the order of its modules.
  explicit FortranSources(const CompilerArguments& arguments);

  /// The indices of the Fortran inputs, each after those whose modules it uses.
  std::vector<size_t> order() const;

  /// By the index of the input.
  std::map<size_t, frontend::Translation> translate();

  /// After translate(). Compiles each input into the file that `outputs` has at its index.
  void compile(std::span<const std::string> outputs) const;

  /// Writes what -MD or -M asks for.
  void write_dependencies(size_t input, const std::string& object) const;

 private:
  using Path = std::filesystem::path;

  struct Unit {
    size_t input = 0;
    FortranSettings settings;  ///< With all its folders.
    Path folder;               ///< Its own, for temporary files.
    Path text;
    directive::FortranSource source;
    directive::FortranModules modules;
    frontend::fortran::Translation translation;
  };

  void find_compiler_folders();
  Unit read(size_t input) const;
  bool defines(const std::string& module) const;
  /// Sees that both compilers can read a module that no input defines.
  void provide(const Unit& user, const directive::ModuleUse& use);
  /// gfortran, with what it needs to compile our text of the unit.
  Words command_for(const Unit& unit) const;
  void run_tool(Words command) const;
  void compile(const Unit& unit, const Path& output) const;

  const CompilerArguments* arguments_;
  TemporaryFolder scratch_;
  std::string compiler_;
  std::vector<Path> compiler_folders_;  ///< Those that it searches unasked, as mpif90 does.
  Path working_folder_;                 ///< Of gfortran, which looks for modules there first; empty for ours.
  std::vector<Unit> units_;
  std::set<std::string> provided_;
};

}  // namespace acctune::cli
