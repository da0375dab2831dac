// The routines of openacc_lib.h that take a Fortran variable or give a logical. The others are those of openacc.h.
#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>

#include "openacc.h"
#include "runtime/ending.h"
#include "support/error.h"

namespace acctune::runtime {
namespace {

/// What gfortran passes for an assumed-rank argument. It has been the same since release 8.
struct Descriptor {
  struct Dimension {
    std::ptrdiff_t stride;  ///< In elements.
    std::ptrdiff_t lower;
    std::ptrdiff_t upper;

    std::ptrdiff_t extent() const { return upper - lower + 1; }
  };

  void* address;
  std::ptrdiff_t offset;
  size_t element_bytes;
  int version;
  std::uint8_t rank;
  std::uint8_t type;
  std::int16_t attribute;
  std::ptrdiff_t span;

  std::span<const Dimension> dimensions() const { return {reinterpret_cast<const Dimension*>(this + 1), rank}; }
};

size_t count_of_bytes(const char* routine, const Descriptor& bytes) {
  return guarded({routine}, [&] {
    constexpr int kInteger = 1;
    if (bytes.type != kInteger || bytes.rank != 0) throw UserError("the count of bytes must be one integer");
    const size_t size = std::min(bytes.element_bytes, sizeof(std::int64_t));
    std::int64_t count = 0;
    std::memcpy(&count, bytes.address, size);
    if ((count >> (8 * size - 1)) != 0) throw UserError("the count of bytes is negative, or has overflowed its kind");
    return static_cast<size_t>(count);
  });
}

/// The size of a variable that is given whole, unless `bytes` says how much of it is meant.
size_t size_of(const char* routine, const Descriptor& data, const Descriptor* bytes) {
  if (bytes != nullptr) return count_of_bytes(routine, *bytes);
  if (data.address == nullptr) return 0;
  return guarded({routine}, [&]() -> size_t {
    if (data.rank > 0 && data.dimensions().back().extent() == -1) {
      throw UserError("an assumed-size array has no size", "Give a section, or a count of bytes.");
    }
    if (std::ranges::any_of(data.dimensions(), [](const auto& dimension) { return dimension.extent() <= 0; })) return 0;
    std::ptrdiff_t elements = 1;
    for (const Descriptor::Dimension& dimension : data.dimensions()) {
      if (dimension.extent() > 1 && dimension.stride != elements) {
        throw UserError("the array section is not contiguous", "The data directives take such a section.");
      }
      elements *= dimension.extent();
    }
    return elements * data.element_bytes;
  });
}

int from_one(int index) { return index < 0 ? index : index + 1; }

}  // namespace

// gfortran puts an underscore behind each name, unless it is given -fno-underscoring.
#define ACCTUNE_ROUTINE(result, name, parameters)           \
  result name parameters __attribute__((alias(#name "_"))); \
  result name##_ parameters

#define ACCTUNE_DATA_ROUTINES(name)                                                                       \
  ACCTUNE_ROUTINE(void, acctune_f_##name, (const Descriptor* data, const Descriptor* bytes)) {            \
    acc_##name(data->address, size_of("acc_" #name, *data, bytes));                                       \
  }                                                                                                       \
  ACCTUNE_ROUTINE(void, acctune_p_##name, (const Descriptor* data, const Descriptor* bytes, int async)) { \
    acc_##name##_async(data->address, size_of("acc_" #name "_async", *data, bytes), async);               \
  }                                                                                                       \
  ACCTUNE_ROUTINE(void, acctune_w_##name, (const Descriptor* data, int async)) {                          \
    acctune_p_##name##_(data, nullptr, async);                                                            \
  }

/// Wide enough for a default logical of any size.
using Logical = std::int64_t;

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

ACCTUNE_DATA_ROUTINES(copyin)
ACCTUNE_DATA_ROUTINES(create)
ACCTUNE_DATA_ROUTINES(copyout)
ACCTUNE_DATA_ROUTINES(copyout_finalize)
ACCTUNE_DATA_ROUTINES(delete)
ACCTUNE_DATA_ROUTINES(delete_finalize)
ACCTUNE_DATA_ROUTINES(update_device)
ACCTUNE_DATA_ROUTINES(update_self)

ACCTUNE_ROUTINE(Logical, acctune_f_is_present, (const Descriptor* data, const Descriptor* bytes)) {
  return acc_is_present(data->address, size_of("acc_is_present", *data, bytes));
}
ACCTUNE_ROUTINE(void, acctune_f_map_data, (const Descriptor* data, void* device, const Descriptor* bytes)) {
  acc_map_data(data->address, device, count_of_bytes("acc_map_data", *bytes));
}
ACCTUNE_ROUTINE(void, acctune_f_unmap_data, (const Descriptor* data)) { acc_unmap_data(data->address); }
ACCTUNE_ROUTINE(void*, acctune_f_deviceptr, (const Descriptor* data)) { return acc_deviceptr(data->address); }

ACCTUNE_ROUTINE(void, acctune_f_attach, (const Descriptor*, const int*)) {
  guarded({"acc_attach or acc_detach"}, [] {
    throw UserError("this call does not say where its pointer lies",
                    "Call the routine by its own name, with no label or keywords, in a file that acctune fc compiles.");
  });
}

ACCTUNE_ROUTINE(void*, acctune_f_malloc, (const Descriptor* bytes)) {
  return acc_malloc(count_of_bytes("acc_malloc", *bytes));
}

ACCTUNE_ROUTINE(void, acctune_f_memcpy_to_device_async,
                (void* to, const Descriptor* from, const Descriptor* bytes, int async)) {
  acc_memcpy_to_device_async(to, from->address, count_of_bytes("acc_memcpy_to_device_async", *bytes), async);
}
ACCTUNE_ROUTINE(void, acctune_f_memcpy_to_device, (void* to, const Descriptor* from, const Descriptor* bytes)) {
  acc_memcpy_to_device(to, from->address, count_of_bytes("acc_memcpy_to_device", *bytes));
}
ACCTUNE_ROUTINE(void, acctune_f_memcpy_from_device_async,
                (const Descriptor* to, const void* from, const Descriptor* bytes, int async)) {
  acc_memcpy_from_device_async(to->address, from, count_of_bytes("acc_memcpy_from_device_async", *bytes), async);
}
ACCTUNE_ROUTINE(void, acctune_f_memcpy_from_device, (const Descriptor* to, const void* from, const Descriptor* bytes)) {
  acc_memcpy_from_device(to->address, from, count_of_bytes("acc_memcpy_from_device", *bytes));
}
ACCTUNE_ROUTINE(void, acctune_f_memcpy_device_async, (void* to, const void* from, const Descriptor* bytes, int async)) {
  acc_memcpy_device_async(to, from, count_of_bytes("acc_memcpy_device_async", *bytes), async);
}
ACCTUNE_ROUTINE(void, acctune_f_memcpy_device, (void* to, const void* from, const Descriptor* bytes)) {
  acc_memcpy_device(to, from, count_of_bytes("acc_memcpy_device", *bytes));
}
ACCTUNE_ROUTINE(void, acctune_f_memcpy_d2d_async,
                (const Descriptor* to, const Descriptor* from, const Descriptor* bytes, int to_number, int from_number,
                 int async)) {
  acc_memcpy_d2d_async(to->address, from->address, count_of_bytes("acc_memcpy_d2d_async", *bytes), to_number,
                       from_number, async);
}
ACCTUNE_ROUTINE(void, acctune_f_memcpy_d2d,
                (const Descriptor* to, const Descriptor* from, const Descriptor* bytes, int to_number,
                 int from_number)) {
  acc_memcpy_d2d(to->address, from->address, count_of_bytes("acc_memcpy_d2d", *bytes), to_number, from_number);
}

ACCTUNE_ROUTINE(int, acctune_f_wait_any, (int count, int* queues)) { return from_one(acc_wait_any(count, queues)); }
ACCTUNE_ROUTINE(int, acctune_f_wait_any_device, (int count, int* queues, int number)) {
  return from_one(acc_wait_any_device(count, queues, number));
}

ACCTUNE_ROUTINE(void, acctune_f_get_property_string,
                (int number, acc_device_t type, acc_device_property_t property, char* string, size_t length)) {
  const char* found = acc_get_property_string(number, type, property);
  std::string text = found != nullptr ? found : "";
  text.resize(length, ' ');
  std::ranges::copy(text, string);
}

Logical acc_on_device_(acc_device_t type) { return acc_on_device(type); }
Logical acc_async_test_(int queue) { return acc_async_test(queue); }
Logical acc_async_test_device_(int queue, int number) { return acc_async_test_device(queue, number); }
Logical acc_async_test_all_() { return acc_async_test_all(); }
Logical acc_async_test_all_device_(int number) { return acc_async_test_all_device(number); }

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace acctune::runtime
