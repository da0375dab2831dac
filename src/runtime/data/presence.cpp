#include "runtime/data/presence.h"

#include <algorithm>

#include "runtime/diagnostics/trace.h"

namespace acctune::runtime {
namespace {

constexpr size_t kListedEntries = 4;

/// The entries with the lowest rank, a line each.
std::string list_entries(const PresentTable& table, std::string_view heading, const auto& rank) {
  if (table.entries().empty()) return "Nothing is present on the device.";
  std::vector<const Entry*> entries;
  entries.reserve(table.entries().size());
  for (const auto& [address, entry] : table.entries()) entries.push_back(&entry);
  const size_t listed = std::min(entries.size(), kListedEntries);
  std::ranges::partial_sort(entries, entries.begin() + listed, {}, rank);
  std::string text = fmt::format("{} of the {} present:", heading, entries.size());
  for (const Entry* entry : std::span(entries).first(listed)) text += "\n    " + describe(*entry);
  return text;
}

}  // namespace

void fail_not_present(Operation& operation, const Item& item, const HostRange& range, std::string advice) {
  PresentTable& table = operation.context.table;
  const Entry* part = table.find(range).entry;
  if (advice.empty()) {
    advice = part != nullptr ? "A section must lie wholly inside one that is present, or wholly outside all of them."
                             : "Map it first, with a data construct or with enter data.";
  }
  const std::string nearest = list_entries(table, "The nearest", [&](const Entry* entry) -> size_t {
    if (entry == part) return 0;
    return entry->host.begin > range.begin ? entry->host.begin - range.begin : range.begin - entry->host.begin + 1;
  });
  const std::string place =
      range.bytes == 0 ? fmt::format("It is at host {:#x}.", range.begin)
                       : fmt::format("It takes {} bytes: host {:#x}..{:#x}.", range.bytes, range.begin, range.end());
  throw UserError(
      operation.caller.position(),
      fmt::format("{} is {} present on the device", describe(item), part != nullptr ? "only partly" : "not"),
      fmt::format("{}\n  {}\n  {}", place, nearest, advice));
}

void check_sections(const Operation& operation, std::span<const Item> items) {
  for (const Item& item : items) {
    if ((item.flags & ACCTUNE_HAS_BOUNDS) == 0 || layout_of(item).range.bytes == 0) continue;
    for (int level = 0; level < item.rank; ++level) {
      const acctune_dimension& part = item.dimensions[level];
      const acctune_dimension& whole = item.dimensions[item.rank + level];
      // The section of an array that runs backwards is given from its other end.
      const long first = whole.stride < 0 ? 1 - part.lower - part.length : part.lower;
      const bool is_assumed_size = level == 0 && whole.length == 0;
      if (first >= 0 && (is_assumed_size || first + part.length <= whole.length)) continue;
      throw UserError(operation.caller.position(), fmt::format("the section {} lies outside its array", describe(item)),
                      fmt::format("In dimension {} it is {}:{}, and the array's bounds are {}:{}.", item.rank - level,
                                  whole.lower + first, whole.lower + first + part.length - 1, whole.lower,
                                  is_assumed_size ? "*" : std::to_string(whole.lower + whole.length - 1)));
    }
  }
}

void fail_out_of_memory(Operation& operation, const Item& item, const OutOfMemory& error) {
  throw UserError(operation.caller.position(),
                  fmt::format("cannot allocate {}: {}", describe(item), error.diagnostic().message),
                  list_entries(operation.context.table, "The largest",
                               [](const Entry* entry) { return entry->device.begin - entry->device.end; }));
}

void warn_if_undefined(const Operation& operation, const Item& item, const Entry& entry) {
  if (entry.is_defined) return;
  warn_once(operation.caller.position(),
            fmt::format("{} is copied to the host, but nothing has written it on the device", describe(item)),
            fmt::format("It was made at {} without a copy, so the host's values are replaced by undefined ones.",
                        to_string(entry.mapped_by)));
}

void warn_if_held_by_overlap(const Operation& operation, const Item& item, const Entry& entry) {
  if (!entry.joins_items || entry.structured > 0 || entry.dynamic == 0) return;
  warn_once(
      operation.caller.position(),
      fmt::format("{} is not copied to the host, since 'enter data' holds the copy that it shares", describe(item)),
      fmt::format("The sections at {} overlap. Name them as one, or copy it with 'update'.",
                  to_string(entry.mapped_by)));
}

}  // namespace acctune::runtime
