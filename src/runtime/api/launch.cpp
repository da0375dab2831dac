// Gathers the fields of a launch into arrays.
#include <array>
#include <bit>
#include <charconv>
#include <cstdarg>
#include <cstring>
#include <memory_resource>
#include <span>
#include <utility>
#include <vector>

#include "acctune/abi.h"

namespace {

/// Enough for some 30 arrays, so that most launches allocate nothing.
constexpr size_t kBytesOnStack = 6144;

struct StackMemory {
  std::array<std::byte, kBytesOnStack> buffer;
  std::pmr::monotonic_buffer_resource resource{buffer.data(), buffer.size()};
  std::pmr::polymorphic_allocator<> allocator{&resource};
};

struct FieldsByLayout {
  const char* words;
  std::pmr::vector<long> values;

  long digits() {
    // Most words are one digit, and this is paid at every launch.
    if (words[1] == ' ') return *std::exchange(words, words + 2) - '0';
    const char* space = std::strchr(words, ' ');
    long number = 0;
    std::from_chars(std::exchange(words, space + 1), space, number);
    return number;
  }

  long next() {
    switch (*words++) {
      case '#': return values[digits()];
      case '&': return std::bit_cast<long>(&values[digits()]);
      case '\'': return std::bit_cast<long>(std::exchange(words, words + std::strlen(words) + sizeof " "));
      default: --words; return digits();
    }
  }

  template <class Field>
  void read(Field& field) {
    if constexpr (std::is_pointer_v<Field>) {
      field = std::bit_cast<Field>(next());
    } else {
      field = static_cast<Field>(next());
    }
  }
};

struct FieldsAsArguments {
  std::va_list list;

  template <class Field>
  void read(Field& field) {
    field = va_arg(list, Field);
  }
};

void read(auto& fields, auto&... field) { (fields.read(field), ...); }

struct Launch {
  std::pmr::vector<acctune_item> items;
  std::pmr::vector<acctune_argument> arguments;
};

Launch gather(auto& fields, int item_count, int argument_count, std::pmr::polymorphic_allocator<> allocator) {
  Launch launch{std::pmr::vector<acctune_item>(item_count, allocator),
                std::pmr::vector<acctune_argument>(argument_count, allocator)};
  for (acctune_item& item : launch.items) {
    read(fields, item.action, item.flags, item.name, item.base, item.pointer, item.element_bytes, item.rank);
    if (item.rank == 0) continue;
    const size_t count = (item.flags & ACCTUNE_HAS_BOUNDS) != 0 ? 2 * item.rank : item.rank;
    const std::span dimensions(allocator.allocate_object<acctune_dimension>(count), count);
    for (auto& [lower, length, stride, indirect] : dimensions) read(fields, lower, length, stride, indirect);
    item.dimensions = dimensions.data();
  }
  for (auto& [address, item, inside, must_be_present] : launch.arguments)
    read(fields, address, item, inside, must_be_present);
  return launch;
}

}  // namespace

// NOLINTNEXTLINE(modernize-avoid-variadic-functions): C calls it.
int acctune_launch_by_layout(acctune_runner* run, acctune_site* site, const char* layout, ...) {
  StackMemory memory;
  FieldsByLayout fields{layout, std::pmr::vector<long>(memory.allocator)};
  fields.values.resize(fields.next());
  std::va_list list;
  va_start(list, layout);
  for (long& value : fields.values) value = va_arg(list, long);
  va_end(list);

  int region = 0;
  const acctune_order* order = nullptr;
  int item_count = 0;
  int argument_count = 0;
  read(fields, region, order, item_count, argument_count);
  const Launch launch = gather(fields, item_count, argument_count, memory.allocator);
  return run(site, region, launch.items.data(), item_count, launch.arguments.data(), order);
}

// NOLINTNEXTLINE(modernize-avoid-variadic-functions): C calls it.
int acctune_launch(acctune_runner* run, acctune_site* site, int region, const acctune_order* order, int item_count,
                   int argument_count, ...) {
  StackMemory memory;
  FieldsAsArguments fields;
  va_start(fields.list, argument_count);
  const Launch launch = gather(fields, item_count, argument_count, memory.allocator);
  va_end(fields.list);
  return run(site, region, launch.items.data(), item_count, launch.arguments.data(), order);
}
