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
  Microseconds tuning_time{};
  std::vector<Region> regions;
  std::vector<std::string> notes;  ///< Masked output, skipped checks, directives left alone, advice.
  std::string patch;
};

}  // namespace acctune::report
