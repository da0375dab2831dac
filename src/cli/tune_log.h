#pragma once

#include <filesystem>
#include <fstream>

#include "report/progress.h"
#include "search/deadline.h"
#include "search/listener.h"

namespace acctune::cli {

/// Shows a tuning run's progress on standard error, and writes every detail to a file as it happens.
class TuneLog final : public search::Listener {
 public:
  /// With `verbose`, the details take the place of the progress line.
  TuneLog(const std::filesystem::path& file, bool verbose, const search::Deadline& deadline);

  void announce(const std::string& line) override;
  void log(const std::string& line) override;
  void searched(const std::string& place, int trials, Microseconds before, Microseconds best) override;

 private:
  std::ofstream file_;
  bool verbose_;
  const search::Deadline& deadline_;
  search::Stopwatch watch_;
  report::Progress progress_;
};

}  // namespace acctune::cli
