#include "runtime/data/section.h"

#include <utility>

#include <fmt/core.h>

#include "runtime/device/device.h"

namespace acctune::runtime {
namespace {

int direct_rank(const Item& item) {
  int rank = std::min(item.rank, 1);
  while (rank < item.rank && item.dimensions[rank].indirect == 0) ++rank;
  return rank;
}

void visit_repeats(std::span<const Repeat> repeats, HostAddress first, const std::function<void(HostAddress)>& visit) {
  if (repeats.empty()) {
    visit(first);
    return;
  }
  for (size_t index = 0; index < repeats.back().count; ++index) {
    visit_repeats(repeats.first(repeats.size() - 1), first + index * repeats.back().stride, visit);
  }
}

}  // namespace

Layout layout_of(const Item& item) {
  if (item.base == nullptr) return {};
  const int rank = direct_rank(item);
  const size_t element = rank < item.rank ? kPointerBytes : item.element_bytes;
  Layout layout{{address_of(item.base), element}, element};
  bool is_empty = false;
  for (int level = rank - 1; level >= 0; --level) {
    const auto& [lower, length, stride, indirect] = item.dimensions[level];
    long extra = 0;
    if (length < 0 || __builtin_mul_overflow(length - 1, stride, &extra)) {
      throw UserError(fmt::format("the section {} has the length {}", describe(item), length),
                      "A section is written [first:length].");
    }
    is_empty = is_empty || length == 0;
    layout.range.begin += lower * stride;
    layout.range.bytes += extra;
    if (layout.repeats.empty() && std::cmp_equal(stride, layout.width)) {
      layout.width *= length;
    } else if (length > 1) {
      layout.repeats.push_back({static_cast<size_t>(length), static_cast<size_t>(stride)});
    }
  }
  return is_empty ? Layout{{layout.range.begin, 0}} : layout;
}

void for_each_repeat(const Layout& layout, size_t level, const std::function<void(HostAddress)>& visit) {
  visit_repeats(std::span(layout.repeats).subspan(level), layout.range.begin, visit);
}

bool has_rows(const Item& item) { return direct_rank(item) < item.rank; }

Item row_item(const Item& item, HostAddress cell) {
  const int skipped = direct_rank(item);
  Item row = item;
  row.base = pointer_to(pointer_at(cell));
  row.pointer = pointer_to(cell);
  row.rank -= skipped;
  row.dimensions += skipped;
  return row;
}

void for_each_row(const Item& item, const std::function<void(const Item&)>& visit) {
  const Layout table = layout_of(item);
  for_each_repeat(table, 0, [&](HostAddress run) {
    for (HostAddress cell = run; cell < run + table.width; cell += kPointerBytes) {
      if (pointer_at(cell) != 0) visit(row_item(item, cell));
    }
  });
}

Item bytes_item(int action, const volatile void* address, size_t bytes, int flags) {
  return {.action = action, .flags = flags, .base = address, .element_bytes = static_cast<long>(bytes)};
}

std::string describe(const Item& item) {
  return item.name != nullptr ? fmt::format("'{}'", item.name)
                              : fmt::format("the data at {:#x}", address_of(item.base));
}

}  // namespace acctune::runtime
