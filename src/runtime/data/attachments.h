// Attach and detach actions (OpenACC 3.3, section 2.7.2).
#pragma once

#include <span>
#include <vector>

#include "runtime/operation.h"

namespace acctune::runtime {

/// Changes the device copies of pointers. Neighbouring pointers go in one transfer, made by the time of flush().
class Attacher {
 public:
  explicit Attacher(Operation& operation) : operation_(operation) {}

  /// Attaches item.pointer, which leads to `target` or before it. Returns whether a counter was raised; nothing
  /// happens unless both the pointer and its target are present.
  bool attach(const Item& item, HostAddress target);
  void detach(const Item& item);

  void flush();

 private:
  void write(const Located& cell, DeviceAddress value, std::span<const HostAddress> bounds);

  Operation& operation_;
  const Entry* holder_ = nullptr;
  DeviceAddress first_cell_ = 0;
  std::vector<DeviceAddress> values_;
};

}  // namespace acctune::runtime
