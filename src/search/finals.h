// One lucky timing must not make a winner, so the fastest few are run again, in turns with the baseline.
#pragma once

#include "search/pipeline.h"

namespace acctune::search {

/// Sets the finding's baseline, best, standard and finalists, in about `allowed`. All are verified on this input.
/// Throws UserError if they cannot be timed again.
void hold_finals(const Campaign& campaign, Trials& trials, Pipeline& pipeline, Bench& bench, Microseconds allowed,
                 Finding& finding);

/// What to keep for that, of a search's time.
Microseconds time_for_finals(const Settings& settings, Trials& trials, Microseconds search_time);

}  // namespace acctune::search
