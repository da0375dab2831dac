// What a piece of code does with variables, and whether anything reads them afterwards.
#pragma once

#include "frontend/fortran/program.h"

namespace acctune::frontend::fortran {

/// Internal procedures and statement functions count as parts of the code that calls them.
struct Uses {
  std::set<const Symbol*> named;  ///< A counter is not named by its own loop, or inside it.
  std::set<Path> changed;         ///< Each as far as it has no subscripts.
  std::set<Path> addressed;       ///< Those that a callee may write, that a pointer is aimed at, or that are atomic.
  std::set<Path> whole;           ///< Those that are used other than to reach a component.
  std::set<Path> repointed;
  std::set<Path> asked_for;  ///< It may matter whether these are present, allocated or associated.
  bool calls = false;
  std::set<const Symbol*> changed_by_callees;
  bool calls_unseen = false;  ///< An impure procedure of another file.

  bool may_change(const Path& path) const;
  bool callees_may_change(const Symbol& global) const { return calls_unseen || changed_by_callees.contains(&global); }
};

class UseFinder {
 public:
  explicit UseFinder(const Program& program) : program_(program) {}

  Uses of(const Block& block);
  const Uses& of(const Unit& unit);
  /// The procedure's own symbol if the file defines it, since that has the interface that an external name may lack.
  const Symbol& interface_of(const Symbol& procedure) const;
  bool may_write(const Symbol& procedure, size_t argument);

 private:
  class Visitor;

  const Program& program_;
  std::map<const Unit*, Uses> units_;
  std::set<const Unit*> unfinished_;
};

/// The parts of an atomic construct: section 2.12 of the specification.
struct AtomicForm {
  const Expr* target = nullptr;
  const Stmt* update = nullptr;   ///< Null for a read.
  const Stmt* capture = nullptr;  ///< `v = x`; may be null.
  bool captures_new = false;
};
AtomicForm atomic_form(const Program& program, const Construct& construct);

/// Whether code that the procedure does not show could read the variable, or have put it on a device.
bool escapes(const Program& program, const Unit& unit, const Symbol& variable);
/// Whether the block may read the value that the scalar has before it.
bool is_read_on_entry(const Program& program, const Block& block, const Symbol& variable);
/// Whether the rest of its procedure may read the value that the construct leaves in the variable.
bool is_read_after(const Program& program, const Construct& construct, const Symbol& variable, bool on_host = false);

}  // namespace acctune::frontend::fortran
