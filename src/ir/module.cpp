#include "ir/module.h"

#include "ir/build.h"

namespace acctune::ir {

VariableId Procedure::add(Variable variable) {
  variables.push_back(std::move(variable));
  return static_cast<VariableId>(variables.size() - 1);
}

Expr Procedure::read(VariableId id) const { return variable(id, (*this)[id].type); }

}  // namespace acctune::ir
