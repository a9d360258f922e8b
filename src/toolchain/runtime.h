/* The flags that give an instrumented build temper's runtime (see runtime/). The caller adds the
 * -fprofile-*generate flag itself, to compiles and links. A partial link (-r) takes none. */
#pragma once

#include "toolchain/stage.h"

/* For counters of gcc, and of BOLT. */
void runtime_add_for_gcc(struct stage *stage);
void runtime_add_for_bolt(struct stage *stage);

/* The rest is for clang 14 to 23, which links with lld. */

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
