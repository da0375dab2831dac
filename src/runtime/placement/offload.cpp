#include "runtime/placement/offload.h"

#include <algorithm>

#include "runtime/launch/compute.h"

namespace acctune::runtime {
namespace {

void include(LoopSection& section, const LoopSection& more) {
  const HostAddress begin = std::min(section.range.begin, more.range.begin);
  section.range = {begin, std::max(section.range.end(), more.range.end()) - begin};
  section.is_written = section.is_written || more.is_written;
}

/// Pointers into one array must share one copy of it.
std::vector<LoopSection> merged(std::span<const LoopSection> sections) {
  std::vector<LoopSection> sorted(sections.begin(), sections.end());
  std::ranges::sort(sorted, {}, [](const LoopSection& section) { return section.range.begin; });
  std::vector<LoopSection> apart;
  for (const LoopSection& section : sorted) {
    if (apart.empty() || !apart.back().range.overlaps(section.range)) apart.push_back(section);
    include(apart.back(), section);
  }
  return apart;
}

}  // namespace

std::optional<std::vector<LoopSection>> sections_of(const ir::host::Step& loop, const ir::host::Summary& unit,
                                                    const Addresses& addresses) {
  std::vector<LoopSection> sections;
  for (const bool is_certain : {true, false}) {
    for (const ir::host::Access& access : loop.accesses) {
      if (access.is_certain != is_certain || unit.terms[access.address].form == ir::host::Form::Address) continue;
      const std::optional<HostRange> range = addresses.range_of(access);
      const std::optional<HostAddress> base = addresses.base_of(access);
      if (!range || !base || range->bytes == 0) return std::nullopt;
      const LoopSection touched{*base, *range, access.use != ir::host::Use::Read};
      auto known = std::ranges::find(sections, *base, &LoopSection::base);
      if (!is_certain && (known == sections.end() || !known->range.contains(*range))) return std::nullopt;
      include(known != sections.end() ? *known : sections.emplace_back(touched), touched);
    }
  }
  return sections;
}

bool offload(Operation& operation, const Region& region, std::span<const LoopSection> sections, const Owners& owners,
             const acctune_argument* given) {
  const std::vector<LoopSection> apart = merged(sections);
  std::vector<Item> items;
  items.reserve(apart.size());
  for (const LoopSection& section : apart) {
    // The loop means the host's copy, and a kernel would get the device's.
    if (operation.context.table.find(section.range).entry != nullptr) return false;
    items.push_back(bytes_item(section.is_written ? ACCTUNE_COPY : ACCTUNE_COPYIN, pointer_to(section.range.begin),
                               section.range.bytes));
  }
  std::vector<acctune_argument> arguments(given, given + region.live_after.size());
  for (size_t index = 0; index < arguments.size(); ++index) {
    const codegen::OutlineParameter& parameter = region.outline.parameters[index];
    if (parameter.passing == ir::Passing::Value) continue;
    const auto own = std::ranges::find(sections, address_of(arguments[index].address), &LoopSection::base);
    if (parameter.passing != ir::Passing::Array || own == sections.end()) return false;
    const auto holder =
        std::ranges::find_if(apart, [&](const LoopSection& section) { return section.range.contains(own->range); });
    arguments[index].item = static_cast<int>(holder - apart.begin());
    items[arguments[index].item].name = parameter.name.c_str();
  }
  // The original needs no device memory here, so a lack of it must be no error.
  for (size_t index = 0; index < items.size(); ++index) {
    if (items[index].name == nullptr || operation.context.residence.find_room(operation.caller, apart[index].range,
                                                                              items[index].name, owners) == nullptr)
      return false;
  }
  compute(operation, region, items, arguments.data());
  return true;
}

}  // namespace acctune::runtime
