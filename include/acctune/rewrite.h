/* Helpers for the code that acctune's C and C++ front end writes. Not for use by hand.
   Addresses are handled by macros, since passing uninitialised data to a function would draw warnings. */
#ifndef ACCTUNE_REWRITE_H
#define ACCTUNE_REWRITE_H
#pragma GCC system_header

#include "abi.h"

#ifdef __cplusplus
#define ACCTUNE_ADDRESS(object) ((const volatile void*)__builtin_addressof(object))
/* All instances of a template compile the code for each of them, so this must accept what is no pointer. */
template <class T>
inline const volatile void* acctune_pointer(T* pointer, int) {
  return (const volatile void*)pointer;
}
template <class T>
inline const volatile void* acctune_pointer(const T&, long) {
  return 0;
}
#define ACCTUNE_POINTER(object) acctune_pointer(object, 0)
#else
#define ACCTUNE_ADDRESS(object) ((const volatile void*)&object)
#endif

#if defined __cplusplus && __cplusplus >= 201103L
#define ACCTUNE_NULL nullptr
/* An element of a parameter pack. Another instance's pack may be too short for it. */
template <int Index>
struct acctune_element {
  template <class First, class... Rest>
  static auto of(First&, Rest&... rest) -> decltype(acctune_element<Index - 1>::of(rest...)) {
    return acctune_element<Index - 1>::of(rest...);
  }
  static char& of() { return acctune_element<Index - 1>::of(); }
};
template <>
struct acctune_element<0> {
  template <class First, class... Rest>
  static First& of(First& first, Rest&...) {
    return first;
  }
  static char& of() {
    static char none;
    return none;
  }
};
#else
#define ACCTUNE_NULL 0
#endif

#define ACCTUNE_LONG(number) ((long)(number))
#define ACCTUNE_INT(number) ((int)(number))
#define ACCTUNE_ADVANCE(address, bytes) ((const volatile char*)(address) + (bytes))
typedef const volatile char* __attribute__((__may_alias__)) acctune_any_pointer;
#define ACCTUNE_POINTER_AT(address) (*(const acctune_any_pointer*)(address))
#define ACCTUNE_EXTENT(array) (sizeof(array[0]) ? (long)(sizeof(array) / (sizeof(array[0]) + !sizeof(array[0]))) : 0L)

#define ACCTUNE_ITEM(item, action_, flags_, name_, base_, pointer_, bytes_, rank_, dimensions_)                     \
  ((item).action = (action_), (item).flags = (flags_), (item).name = (name_),                                       \
   (item).base = (const volatile void*)(base_), (item).pointer = (pointer_), (item).element_bytes = (long)(bytes_), \
   (item).rank = (rank_), (item).dimensions = (dimensions_))
#define ACCTUNE_DIMENSION(dimension, lower_, length_, stride_, indirect_)                                          \
  ((dimension).lower = (long)(lower_), (dimension).length = (long)(length_), (dimension).stride = (long)(stride_), \
   (dimension).indirect = (indirect_))

/* From an item's base to its first element, or to its first row pointer. */
static __inline__ long acctune_first_byte(const struct acctune_item* item) {
  long offset = 0;
  int k;
  for (k = 0; k < item->rank && !item->dimensions[k].indirect; ++k)
    offset += item->dimensions[k].lower * item->dimensions[k].stride;
  return offset;
}

/* When a compute construct runs on the host, its private variables get their old bytes back at its end. */
struct acctune_saved {
  struct acctune_saved* next;
  char* place;
  long bytes;
};

static __inline__ void acctune_save(struct acctune_saved** list, const struct acctune_item* item) {
  struct acctune_saved* saved;
  long bytes = item->element_bytes;
  int k;
  for (k = 0; k < item->rank; ++k) {
    if (item->dimensions[k].length <= 0) return;
    bytes += (item->dimensions[k].length - 1) * item->dimensions[k].stride;
  }
  saved = (struct acctune_saved*)__builtin_malloc(sizeof *saved + (unsigned long)bytes);
  if (!saved) __builtin_abort();
  saved->next = *list;
  saved->place = (char*)item->base + acctune_first_byte(item);
  saved->bytes = bytes;
  __builtin_memcpy(saved + 1, saved->place, (unsigned long)bytes);
  *list = saved;
}

static __inline__ void acctune_restore(struct acctune_saved** list) {
  while (*list) {
    struct acctune_saved* saved = *list;
    __builtin_memcpy(saved->place, saved + 1, (unsigned long)saved->bytes);
    *list = saved->next;
    __builtin_free(saved);
  }
}

#endif
