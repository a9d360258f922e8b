/* Which functions a build holds, in the terms that a profile uses for them. Compilers warn about
 * some functions that have changed, and say nothing about those that are gone, so only a list of
 * what is there tells how much of a profile still applies. */
#pragma once

#include "base/buffer.h"
#include "toolchain/cmdline.h"
#include "toolchain/stage.h"

#include <inttypes.h>

/* Makes the launcher put each function's census_key() in the journal. `front_end` is for clang's
 * front-end profiles. It does not change the code that is built. */
void census_enable(struct stage *stage, bool front_end);

/* For clang: the hash of the function's name in the profile, and of its structure. For gcc: its
 * identifier and the checksum of its control flow. */
static inline const char *census_key(uint64_t name, uint64_t structure)
{
    return text_format("%" PRIx64 ":%" PRIx64, name, structure);
}

/* The same for clang, from the name itself. */
const char *census_key_by_name(const char *name, uint64_t structure);

/* For the launcher, after the compile of one source. Removes the census's own lines from
 * `messages`. */
struct strings census_take(const struct stage *stage, const struct cmdline *cmdline, bool cxx,
                           struct buffer *messages);
