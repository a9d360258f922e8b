/* The phases of a run, as each backend carries them out. pipeline.c puts them in order, and a
 * plan's line `engine` chooses the backend. */
#pragma once

#include "distro/package/job.h"
#include "distro/plan.h"

#define NO_TRAINING "it gave no profile, so its build did not run the instrumented toolchain"

/* The result of some jobs. */
struct package_set {
    struct strings packages;   /* binary ones, on this machine */
    struct strings result_ids; /* of the jobs */
    const char *profile;       /* the merge package's file, unpacked */
};

struct toolchain_phase {
    const char *name;
    const struct step *training;     /* what it is instrumented for, or NULL */
    const struct package_set *after; /* the merged profile; NULL for the first and the baseline */
};

/* One package's part in a training. */
struct training_package {
    const struct source *source;
    struct job job;
    const char *profile; /* NULL if it has none */
    uint64_t counts;     /* the sum of its counters, before weighting */
};

struct package_training {
    const char *name;
    const char *toolchain; /* the name of the phase that built it */
    const struct step *step;
    struct training_package *packages; /* one for each package that trains the step */
    size_t count;
};

struct pipeline {
    struct distro_plan plan;
    struct distro_options options;
};

struct backend {
    bool (*build_toolchain)(const struct pipeline *pipeline, const struct toolchain_phase *phase,
                            struct package_set *built);
    /* Ends every package's job. A package that fails does not fail this. */
    bool (*train)(const struct pipeline *pipeline, const struct package_set *toolchain,
                  struct package_training *training);
    /* Builds the merge package in `job`, which is not over; see merge_package.h. */
    bool (*merge)(const struct pipeline *pipeline, const struct package_training *training,
                  const struct package_set *earlier, struct job *job);
};

extern const struct backend local_backend, copr_backend;

/* Unpacks the profile that the package's build has made. Fails if there is none. */
bool unpack_profile_package(const struct training_package *package);
/* The profile below "files" in the job's folder, or NULL with the failure recorded. */
const char *unpacked_profile(const struct job *job);
/* The inputs of a job: some words, and the result ids of a package set, which may be NULL. */
const char *const *job_inputs(const char *const *words, const struct package_set *built);
