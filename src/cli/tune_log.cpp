#include "cli/tune_log.h"

#include <fmt/core.h>

#include "support/files.h"

namespace acctune::cli {

TuneLog::TuneLog(const std::filesystem::path& file, bool verbose, const search::Deadline& deadline)
    : verbose_(verbose), deadline_(deadline) {
  write_file(file, "");  // Unlike a stream, it says why it fails.
  file_.open(file);
}

void TuneLog::announce(const std::string& line) {
  log(line);
  if (!verbose_) progress_.say(line);
}

void TuneLog::log(const std::string& line) {
  const std::string stamped = fmt::format("{:7.2f} {}", search::seconds(watch_.elapsed()), line);
  file_ << stamped << '\n' << std::flush;
  if (verbose_) progress_.say(stamped);
}

void TuneLog::searched(const std::string& place, int trials, Microseconds before, Microseconds best) {
  if (!verbose_) progress_.update({place, trials, before, best, deadline_.left()});
}

}  // namespace acctune::cli
