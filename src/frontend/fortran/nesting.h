// Turns the markers in a procedure's statements into directives that hold the statements they apply to.
#pragma once

#include "frontend/fortran/program.h"

namespace acctune::frontend::fortran {

class Program::Nesting {
 public:
  Nesting(Program& program, const Unit& unit) : program_(program), unit_(unit) {}

  void nest(Block& block, const Construct* parent);

 private:
  /// The statements of a block that are still to be taken.
  using Rest = std::span<Stmt>;

  const directive::Directive* directive_at(const Rest& rest) const;
  void take(Rest& rest, const Construct* parent, Block& into);
  void take_atomic_assignments(Rest& rest, Construct& construct, Block& body);
  void take_body(Rest& rest, Construct& construct, Block& body);
  bool take_end(Rest& rest, Construct& construct) const;

  Program& program_;
  const Unit& unit_;
};

}  // namespace acctune::frontend::fortran
