/* A plan file, which docs/plan.md describes. Reading it checks all that can be checked before the
 * first build. Lives until exit. */
#pragma once

#include "base/memory.h"
#include "distro/package/source.h"
#include "recipe/recipe.h"

typedef VEC(struct source) sources;

struct distro_plan {
    sources toolchain, training, held_out;
    struct strings baseline; /* binary packages; if none, the toolchain is built plainly */
    struct strings cc, cxx;  /* the toolchain's compilers, with any arguments */
    uint64_t rounds;         /* of timing; 0 chooses */

    const char *compiler; /* for `temper build`, or NULL */
    struct recipe recipe; /* it has a compiler only if this machine will use it */
    /* The steps that need a build and a training of their own, the profile's first. */
    VEC(const struct step *) trainings;

    bool copr;
    const char *project, *chroot;
    struct strings repos;
    const struct source *temper; /* temper's own package, or NULL if the chroot has it */
    double poll_seconds;
};

bool plan_read(const char *path, struct distro_plan *plan);

/* Whether the toolchain's compiler is clang, for which distributions have other flags. */
bool plan_trains_clang(const struct distro_plan *plan);
/* Whether a training package takes part in the step's training. */
bool source_trains(const struct source *source, const struct step *step);
/* Whether `temper build` builds any of the toolchain. */
bool plan_uses_temper_build(const struct distro_plan *plan);
/* The C++ compiler and its arguments as one text; "" if there is none. */
const char *plan_cxx_command(const struct distro_plan *plan);
/* The options of `temper build` for the training of a step, or if that is NULL for the result.
 * `profile` may be NULL. */
struct strings plan_build_options(const struct distro_plan *plan, const struct step *training,
                                  const char *profile);
