// Trials in the T4 results format, version 1.0.0, which Kernel Tuner and KTT share.
#pragma once

#include <span>
#include <string>

#include "database/database.h"

namespace acctune::database {

/// A result for each trial. Its configuration holds the key, the schedule's text, and each word of that text as a
/// parameter of its own, such as "loop0.vector": 64. A word that only other trials of the key have is 0.
std::string export_t4(const Database& database, std::span<const Key> keys);

}  // namespace acctune::database
