#ifdef __TEMPER_HAS_WCHAR_H
#include_next <wchar.h>
#else
#define __TEMPER_HAS_WCHAR_H
#include_next <wchar.h>

#include "temper/wchar.h"
#endif
