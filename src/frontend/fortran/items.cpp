#include "frontend/fortran/items.h"

#include <fmt/format.h>

#include "directive/print.h"
#include "frontend/fortran/layout.h"

namespace acctune::frontend::fortran {
namespace {

using directive::ClauseKind;

/// Lets the runtime attach the data to the descriptor that leads to it, if that is present.
void add_descriptor(const Program& program, const Designator& designator, HostValues& values, HostItem& item) {
  const Symbol& symbol = *designator.back().symbol;
  if (!symbol.is_indirect()) return;
  if (designator.size() > 1) {
    const std::int64_t offset = offset_of(*designator[designator.size() - 2].symbol->type.record, symbol);
    item.pointer = fmt::format("(const void*)({0} ? {0} + {1} : 0)", values.holder(designator), offset);
  } else if (program.is_declared(symbol) && symbol.common_block == nullptr) {
    item.pointer = static_address(program.linker_name(symbol), 0);
  } else {
    return;
  }
  if (symbol.rank() > 0) item.flags.push_back(fmt::format("DESCRIPTOR({})", descriptor::bytes(symbol.rank())));
}

/// `section` has the zero-based start and the length for each dimension. The runtime wants the last one first, and no
/// negative stride.
void add_data(const HostData& data, const std::vector<HostDimension>& section, HostItem& item) {
  item.base = data.base;
  item.element_bytes = data.element_bytes;
  for (size_t dimension = section.size(); dimension-- > 0;) {
    const std::string& stride = data.stride[dimension];
    const auto& [lower, length, unused, is_indirect] = section[dimension];
    if (data.is_contiguous.empty()) {
      item.dimensions.push_back({lower, length, stride});
    } else {
      item.dimensions.push_back({fmt::format("({} < 0 ? 1 - {} - {} : {})", stride, lower, length, lower), length,
                                 fmt::format("__builtin_labs({})", stride)});
    }
    item.bounds.push_back(
        {data.lower[dimension], data.extent[dimension].empty() ? "0" : data.extent[dimension], stride});
  }
  if (!section.empty()) item.flags.emplace_back("HAS_BOUNDS");
}

HostDimension part_of(const Program& program, const Item& item, const HostData& data, size_t dimension,
                      HostValues& values) {
  const directive::Subscript subscript =
      item.is_whole() ? directive::Subscript{.is_range = true} : item.variable->subscripts[dimension];
  const auto position = [&](const directive::Text& bound) {
    if (item.construct->stmt == nullptr)
      return fmt::format("({} - ({}))", values.integer(bound.text), data.lower[dimension]);
    const Expr& typed = item.construct->operand(bound);
    if (typed.type.category != Category::Integer && typed.type.category != Category::Real)
      throw UserError(program.position(item.construct->line, bound.offset),
                      fmt::format("the bound '{}' is not an integer", bound.text));
    const std::optional<std::int64_t> known = constant_of(typed);
    return fmt::format("({} - ({}))",
                       known ? std::to_string(*known) : values.integer(bound.text, guards_of(item.designator)),
                       data.lower[dimension]);
  };
  HostDimension part{subscript.lower ? position(*subscript.lower) : "0", "1"};
  const auto up_to = [&](const std::string& end) {
    return fmt::format("({0} > {1} ? {0} - {1} : 0)", end, part.lower);
  };
  if (subscript.upper) {
    part.length = up_to(position(*subscript.upper) + " + 1");
  } else if (subscript.is_range && !data.extent[dimension].empty()) {
    part.length = subscript.lower ? up_to(data.extent[dimension]) : data.extent[dimension];
  } else if (subscript.is_range && item.kind() != ClauseKind::Present && item.kind() != ClauseKind::NoCreate &&
             item.kind() != ClauseKind::Delete) {
    // Those three only look the data up, so any part of it will do.
    throw UserError(program.position(item.construct->line, item.variable->whole.offset),
                    fmt::format("the size of the assumed-size array '{}' is not known", item.symbol().name),
                    "name a section, as in a(1:n)");
  }
  return part;
}

}  // namespace

std::string static_name(const std::string& linker_name) { return "acctune_at_" + linker_name; }

std::string static_address(const std::string& linker_name, std::int64_t offset) {
  return fmt::format("({} + {})", static_name(linker_name), offset);
}

HostItem host_item(const Program& program, const Item& item, std::string action, HostValues& values) {
  HostItem made = named_item(item.construct->directive, *item.clause, *item.variable, std::move(action));
  const HostData data = values.data(item.designator);
  add_descriptor(program, item.designator, values, made);
  if (item.kind() == ClauseKind::Attach || item.kind() == ClauseKind::Detach) {
    if (!item.symbol().is_indirect()) {
      throw UserError(program.position(item.construct->line, item.variable->whole.offset),
                      fmt::format("'{}' takes pointers and allocatables, and '{}' is neither",
                                  directive::to_string(item.kind()), made.name));
    }
    add_data(data, {}, made);
    made.element_bytes = "0";
    return made;
  }
  std::vector<HostDimension> section;
  while (section.size() < data.lower.size()) section.push_back(part_of(program, item, data, section.size(), values));
  add_data(data, section, made);
  if (item.symbol().is_open_ended) made.bounds.front().length = "0";
  // The actual argument may be a constant, in memory that cannot be written.
  const Symbol& root = *item.designator[0].symbol;
  if (made.action == "COPY" && root.intent == Intent::In && !root.is_pointer && item.designator.size() == 1)
    made.flags.emplace_back("READ_ONLY");
  return made;
}

HostItem whole_item(const Program& program, const Designator& designator, std::string action, HostValues& values) {
  HostItem made = implicit_item(std::move(action), designator.back().text, {}, {});
  const HostData data = values.data(designator);
  std::vector<HostDimension> section;
  section.reserve(data.extent.size());
  for (const std::string& extent : data.extent) section.push_back({"0", extent});
  add_data(data, section, made);
  add_descriptor(program, designator, values, made);
  return made;
}

std::vector<HostItem> host_items(const Program& program, const Construct& construct, HostValues& values) {
  std::vector<HostItem> items;
  for (const Item& item : construct.items) {
    if (std::string action = action_of(item.kind()); !action.empty())
      items.push_back(host_item(program, item, std::move(action), values));
  }
  return items;
}

}  // namespace acctune::frontend::fortran
