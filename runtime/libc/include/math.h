#ifdef __TEMPER_HAS_MATH_H
#include_next <math.h>
#else
#define __TEMPER_HAS_MATH_H
#include_next <math.h>

#include "temper/math.h"
#endif
