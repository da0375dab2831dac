#pragma once

#include "runtime/caller.h"

namespace acctune::runtime {

/// Names a scope on the timeline of Nsight, or of any other tool that listens to NVTX.
class NvtxRange {
 public:
  explicit NvtxRange(const Caller& caller);
  NvtxRange(const NvtxRange&) = delete;
  NvtxRange& operator=(const NvtxRange&) = delete;
  ~NvtxRange();
};

}  // namespace acctune::runtime
