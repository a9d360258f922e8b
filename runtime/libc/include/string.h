#ifdef __TEMPER_HAS_STRING_H
#include_next <string.h>
#else
#define __TEMPER_HAS_STRING_H
#include "temper/path.h"

#include_next <string.h>

#include "temper/string.h"
#endif
