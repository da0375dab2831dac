/* How acctune's C and C++ front end spells a hook. Not for use by hand. */
#ifndef ACCTUNE_HOOK_MACROS_H
#define ACCTUNE_HOOK_MACROS_H
#pragma GCC system_header

#include "hooks.h"
#include "rewrite.h"

/* A hook may stand before a declaration. */
#ifndef __cplusplus
#pragma GCC diagnostic ignored "-Wdeclaration-after-statement"
#endif

#if defined(__FP_FAST_FMA) || defined(__FMA__) || defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || \
    defined(__RECIPROCAL_MATH__) || __FLT_EVAL_METHOD__ != 0
#define ACCTUNE_ROUNDS_EXACTLY 0
#else
#define ACCTUNE_ROUNDS_EXACTLY 1
#endif

#define ACCTUNE_REGISTER_FLOW                                                       \
  __attribute__((__constructor__(101))) static void acctune_start_flow(void) {      \
    if (acctune_register_flow) acctune_register_flow(&acctune_this_flow);           \
  }                                                                                 \
  __attribute__((__constructor__(103))) static void acctune_start_placement(void) { \
    if (acctune_load_placement) acctune_load_placement();                           \
  }                                                                                 \
  __attribute__((__destructor__(101))) static void acctune_end_flow(void) {         \
    if (acctune_forget_flow) acctune_forget_flow(&acctune_this_flow);               \
  }

#define ACCTUNE_IS_ON(hook) __builtin_expect(acctune_switches[hook], 0)
/* `arguments` is (ACCTUNE_AT(hook), ACCTUNE_INPUT(a), ...), as C89 has no macros that take any number. */
#define ACCTUNE_HOOK(hook, arguments) (ACCTUNE_IS_ON(hook) ? acctune_hook arguments : (void)0)
#define ACCTUNE_AT(hook) &acctune_this_flow, hook
#define ACCTUNE_INPUT(value) ((long)(value))

/* A hook with no inputs as a call, which the host compiler takes less time over than over a branch. */
#define ACCTUNE_DEFINE_CALLED_HOOK                                                      \
  __attribute__((__noinline__, __unused__)) static void acctune_called_hook(int hook) { \
    ACCTUNE_HOOK(hook, (ACCTUNE_AT(hook)));                                             \
  }

#endif
