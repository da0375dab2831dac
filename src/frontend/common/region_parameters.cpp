#include "frontend/common/region_parameters.h"

#include <algorithm>

#include <fmt/format.h>

#include "frontend/common/diagnostics.h"
#include "support/text.h"

namespace acctune::frontend {

bool is_shared(const ScalarUse& use) {
  // A member's record may be present, with another value than the host's.
  if (use.is_in_clause || use.is_member) return true;
  // Under kernels a scalar is copied both ways, which is the same as a value unless something can tell.
  return use.is_in_kernels && (use.is_changed || use.may_be_present);
}

ir::Expr RegionParameters::pass(ir::Variable variable, ir::Passing passing, HostArgument argument, bool live_after) {
  const auto [entry, is_new] = passed_.try_emplace({passing, argument.address});
  if (!is_new) return entry->second;
  entry->second = code_.add(std::move(variable));
  parameters.push_back({entry->second->variable, passing, live_after});
  launch.arguments.push_back(std::move(argument));
  return entry->second;
}

int RegionParameters::add_item(HostItem item) {
  const auto is_same = [&](const HostItem& other) {
    return other.source == item.source && other.action == item.action && other.base == item.base;
  };
  auto found = std::ranges::find_if(launch.items, is_same);
  if (found == launch.items.end()) found = launch.items.insert(found, std::move(item));
  return static_cast<int>(found - launch.items.begin());
}

int RegionParameters::imply(HostItem item, bool is_constant) {
  if (is_constant && item.action == "COPY") item.action = "COPYIN";
  add_once(notes, {Severity::Note, directive_, fmt::format("implicit {}({})", lower_case(item.action), item.name)});
  return add_item(std::move(item));
}

int RegionParameters::item_of(const directive::Variable& variable) const {
  const auto found = std::ranges::find(launch.items, &variable, &HostItem::source);
  return found != launch.items.end() && !found->is_row ? static_cast<int>(found - launch.items.begin()) : -1;
}

Diagnostic RegionParameters::unseen_assignment(const std::string& name) const {
  return {Severity::Warning, directive_,
          fmt::format("'{}' is firstprivate here, so the host will not see what the region assigns to it", name),
          "if it should, name it in a reduction or a copy clause"};
}

}  // namespace acctune::frontend
