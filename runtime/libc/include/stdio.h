#ifdef __TEMPER_HAS_STDIO_H
#include_next <stdio.h>
#else
#define __TEMPER_HAS_STDIO_H
#include_next <stdio.h>

#include "temper/stdio.h"
#endif
