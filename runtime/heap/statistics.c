/* The program's own calls of mallinfo() come here, and get glibc's numbers plus the slabs. A slab
 * counts as used for as long as any of its blocks is. Nothing is exported. */
#include "heap.h"

#include <dlfcn.h>
#include <malloc.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

#define DEFINE_WITH_SLABS(name)                                                                    \
    __asm__(".hidden " #name);                                                                     \
    __attribute__((weak)) struct name name(void)                                                   \
    {                                                                                              \
        struct name (*next)(void) = dlsym(RTLD_NEXT, #name);                                       \
        struct name numbers = next();                                                              \
        struct pool_usage slabs = temper_pool_usage();                                             \
        numbers.arena += slabs.used + slabs.idle;                                                  \
        numbers.uordblks += slabs.used;                                                            \
        numbers.fordblks += slabs.idle;                                                            \
        return numbers;                                                                            \
    }

DEFINE_WITH_SLABS(mallinfo)
DEFINE_WITH_SLABS(mallinfo2)
