#ifdef __TEMPER_HAS_CTYPE_H
#include_next <ctype.h>
#else
#define __TEMPER_HAS_CTYPE_H
#include <features.h>

#include "temper/path.h"

/* The header's own inline functions must call the fast paths, so it declares those instead. */
#if __TEMPER_WANTS(__ctype_b_loc) && !defined _CTYPE_H
#define __ctype_b_loc __temper_classes
#endif
#if __TEMPER_WANTS(__ctype_tolower_loc) && !defined _CTYPE_H
#define __ctype_tolower_loc __temper_lower
#endif
#if __TEMPER_WANTS(__ctype_toupper_loc) && !defined _CTYPE_H
#define __ctype_toupper_loc __temper_upper
#endif

#include_next <ctype.h>

#include "temper/ctype.h"
#endif
