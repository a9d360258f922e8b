/* An ifunc resolver runs while the program is being loaded: before thread-local storage works, and
 * if lld has linked it, before calls to other modules do. So does all that it calls. */
#pragma once

#include "toolchain/launch/inputs.h"

/* Lives until exit. */
struct resolvers {
    bool any;
    bool *helpers;       /* for each object: it has no resolver, but one may run its code */
    bool calls_exported; /* they may call a function that a shared library would export */
    bool calls_outside;  /* or one that none of the objects defines */
};

struct resolvers resolvers_follow(const struct link_inputs *inputs);
