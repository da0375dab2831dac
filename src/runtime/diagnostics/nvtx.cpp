#include "runtime/diagnostics/nvtx.h"

#ifdef ACCTUNE_HAS_NVTX
#include <nvtx3/nvToolsExt.h>
#endif

#include "runtime/diagnostics/trace.h"
#include "runtime/environment.h"

namespace acctune::runtime {
namespace {

/// A tool announces itself by this variable. With none, not even the names are formatted.
bool has_listener() {
  static const bool listens = !environment("NVTX_INJECTION64_PATH").empty();
  return listens;
}

}  // namespace

#ifdef ACCTUNE_HAS_NVTX

NvtxRange::NvtxRange(const Caller& caller) {
  if (!has_listener()) return;
  nvtxRangePushA(caller.site != nullptr ? fmt::format("{} {}", caller.what, to_string(caller)).c_str() : caller.what);
}

NvtxRange::~NvtxRange() {
  if (has_listener()) nvtxRangePop();
}

#else

NvtxRange::NvtxRange(const Caller&) {
  if (has_listener())
    warn_once({}, "regions have no NVTX ranges: acctune was built without the CUDA toolkit's headers");
}

NvtxRange::~NvtxRange() = default;

#endif

}  // namespace acctune::runtime
