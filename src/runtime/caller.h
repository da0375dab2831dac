#pragma once

#include <string>

#include <fmt/core.h>

#include "acctune/abi.h"
#include "support/position.h"

namespace acctune::runtime {

/// The directive or library routine that the runtime is working for.
struct Caller {
  const char* what = "";  ///< Such as "data region" or "acc_copyin".
  const acctune_site* site = nullptr;

  Position position() const { return site != nullptr ? Position{FileName(site->file), site->line} : Position(); }
};

/// "file:line", or the routine's name.
inline std::string to_string(const Caller& caller) {
  return caller.site != nullptr ? fmt::format("{}:{}", caller.site->file, caller.site->line) : caller.what;
}

}  // namespace acctune::runtime
