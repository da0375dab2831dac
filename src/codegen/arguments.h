#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

namespace acctune::codegen {

using DeviceAddress = std::uint64_t;

/// Device memory from `begin` up to `end`. Empty means unknown.
struct Extent {
  DeviceAddress begin = 0;
  DeviceAddress end = 0;

  bool is_known() const { return begin < end; }
};

/// The value of one parameter of an Outline at one launch.
struct Argument {
  /// A scalar's bytes, zero-padded, or for the pointer passings the device address.
  alignas(16) std::array<std::byte, 16> value{};
  /// A SharedScalar is read from `source`, or from `value` if that is 0, and written to `result`.
  DeviceAddress source = 0;
  DeviceAddress result = 0;
  /// The present-table entry or allocation that a pointer leads into. For a packed pointer-to-pointer section
  /// it covers the row table and all the rows, and `holds_rows` is set.
  Extent extent;
  bool holds_rows = false;

  template <class Scalar>
  Scalar get() const {
    Scalar scalar;
    std::memcpy(&scalar, value.data(), sizeof scalar);
    return scalar;
  }
  template <class Scalar>
  void set(const Scalar& scalar) {
    value = {};
    std::memcpy(value.data(), &scalar, sizeof scalar);
  }
};

/// One for each of Outline::parameters. All the kernels of a region take the same list.
using Arguments = std::span<const Argument>;

}  // namespace acctune::codegen
