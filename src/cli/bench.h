#pragma once

#include "cli/tune_options.h"

namespace acctune::cli {

struct BenchOptions {
  TuneOptions program;  ///< Those of the options that say what to build and how to run it.
  int runs = 5;
  double least_speed_up = 0;
};

/// `acctune bench`: runs the program without and with its database, in turns. Throws UserError on a regression.
void bench(const BenchOptions& options);

}  // namespace acctune::cli
