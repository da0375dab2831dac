#pragma once

#include <string>

#include "database/database.h"
#include "search/compile_queue.h"
#include "search/finding.h"
#include "search/listener.h"
#include "search/replay/worker.h"
#include "search/settings.h"

namespace acctune::search {

/// What the searches of one tuning run share.
struct Workshop {
  const Settings& settings;
  const database::Database& database;
  Listener& listener;
  CompileQueue& compiler;
  Worker& worker;
  const std::vector<Finding>& findings;  ///< Of the searches so far.
  std::string comparer;                  ///< See Open.
  std::string release;                   ///< See database::Trial.
};

}  // namespace acctune::search
