/* The hooks through which a stored placement plan steers a program. Not for use by hand.
   The references are weak, since a source with no directive has hooks too, and may be linked without the runtime. */
#ifndef ACCTUNE_HOOKS_H
#define ACCTUNE_HOOKS_H

#include "abi.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The host code of one translation unit. */
struct acctune_flow {
  int version;     /* ir::host::kSummaryVersion. */
  const char* key; /* ir::host::structural_hash. */
  const char* summary;
  long summary_bytes;
  unsigned char* switches;       /* By hook: whether it calls the runtime. All are 0 at first. */
  struct acctune_module* module; /* Null if the source has no directive. */
  int rounds_exactly;            /* The host compiler neither fuses nor reorders arithmetic. */
};

/* From two constructors, so that all translation units have made the first call before any makes the second. */
void acctune_register_flow(struct acctune_flow* flow) __attribute__((__weak__));
void acctune_load_placement(void) __attribute__((__weak__));
/* From a destructor. */
void acctune_forget_flow(struct acctune_flow* flow) __attribute__((__weak__));

/* The other arguments are the inputs of the hook's step, each as a long. */
void acctune_hook(struct acctune_flow* flow, int hook, ...) __attribute__((__weak__));

/* Runs a host loop on the device if the hook just before it chose to. Returns 0, having done nothing, if not. */
int acctune_offload(struct acctune_site* site, int region, const struct acctune_item* items, int count,
                    const struct acctune_argument* arguments, const struct acctune_order* order);
/* The same for a call of memcpy or memset. */
int acctune_offload_bulk(void) __attribute__((__weak__));

#ifdef __cplusplus
}
#endif

#endif
