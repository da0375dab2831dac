#pragma once

#include "database/database.h"
#include "search/finding.h"
#include "search/settings.h"
#include "search/workshop.h"

namespace acctune::search {

/// What the searches of one tuning run share.
struct Campaign {
  const Settings& settings;
  const database::Database& database;
  Listener& listener;
  Workshop& workshop;
  const std::vector<Finding>& findings;       ///< Of the searches so far.
  std::span<const database::Winner> winners;  ///< Those that the database had at the start.
  std::string release;                        ///< See database::Trial.
};

}  // namespace acctune::search
