// A module is the device code of one translation unit: its compute regions and the functions they may call.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ir/stmt.h"

namespace acctune::ir {

struct Variable {
  std::string name;  ///< The user's name, which need not be unique; empty for a temporary.
  Type type = Type::Void;
  Type element = Type::Void;  ///< What a pointer's innermost elements are, if scalars. Only for readable code.
  bool is_restrict = false;
};

/// Code with its variables. Each variable is a parameter, a counter that its Loop declares, or has one Declare.
struct Procedure {
  std::vector<Variable> variables;
  Block body;

  VariableId add(Variable variable);
  const Variable& operator[](VariableId id) const { return variables[static_cast<size_t>(id)]; }
  /// An expression that reads the variable.
  Expr read(VariableId id) const;
};

/// How a host variable reaches a region.
enum class Passing : std::uint8_t {
  Value,          ///< A firstprivate scalar.
  SharedScalar,   ///< A scalar in a data clause, written or implied, whose address the region does not take.
  Array,          ///< A host address, translated through the present table: a pointer's value, or where an array,
                  ///< a record or an addressed scalar lies.
  DevicePointer,  ///< `deviceptr`: passed as it is.
  PrivateCopy,    ///< A firstprivate array or record: the address of a device copy that the region only reads.
                  ///< To write, the region declares storage of its own and copies.
};

struct Parameter {
  VariableId variable{};
  Passing passing = Passing::Value;
  /// False if nothing reads the value that the region leaves in a SharedScalar, which lets loops privatise it.
  bool live_after = true;
};

enum class Construct : std::uint8_t { Parallel, Kernels, Serial };

/// One compute construct, or one instance of it in a template.
struct Region {
  Construct construct = Construct::Parallel;
  std::string function;  ///< The host function that holds it.
  DirectiveSite site;
  std::vector<Parameter> parameters;
  Procedure code;
  Sizes sizes;                        ///< num_gangs, num_workers and vector_length.
  std::vector<Reduction> reductions;  ///< Those of a combined directive are on its Loop instead.
  /// It is no construct, but a host loop that a placement plan may run on the device. It must round as the host does.
  bool is_host_loop = false;
};

struct Function {
  std::string symbol;  ///< The linker's name.
  std::string name;    ///< The user's name.
  bool is_internal = false;
  Position position;
  std::vector<VariableId> parameters;
  Type result = Type::Void;
  Procedure code;
};

/// How a file's lines are laid out.
enum class Notation : std::uint8_t { C, FreeForm, FixedForm };

struct SourceFile {
  std::string path;           ///< As positions spell it.
  std::string absolute_path;  ///< Where it was when it was compiled.
  std::string hash;           ///< content_hash of its bytes, to notice later edits.
  Notation notation = Notation::C;
  int columns = 0;  ///< The longest line that its compiler takes, or 0 for any.
};

enum class Language : std::uint8_t { C, Cxx, Fortran };

struct Module {
  Language language = Language::C;
  std::vector<SourceFile> files;  ///< The main file first, then the others that hold directives.
  std::vector<Region> regions;
  std::vector<Function> functions;
};

}  // namespace acctune::ir
