#include "toolchain/meaning/builtins.h"

#include "base/map.h"
#include "base/text.h"

#include <string.h>

static const char plain_names[] =
    "malloc calloc realloc free aligned_alloc posix_memalign memalign valloc strdup strndup "
    "memchr memrchr memcmp memcpy memccpy mempcpy memmove memset bcmp bcopy bzero index rindex "
    "stpcpy stpncpy strcasecmp strncasecmp strcat strncat strchr strrchr strcmp strncmp strcpy "
    "strncpy strcspn strspn strlen strnlen strpbrk strstr wcslen "
    "printf fprintf sprintf snprintf vprintf vfprintf vsprintf vsnprintf puts fputs putchar putc "
    "fputc fwrite atoi atol atoll strtol strtoll strtoul strtoull abs labs llabs imaxabs "
    "ffs ffsl ffsll isascii isdigit toascii tolower toupper";

/* Each also with the endings f and l. */
static const char maths_names[] =
    "acos acosh asin asinh atan atan2 atanh cabs cbrt ceil copysign cos cosh erf erfc exp exp10 "
    "exp2 expm1 fabs fdim floor fma fmax fmin fmod frexp hypot ilogb ldexp lgamma llrint llround "
    "log log10 log1p log2 logb lrint lround modf nearbyint nextafter pow remainder remquo rint "
    "round scalbn sin sincos sinh sqrt tan tanh tgamma trunc";

/* new and delete, each also with an alignment, with std::nothrow, and with both. */
static const char operator_names[] = "_Znwm _Znam _ZdlPv _ZdaPv _ZdlPvm _ZdaPvm";

static void add_names(struct map *builtins, const char *names, const char *const *endings)
{
    struct strings stems = strings_split(names, " ");
    for (; *endings; endings++) {
        for (size_t i = 0; i < stems.count; i++) {
            const char *name = text_format("%s%s", stems.at[i], *endings);
            map_put(builtins, name, strlen(name));
        }
    }
}

bool is_builtin(const char *symbol, size_t length)
{
    static struct map builtins;
    if (!builtins.count) {
        add_names(&builtins, plain_names, LIST(""));
        add_names(&builtins, maths_names, LIST("", "f", "l"));
        add_names(&builtins, operator_names,
                  LIST("", "St11align_val_t", "RKSt9nothrow_t", "St11align_val_tRKSt9nothrow_t"));
    }
    return map_get(&builtins, symbol, length);
}
