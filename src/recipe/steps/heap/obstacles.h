/* Why a program must keep the allocator that it has. */
#pragma once

#include "toolchain/hook.h"

/* A reason is a clause, such as "it calls mallinfo", or NULL. Where only the operators are left
 * alone, they still gain, since they call malloc(). */
struct heap_obstacles {
    const char *to_malloc, *to_new;
    bool no_cxx_library; /* The allocator's operators need a shared one, to throw. */
};

/* From the command line, and the shared libraries that it names. */
struct heap_obstacles heap_obstacles_before(const struct hook_call *call);
/* Adds what shows in a program that has just been linked with all that `obstacles` allowed. */
void heap_obstacles_after(const struct hook_call *call, struct heap_obstacles *obstacles);
