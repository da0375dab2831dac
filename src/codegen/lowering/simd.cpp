// GCC takes `omp simd` to mean that accesses it cannot compare never meet, even within one iteration. It then moves
// loads up and stores down to join their neighbours, which can put a later access before a store to its element.
#include "codegen/lowering/places.h"

namespace acctune::codegen {

bool keeps_order_under_simd(const Lowering& lowering, int loop) {
  const Places places(lowering);
  std::vector<std::pair<const analysis::Access*, Place>> stores;
  for (const analysis::Access& access : lowering.found.map.accesses) {
    if (access.loop != loop) continue;
    const Place place = places.of(access.address, access.type);
    for (const auto& [store, written] : stores) {
      const bool is_plainly_same = store->address == access.address && store->root == access.root &&
                                   store->offset == access.offset && store->type == access.type;
      if (places.may_overlap(written, place) && !is_plainly_same) return false;
    }
    if (access.writes) stores.emplace_back(&access, place);
  }
  return true;
}

}  // namespace acctune::codegen
