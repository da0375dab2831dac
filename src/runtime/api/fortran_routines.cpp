// The routines of openacc_lib.h that take a Fortran variable. The others are those of openacc.h.
#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>

#include "openacc.h"
#include "runtime/ending.h"
#include "support/error.h"

namespace acctune::runtime {

/// CFI_cdesc_t of Fortran 2018, as every gfortran lays it out.
struct Descriptor {
  struct Dimension {
    std::ptrdiff_t lower;
    std::ptrdiff_t extent;  ///< -1 in the last dimension of an assumed-size array.
    std::ptrdiff_t stride;  ///< In bytes.
  };

  void* address;
  size_t element_bytes;
  int version;
  std::int8_t rank;
  std::int8_t attribute;
  std::uint8_t type;
  std::uint8_t kind;

  std::span<const Dimension> dimensions() const {
    return {reinterpret_cast<const Dimension*>(this + 1), static_cast<size_t>(rank)};
  }
};

namespace {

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
  const auto is_empty = [](const Descriptor::Dimension& dimension) { return dimension.extent == 0; };
  if (data.address == nullptr || std::ranges::any_of(data.dimensions(), is_empty)) return 0;
  return guarded({routine}, [&] {
    auto size = static_cast<std::ptrdiff_t>(data.element_bytes);
    for (const auto& [lower, extent, stride] : data.dimensions()) {
      if (extent < 0) throw UserError("an assumed-size array has no size", "Give a section, or a count of bytes.");
      if (extent > 1 && stride != size) {
        throw UserError("the array section is not contiguous", "The data directives take such a section.");
      }
      size *= extent;
    }
    return static_cast<size_t>(size);
  });
}

int from_one(int index) { return index < 0 ? index : index + 1; }

}  // namespace

#define ACCTUNE_DATA_ROUTINES(name)                                                         \
  void acctune_f_##name(const Descriptor* data, const Descriptor* bytes) {                  \
    acc_##name(data->address, size_of("acc_" #name, *data, bytes));                         \
  }                                                                                         \
  void acctune_p_##name(const Descriptor* data, const Descriptor* bytes, int async) {       \
    acc_##name##_async(data->address, size_of("acc_" #name "_async", *data, bytes), async); \
  }                                                                                         \
  void acctune_w_##name(const Descriptor* data, int async) { acctune_p_##name(data, nullptr, async); }

extern "C" {

ACCTUNE_DATA_ROUTINES(copyin)
ACCTUNE_DATA_ROUTINES(create)
ACCTUNE_DATA_ROUTINES(copyout)
ACCTUNE_DATA_ROUTINES(copyout_finalize)
ACCTUNE_DATA_ROUTINES(delete)
ACCTUNE_DATA_ROUTINES(delete_finalize)
ACCTUNE_DATA_ROUTINES(update_device)
ACCTUNE_DATA_ROUTINES(update_self)

int acctune_f_is_present(const Descriptor* data, const Descriptor* bytes) {
  return acc_is_present(data->address, size_of("acc_is_present", *data, bytes));
}
void acctune_f_map_data(const Descriptor* data, void* device, const Descriptor* bytes) {
  acc_map_data(data->address, device, count_of_bytes("acc_map_data", *bytes));
}
void acctune_f_unmap_data(const Descriptor* data) { acc_unmap_data(data->address); }
void* acctune_f_deviceptr(const Descriptor* data) { return acc_deviceptr(data->address); }

void acctune_f_attach(const Descriptor* /*pointer*/, const int* /*async*/) {
  guarded({"acc_attach or acc_detach"}, [] {
    throw UserError("this call does not say where its pointer lies",
                    "Call the routine by its own name, with no label or keywords, in a file that acctune fc compiles.");
  });
}

void* acctune_f_malloc(const Descriptor* bytes) { return acc_malloc(count_of_bytes("acc_malloc", *bytes)); }

void acctune_f_memcpy_to_device_async(void* to, const Descriptor* from, const Descriptor* bytes, int async) {
  acc_memcpy_to_device_async(to, from->address, count_of_bytes("acc_memcpy_to_device_async", *bytes), async);
}
void acctune_f_memcpy_to_device(void* to, const Descriptor* from, const Descriptor* bytes) {
  acc_memcpy_to_device(to, from->address, count_of_bytes("acc_memcpy_to_device", *bytes));
}
void acctune_f_memcpy_from_device_async(const Descriptor* to, const void* from, const Descriptor* bytes, int async) {
  acc_memcpy_from_device_async(to->address, from, count_of_bytes("acc_memcpy_from_device_async", *bytes), async);
}
void acctune_f_memcpy_from_device(const Descriptor* to, const void* from, const Descriptor* bytes) {
  acc_memcpy_from_device(to->address, from, count_of_bytes("acc_memcpy_from_device", *bytes));
}
void acctune_f_memcpy_device_async(void* to, const void* from, const Descriptor* bytes, int async) {
  acc_memcpy_device_async(to, from, count_of_bytes("acc_memcpy_device_async", *bytes), async);
}
void acctune_f_memcpy_device(void* to, const void* from, const Descriptor* bytes) {
  acc_memcpy_device(to, from, count_of_bytes("acc_memcpy_device", *bytes));
}
void acctune_f_memcpy_d2d_async(const Descriptor* to, const Descriptor* from, const Descriptor* bytes, int to_number,
                                int from_number, int async) {
  acc_memcpy_d2d_async(to->address, from->address, count_of_bytes("acc_memcpy_d2d_async", *bytes), to_number,
                       from_number, async);
}
void acctune_f_memcpy_d2d(const Descriptor* to, const Descriptor* from, const Descriptor* bytes, int to_number,
                          int from_number) {
  acc_memcpy_d2d(to->address, from->address, count_of_bytes("acc_memcpy_d2d", *bytes), to_number, from_number);
}

int acctune_f_wait_any(int count, int* queues) { return from_one(acc_wait_any(count, queues)); }
int acctune_f_wait_any_device(int count, int* queues, int number) {
  return from_one(acc_wait_any_device(count, queues, number));
}

void acctune_f_get_property_string(int number, acc_device_t type, acc_device_property_t property,
                                   const Descriptor* string) {
  const char* found = acc_get_property_string(number, type, property);
  std::string text = found != nullptr ? found : "";
  text.resize(string->element_bytes, ' ');
  std::ranges::copy(text, static_cast<char*>(string->address));
}

}  // extern "C"

}  // namespace acctune::runtime
