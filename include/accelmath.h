/* Older OpenACC programs include this for the math functions that regions may call. They are those of math.h. */
#ifndef ACCTUNE_ACCELMATH_H
#define ACCTUNE_ACCELMATH_H

#include <math.h>

#endif
