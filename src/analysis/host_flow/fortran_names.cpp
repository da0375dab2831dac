#include "analysis/host_flow/fortran_names.h"

#include <algorithm>

namespace acctune::analysis {
namespace {

using host::kNone;

/// The variable that an address starts from.
int variable_in(const host::Summary& unit, host::TermId id) {
  while (id != kNone && (unit.terms[id].form == host::Form::Load || unit.terms[id].form == host::Form::Member))
    id = unit.terms[id].first;
  return id != kNone && unit.terms[id].form == host::Form::Address ? static_cast<int>(unit.terms[id].number) : kNone;
}

/// A Fortran function's locals list the variables of modules and hosts that it can see, too.
std::optional<std::string> visible_name(const HostAnalysis& analysis, InstanceId root, ObjectId object) {
  for (const int local : analysis.program[root].function->locals) {
    const host::Variable& variable = analysis.program.unit_of(root).variables[local];
    if (!variable.name.empty() && !variable.is_pointer && analysis.pointers.variable(root, local) == object)
      return variable.name;
  }
  return std::nullopt;
}

}  // namespace

bool is_fortran(const HostAnalysis& analysis, InstanceId instance) {
  return analysis.program.unit_of(instance).files.front().notation != ir::Notation::C;
}

std::optional<std::string> fortran_name(const HostAnalysis& analysis, InstanceId root, Place place,
                                        const host::Item& item) {
  if (item.base_text.empty()) return std::nullopt;
  const std::string components = item.base_text.substr(std::min(item.base_text.find('%'), item.base_text.size()));
  host::TermId address = item.base;
  for (InstanceId id = place.instance; is_fortran(analysis, id);) {
    const Instance& instance = analysis.program[id];
    const int variable = variable_in(analysis.program.unit_of(id), address);
    if (variable == kNone) break;
    const std::vector<int>& parameters = instance.function->parameters;
    const auto index = static_cast<size_t>(std::ranges::find(parameters, variable) - parameters.begin());
    if (id == root || index == parameters.size()) {
      const std::optional<std::string> name = visible_name(analysis, root, analysis.pointers.variable(id, variable));
      return name ? std::optional(*name + components) : std::nullopt;
    }
    if (instance.call == nullptr || instance.is_shared || index >= instance.call->texts.size() ||
        instance.call->texts[index].empty())
      break;
    address = instance.call->arguments[index];
    id = instance.caller;
  }
  return std::nullopt;
}

}  // namespace acctune::analysis
