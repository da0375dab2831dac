// An OpenACC directive as a value. Expressions stay text, since only a front end can type them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace acctune::directive {

enum class Dialect : std::uint8_t { C, Fortran };  ///< C++ spells directives as C does.

enum class Kind : std::uint8_t {
  Parallel,
  Serial,
  Kernels,
  ParallelLoop,
  SerialLoop,
  KernelsLoop,
  Loop,
  Data,
  EnterData,
  ExitData,
  HostData,
  Update,
  Declare,
  Cache,
  Atomic,
  Routine,
  Wait,
  Init,
  Shutdown,
  Set,
};

/// Other spellings parse to these: pcopy and present_or_copy to Copy and so on, dtype to DeviceType, host to Self.
enum class ClauseKind : std::uint8_t {
  Async,
  Wait,
  If,
  Self,
  Default,
  DeviceType,
  DeviceNum,
  DefaultAsync,
  NumGangs,
  NumWorkers,
  VectorLength,
  Copy,
  Copyin,
  Copyout,
  Create,
  NoCreate,
  Present,
  Deviceptr,
  Attach,
  Detach,
  Delete,
  DeviceResident,
  Link,
  UseDevice,
  Device,
  Finalize,
  IfPresent,
  Private,
  Firstprivate,
  Reduction,
  Collapse,
  Tile,
  Gang,
  Worker,
  Vector,
  Seq,
  Independent,
  Auto,
  Bind,
  Nohost,
  Read,
  Write,
  Update,
  Capture,
  Cache,  ///< The list of a cache directive.
};

enum class Operator : std::uint8_t { Add, Multiply, Max, Min, BitAnd, BitOr, BitXor, And, Or, Eqv, Neqv };

/// A piece of the parsed text, without the space around it.
struct Text {
  std::string text;
  size_t offset = 0;

  size_t end() const { return offset + text.size(); }
};

/// [lower:upper] or (lower:upper). In C, `upper` is the length. A plain index has only `lower`.
struct Subscript {
  std::optional<Text> lower;
  std::optional<Text> upper;
  bool is_range = false;
};

/// An item of a variable list, such as grid->rows[k].cells[0:n][0:m].
struct Variable {
  Text whole;
  Text root;                          ///< grid: the first name, with any C++ scopes; a common block keeps its slashes.
  Text base;                          ///< grid->rows[k].cells: an expression that holds no range.
  std::vector<Subscript> subscripts;  ///< Those that follow `base`, as written.
};

/// The word before an argument's colon. An unlabelled argument has Label::None, as do num:, length: and queues:.
enum class Label : std::uint8_t { None, Dim, Static, Devnum };

struct Argument {
  Label label = Label::None;
  Text value;  ///< An expression, `*`, or the name or string that default, device_type and bind take.
};

struct Clause {
  ClauseKind kind = ClauseKind::Seq;
  Text whole;                       ///< From its name to its closing parenthesis.
  std::vector<Argument> arguments;  ///< Names of default and device_type are in lower case.
  std::vector<Variable> variables;  ///< Self has these on update, and an optional argument on a compute construct.
  Operator reduction = Operator::Add;
  bool readonly = false;
  bool zero = false;
  bool force = false;
  std::vector<std::string> device_types;  ///< Of the device_type clause that it follows; empty if there is none.

  /// The first argument with the label, or null.
  const Text* argument(Label label = Label::None) const;
};

struct Directive {
  Kind kind = Kind::Parallel;
  Text name;
  bool is_end = false;          ///< Fortran's `end parallel` and its kin.
  std::optional<Text> routine;  ///< The name in routine(name).
  /// In source order. The arguments of a wait directive, even none, and the list of a cache directive come first,
  /// as a Wait or Cache clause.
  std::vector<Clause> clauses;

  /// The first clause of the kind, or null.
  const Clause* find(ClauseKind wanted) const;
  bool has(ClauseKind wanted) const { return find(wanted) != nullptr; }
};

bool is_compute(Kind kind);  ///< Parallel, serial or kernels, combined or not.
bool is_loop(Kind kind);     ///< Loop, combined or not.
/// It applies to the statement that follows it.
bool has_statement(Kind kind);
/// The host carries it out. The others only describe device code.
bool is_for_host(Kind kind);

/// The directive as one device sees it: device_type clauses are gone, with the clauses for other devices, and the
/// device's own clauses have replaced the general ones that they override. `device_type` is in lower case, such as
/// "nvidia". On init, shutdown and set, device_type is an ordinary clause and stays.
Directive for_device(const Directive& directive, std::string_view device_type);

}  // namespace acctune::directive
