/* What attribution to lines and to probes share. */
#include "sample/infer/attribute.h"

struct sample_name *source_name(struct sample_profile *profile, const char *name, size_t length)
{
    static const char *const suffixes[] = {".llvm.", ".part.",     ".isra.",     ".constprop.",
                                           ".cold",  ".lto_priv.", ".localalias"};
    for (size_t i = 0; i < COUNT(suffixes) && memchr(name, '.', length); i++) {
        const char *suffix = memmem(name, length, suffixes[i], strlen(suffixes[i]));
        if (suffix && suffix > name)
            length = suffix - name;
    }
    return sample_name(profile, name, length);
}

void attribute_calls(struct sample_profile *profile, struct arena *arena,
                     struct sample_function *function, uint64_t place,
                     const struct routine *routine, uint64_t address)
{
    const struct call *calls = routine->calls.at;
    for (size_t i = vec_first_from(&routine->calls, address);
         i < routine->calls.count && calls[i].from == address; i++) {
        const char *symbol = calls[i].callee->symbol;
        list_append(arena, &function->calls,
                    (struct sample_entry){place, source_name(profile, symbol, strlen(symbol)),
                                          .count = calls[i].count});
    }
}
