/* What acctune offers a program beyond OpenACC. */
#ifndef ACCTUNE_H
#define ACCTUNE_H

#ifdef __cplusplus
extern "C" {
#endif

/* The level of the trace on standard error, from 0 to 3, for all threads. It starts as ACCTUNE_DEBUG says. */
int acctune_get_debug_global_level(void);
void acctune_set_debug_global_level(int level);

/* The same two, by the names that Cray's compiler gives them. */
int cray_acc_get_debug_global_level(void);
void cray_acc_set_debug_global_level(int level);

#ifdef __cplusplus
}
#endif

#endif
