// What a tuning run found. It is plain data: the other files of this folder show it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "support/units.h"

namespace acctune::report {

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
  std::vector<std::string> notes;  ///< Such as why it was left as it was, or how far it was checked.
};

/// The whole program's time, in one way of measuring it.
struct Times {
  Microseconds before{};
  Microseconds after{};
  Microseconds directives{};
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
};

}  // namespace acctune::report
