// What a tuning run found. It is plain data: the other files of this folder show it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "support/units.h"

namespace acctune::report {

/// A launch's work beside the device's measured limits.
struct Roofline {
  double bytes = 0;
  double operations = 0;
  bool is_estimate = false;  ///< The data decides what is touched, so whole arrays are counted and shares are bounds.
  bool fits_cache = false;
  std::string bound;     ///< "memory", "compute" or "launch".
  Microseconds floor{};  ///< The least time that those limits allow.
  double bytes_per_second = 0;
  double operations_per_second = 0;  ///< For this kernel's mix of operations.
  double before_share = 0;
  double after_share = 0;
};

/// One kernel of a compute region. Times are for one launch.
struct Region {
  std::string file;
  int line = 0;
  std::string name;   ///< The kernel's, such as "main_16".
  std::string shape;  ///< The problem size that it was tuned on.
  std::int64_t launches = 0;
  Microseconds before{};
  Microseconds after{};       ///< With the database.
  Microseconds directives{};  ///< With the rewritten source alone.
  int trials = 0;
  int failed_trials = 0;  ///< Those that did not compile, crashed, hung or computed wrong values.
  std::string before_schedule;
  std::string after_schedule;
  std::string directives_schedule;
  std::vector<std::string> notes;     ///< Such as why it was left as it was, or how far it was checked.
  std::vector<std::string> reasons;   ///< Why the database's schedule is faster, in plain words.
  std::string diff;                   ///< Its part of the patch.
  std::string code;                   ///< Generated for the database's schedule.
  std::vector<Microseconds> history;  ///< Each trial's replayed launch, in order; 0 for one that failed.
  std::string search_end;             ///< Why the search ended.
  std::optional<Roofline> roofline;
  double before_joules = 0;  ///< 0: not measured.
  double after_joules = 0;
  std::optional<double> fast_math_error;
};

/// The whole program's time, in one way of measuring it.
struct Times {
  Microseconds before{};
  Microseconds after{};
  Microseconds directives{};
};

/// The runs behind Report::program.
struct Samples {
  std::vector<Microseconds> before;
  std::vector<Microseconds> after;
  std::vector<Microseconds> directives;
};

/// The parts of one version's wall time.
struct Breakdown {
  Microseconds kernels{};
  Microseconds transfers{};
  Microseconds host{};
  Microseconds start_up{};  ///< Of the device.

  Microseconds total() const { return kernels + transfers + host + start_up; }
};

/// A line on the hardware, the versions or the command.
struct Fact {
  std::string name;
  std::string value;
};

/// One build with the user's own compiler.
struct OtherBuild {
  std::string change;   ///< What it adds to the changes that were kept before it.
  Microseconds wall{};  ///< 0 if it was not timed.
  bool is_kept = false;
  std::string verdict;
};

struct Copies {
  std::int64_t count = 0;
  Bytes bytes;
  Microseconds time{};  ///< Of a run that waited for each.
};

/// The copies of one variable in one direction at one line.
struct TransferSite {
  std::string file;
  int line = 0;
  std::string name;
  bool to_device = false;
  Copies before;
  Copies after;  ///< With the database.
};

/// A data region that the run showed to be worth having, and that analysis could not prove safe.
struct Advice {
  std::string file;
  int line = 0;  ///< Of the statement that it would go around.
  std::string directive;
  std::string transfer;  ///< The place that copies now.
  Microseconds gain{};
  bool is_in_database = false;  ///< The database's plan avoids those copies already.
  std::string blocked_at;
  std::string reason;
};

struct Report {
  std::string device;   ///< Its name, for people.
  bool is_cpu = false;  ///< The times are labelled as CPU times.
  std::string command;  ///< The program and its arguments.
  bool verified = false;
  std::vector<std::string> compared;  ///< What was checked. With nothing here, the report is shown as not verified.
  Times program;                      ///< From the first OpenACC operation to the last, without device start and JIT.
  Times wall;
  int runs = 0;  ///< Of each version, behind those times.
  Bytes transferred_before;
  Bytes transferred_after;
  std::string placement;  ///< What the database's plan does; empty if there is none.
  std::vector<TransferSite> transfer_sites;
  std::vector<Advice> advice;
  Microseconds tuning_time{};
  std::vector<Region> regions;
  std::vector<std::string> notes;  ///< Masked output, skipped checks, directives left alone, advice.
  std::string patch;
  Samples samples;
  Breakdown spent_before;
  Breakdown spent_after;
  Breakdown spent_directives;
  std::vector<Fact> setup;
  std::string other_compiler;  ///< The command of --check-with.
  std::vector<OtherBuild> other_builds;
};

}  // namespace acctune::report
