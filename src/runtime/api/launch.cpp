// Gathers the arguments of acctune_launch into arrays.
#include <array>
#include <cstdarg>
#include <memory_resource>
#include <vector>

#include "acctune/abi.h"

namespace {

using Address = const volatile void*;

/// Enough for some 30 arrays, so that most launches allocate nothing.
constexpr size_t kBytesOnStack = 4096;

}  // namespace

// NOLINTNEXTLINE(modernize-avoid-variadic-functions): C calls it.
int acctune_launch(acctune_runner* run, acctune_site* site, int region, const acctune_order* order, int item_count,
                   int argument_count, ...) {
  std::array<std::byte, kBytesOnStack> buffer;
  std::pmr::monotonic_buffer_resource memory(buffer.data(), buffer.size());
  std::pmr::polymorphic_allocator<> allocator(&memory);
  std::pmr::vector<acctune_item> items(item_count, allocator);
  std::pmr::vector<acctune_argument> arguments(argument_count, allocator);

  // A list in braces is evaluated in order.
  std::va_list fields;
  va_start(fields, argument_count);
  for (acctune_item& item : items) {
    item = {va_arg(fields, int),     va_arg(fields, int),  va_arg(fields, const char*), va_arg(fields, Address),
            va_arg(fields, Address), va_arg(fields, long), va_arg(fields, int),         nullptr};
    if (item.rank == 0) continue;
    const int count = (item.flags & ACCTUNE_HAS_BOUNDS) != 0 ? 2 * item.rank : item.rank;
    auto* dimensions = allocator.allocate_object<acctune_dimension>(count);
    for (int index = 0; index < count; ++index)
      dimensions[index] = {va_arg(fields, long), va_arg(fields, long), va_arg(fields, long), va_arg(fields, int)};
    item.dimensions = dimensions;
  }
  for (acctune_argument& argument : arguments)
    argument = {va_arg(fields, Address), va_arg(fields, int), va_arg(fields, Address), va_arg(fields, int)};
  va_end(fields);
  return run(site, region, items.data(), item_count, arguments.data(), order);
}
