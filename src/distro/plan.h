/* A plan file, which docs/distro.md describes. Reading it checks all that can be checked before the
 * first build. Lives until exit. */
#pragma once

#include "base/memory.h"
#include "distro/source.h"
#include "recipe/step.h"

typedef VEC(struct source) sources;

struct plan {
    sources toolchain, training, held_out;
    struct strings baseline; /* binary packages; if none, the toolchain is built plainly */
    struct strings cc, cxx;  /* the toolchain's compilers, with any arguments */
    uint64_t rounds;         /* of timing; 0 chooses */

    /* For `temper build`; either may be NULL. */
    const char *compiler, *steps;
    struct compiler bootstrap; /* what `compiler` is here; only if this machine will use it */
    /* The steps that need a build and a training of their own, the profile's first. */
    VEC(const struct step *) trainings;

    bool copr;
    const char *project, *chroot;
    struct strings repos;
    const struct source *temper; /* temper's own package, or NULL if the chroot has it */
    double poll_seconds;
};

bool plan_read(const char *path, struct plan *plan);

/* Whether the toolchain's compiler is clang, for which distributions have other flags. */
bool plan_trains_clang(const struct plan *plan);
/* Whether `temper build` builds any of the toolchain. */
bool plan_uses_temper_build(const struct plan *plan);
/* The start of a `temper build` command, up to its "--". `profile` may be NULL. */
struct strings plan_temper_build(const struct plan *plan, const char *temper, bool instrument,
                                 const char *profile);
