#include "runtime/database_file.h"

#include <atomic>
#include <cstdlib>

#include "runtime/diagnostics/trace.h"
#include "support/error.h"

namespace acctune::runtime {

void with_database(const std::function<void(const std::filesystem::path&)>& read) {
  static std::atomic<bool> has_failed = false;
  const char* named = std::getenv("ACCTUNE_DB");
  const std::filesystem::path file = named != nullptr ? named : "acctune.db";
  std::error_code unreadable;
  if (has_failed || file.empty() || (named == nullptr && !std::filesystem::exists(file, unreadable))) return;
  try {
    read(file);
  } catch (const UserError& error) {
    has_failed = true;
    warn_once({}, "all regions run untuned: " + error.diagnostic().message, error.diagnostic().advice);
  }
}

}  // namespace acctune::runtime
