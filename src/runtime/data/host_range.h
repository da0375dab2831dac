#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

namespace acctune::runtime {

using HostAddress = std::uint64_t;

struct HostRange {
  HostAddress begin = 0;
  size_t bytes = 0;

  HostAddress end() const { return begin + bytes; }
  bool overlaps(const HostRange& other) const { return begin < other.end() && other.begin < end(); }
  bool contains(const HostRange& other) const { return begin <= other.begin && other.end() <= end(); }
  bool operator==(const HostRange&) const = default;
};

constexpr HostRange kAllHostMemory{0, std::numeric_limits<size_t>::max()};
constexpr size_t kPointerBytes = sizeof(void*);

/// The value of the pointer that lies at `cell`.
inline HostAddress pointer_at(HostAddress cell) {
  HostAddress value = 0;
  __builtin_memcpy(&value, reinterpret_cast<const void*>(cell), sizeof value);
  return value;
}

}  // namespace acctune::runtime
