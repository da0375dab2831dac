// What the runtime says on standard error.
#pragma once

#include <cstdint>
#include <string_view>

#include "support/error.h"

namespace acctune::runtime {

/// The bits of NV_ACC_NOTIFY.
enum class Topic : std::uint8_t { Launches = 1, Transfers = 2, Regions = 4, Waits = 8, Memory = 16 };

int trace_level();
void set_trace_level(int level);

/// The level, or 0 if NV_ACC_NOTIFY leaves the topic out.
int trace_level(Topic topic);

/// Writes the lines in one piece, each behind "ACC: ".
void trace(std::string_view lines);

/// Prints a warning, unless the same one has been printed before.
void warn_once(const Position& position, std::string message, std::string advice = {});

}  // namespace acctune::runtime
