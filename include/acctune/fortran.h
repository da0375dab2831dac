/* What only the C files that acctune writes for Fortran sources call. Not for use by hand. */
#ifndef ACCTUNE_FORTRAN_H
#define ACCTUNE_FORTRAN_H

#include "abi.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A local variable ends, and another will get its memory: deletes what `enter data` left of it on the device. */
void acctune_forget(struct acctune_site* site, const void* address, long bytes);

/* Ends the program with an error at the site. */
void acctune_fail(struct acctune_site* site, const char* message, const char* advice);

#ifdef __cplusplus
}
#endif

#endif
