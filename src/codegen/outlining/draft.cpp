#include <algorithm>

#include "codegen/outlining/passes.h"

namespace acctune::codegen {

void Draft::add_parameter(ir::VariableId variable, OutlineParameter parameter) {
  parameter.name = region.code[variable].name;
  parameter.type = region.code[variable].type;
  region.parameters.push_back({.variable = variable, .passing = parameter.passing, .live_after = false});
  parameters.push_back(std::move(parameter));
}

bool Draft::is_shared(ir::VariableId variable) const {
  return std::ranges::any_of(region.parameters, [&](const ir::Parameter& parameter) {
    return parameter.variable == variable && parameter.passing == ir::Passing::SharedScalar;
  });
}

ir::VariableSet Draft::results() const {
  ir::VariableSet results;
  for (const ir::Parameter& parameter : region.parameters) {
    if (parameter.passing == ir::Passing::SharedScalar && parameter.live_after) results.insert(parameter.variable);
  }
  return results;
}

ir::VariableSet Draft::known() const {
  const ir::VariableSet assigned = ir::variable_use(region.code.body).assigned;
  ir::VariableSet known;
  for (size_t index = 0; index < parameters.size(); ++index) {
    const OutlineParameter& parameter = parameters[index];
    const ir::VariableId id = region.parameters[index].variable;
    const bool is_whole = ir::is_integer(parameter.type) || parameter.type == ir::Type::Bool;
    if (is_whole &&
        (parameter.origin == Origin::Counter || (parameter.origin == Origin::Host && !assigned.contains(id)))) {
      known.insert(id);
    }
  }
  return known;
}

}  // namespace acctune::codegen
