// What a record of the tuning database is about: one kernel, on one device, at one problem size.
#pragma once

#include <compare>
#include <string>
#include <string_view>

#include "ir/shape.h"

namespace acctune::database {

struct DeviceKey {
  std::string name;          ///< The model, such as "NVIDIA H100 80GB HBM3". A CPU's also gives its threads.
  std::string architecture;  ///< Such as "sm_90", or "cpu".

  auto operator<=>(const DeviceKey&) const = default;
};

struct Key {
  std::string region;  ///< The kernel's structural hash.
  DeviceKey device;
  ir::Shape shape;

  auto operator<=>(const Key&) const = default;
};

/// Such as "4096x4096", with "?" for a loop whose bounds depend on data, and "-" if there is no loop.
std::string shape_text(const ir::Shape& shape);

/// Throws UserError on text that shape_text could not have written.
ir::Shape parse_shape(std::string_view text);

/// The sum over the loops of how many times a trip count doubles or halves. Infinite between different ranks.
double distance(const ir::Shape& left, const ir::Shape& right);

}  // namespace acctune::database
