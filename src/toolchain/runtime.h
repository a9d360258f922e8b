/* The flags that give a build instrumented by clang 14 to 23 temper's runtime (see runtime/). The
 * caller adds the -fprofile-*generate flag itself, to compiles and links, and links with lld. A
 * command that both compiles and links takes both sets. A partial link (-r) takes neither. */
#pragma once

#include "base/text.h"

enum runtime_link {
    RUNTIME_EXECUTABLE,
    RUNTIME_STATIC, /* -static or -static-pie */
    RUNTIME_SHARED, /* -shared: a library or a module */
};

/* Atomic counters are exact under threads. Plain ones train faster, and are exact only for a
 * program that starts no threads. The choice does not change the profile's shape. */
enum runtime_counters { RUNTIME_ATOMIC, RUNTIME_PLAIN };

void runtime_compile_flags(struct strings *flags, enum runtime_counters counters);

/* These go last on the command line, after "-x none" if it names a language. */
void runtime_link_flags(struct strings *flags, enum runtime_link link,
                        enum runtime_counters counters);

/* Whether `path` is an ELF program or library that calls for threads itself. If no file of an
 * ordinary build does, its instrumented build can use RUNTIME_PLAIN. */
bool runtime_uses_threads(const char *path);
