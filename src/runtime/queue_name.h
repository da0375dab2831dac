#pragma once

#include <string>

#include <fmt/core.h>

#include "openacc.h"

namespace acctune::runtime {

/// The first default queue. Programs count on from its number, so that is far from those that they pick themselves.
constexpr int kInitialQueue = 1 << 30;

/// Such as "async(2)", or "async" for the initial queue.
inline std::string queue_name(int number) {
  if (number == acc_async_sync) return "sync";
  return number == kInitialQueue ? "async" : fmt::format("async({})", number);
}

}  // namespace acctune::runtime
