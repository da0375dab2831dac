// The symbolic values of integers and pointers, from which accesses are mapped.
#pragma once

#include <tuple>

#include "analysis/accesses.h"

namespace acctune::analysis {

struct Symbolic {
  Polynomial number;  ///< An integer's value, or a pointer's byte offset.
  ir::Expr launch_value;
  Root root;
  Polynomial row;
  /// Set if the value may have wrapped, which `number` ignores. It is equal only for values that truly are.
  std::optional<Polynomial> wrapped;
};

/// Makes the atoms of an AccessMap, one for each distinct value.
class Algebra {
 public:
  explicit Algebra(AccessMap& map) : map_(map) {}

  Polynomial add(Atom atom);
  /// Any value, which may change in `loop` and all loops around it.
  Polynomial arbitrary(int loop);
  Polynomial at_launch(const ir::Expr& value);
  /// A value that the operands alone decide. `operation` tells apart different functions of the same operands.
  Polynomial function_of(int operation, const std::vector<Polynomial>& operands);
  /// The result of an integer operation.
  Symbolic compute(const ir::Expr& expr, const std::vector<Symbolic>& operands);
  /// index * stride, using the promise that the index lies within its extent.
  Polynomial subscript(const Polynomial& index, const Polynomial& stride, const std::optional<Polynomial>& extent);

  bool is_exact(const Polynomial& value) const;
  /// An atom with the scope and the dependences of the operands.
  Atom derived_from(const std::vector<Polynomial>& operands) const;

 private:
  std::optional<Polynomial> as_polynomial(const ir::Expr& expr, const std::vector<Symbolic>& operands);
  Polynomial multiply(const Polynomial& left, const Polynomial& right);
  Polynomial as_factor(const Polynomial& value);
  static void bound(const ir::Expr& expr, const std::vector<Polynomial>& operands, Atom& atom);

  AccessMap& map_;
  std::map<std::pair<int, std::vector<Polynomial>>, AtomId> functions_;
  std::vector<AtomId> launch_atoms_;
};

}  // namespace acctune::analysis
