// What the tuning database holds. Schedules stay text, so that a record from a later release can be carried along.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "database/key.h"
#include "ir/module.h"
#include "support/units.h"

namespace acctune::database {

enum class Verdict : std::uint8_t {
  Verified,     ///< It computed what the baseline did, and was timed.
  NotCompiled,  ///< It could not be generated, compiled or loaded.
  Crashed,      ///< It faulted, or took its worker down.
  Hung,         ///< It was stopped, having run far longer than the baseline.
  Wrong,        ///< It computed other values.
  Spilled,      ///< It was not run, since it keeps far more in local memory than the baseline.
};

/// Such as "verified" or "not-compiled".
std::string_view to_string(Verdict verdict);

/// Throws UserError on text that to_string could not have written.
Verdict parse_verdict(std::string_view text);

struct Trial {
  std::string schedule;
  Verdict verdict = Verdict::Verified;
  Microseconds time{};  ///< Of one launch, if verified.
  std::string detail;   ///< What went wrong.
  std::string release;  ///< Of the acctune that made the trial, since another generates other code.

  bool operator==(const Trial&) const = default;
};

/// Seconds since 1970.
using Timestamp = std::int64_t;

struct Winner {
  Key key;
  std::string place;  ///< Where the kernel stood when it was tuned, such as "jacobi.c:16". Only for people.
  std::string schedule;
  Microseconds time{};
  std::string standard_schedule;  ///< The best that standard directives can say.
  Microseconds standard_time{};
  Microseconds untuned_time{};
  Timestamp tuned_at = 0;

  bool operator==(const Winner&) const = default;
};

/// Its results are approximate, so it is only for those who asked for that.
inline bool uses_fast_math(const Winner& winner) { return winner.schedule.find("fast-math") != std::string::npos; }

struct RewrittenSource {
  ir::SourceFile file;
  std::string text;  ///< Empty if no directive changed.
};

/// What one `acctune tune` handed back, so that it can be handed back again.
struct Run {
  std::string command;
  std::string device;
  Timestamp finished_at = 0;
  std::string report;  ///< The text of report.json.
  std::vector<RewrittenSource> sources;
};

}  // namespace acctune::database
