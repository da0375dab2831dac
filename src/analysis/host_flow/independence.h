#pragma once

#include "analysis/host_flow/host_analysis.h"

namespace acctune::analysis {

/// Whether a host loop may be given `parallel loop`: each iteration has elements and temporaries of its own.
/// It knows only a[i], a[i][...] and a[i * w + j] with j from 0 up to w.
bool is_plainly_independent(const HostAnalysis& analysis, Place loop);

}  // namespace acctune::analysis
