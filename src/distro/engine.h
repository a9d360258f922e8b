/* The stages of a run, as each engine carries them out. pipeline.c puts them in order. */
#pragma once

#include "distro/job.h"
#include "distro/plan.h"

#define NO_TRAINING "it gave no profile, so its build did not run the instrumented toolchain"

/* The result of some jobs. */
struct product {
    struct strings packages; /* binary ones, on this machine */
    struct strings tokens;   /* of the jobs */
    const char *profile;     /* the merge package's file, unpacked */
};

struct toolchain_stage {
    const char *name;
    const struct step *training; /* what it is instrumented for, or NULL */
    const struct product *after; /* the merged profile; NULL for the first and the baseline */
};

/* One training package's part. */
struct lesson {
    const struct source *source;
    struct job job;
    const char *profile; /* NULL if it has none */
    uint64_t counts;     /* the sum of its counters, before weighting */
};

struct training {
    const char *name;
    const char *toolchain; /* the name of the stage that built it */
    const struct step *step;
    struct lesson *lessons; /* one for each package that trains the step */
    size_t count;
};

struct run {
    struct plan plan;
    struct workspace workspace;
};

struct engine {
    bool (*build_toolchain)(const struct run *run, const struct toolchain_stage *stage,
                            struct product *product);
    /* Ends every lesson's job. A package that fails does not fail this. */
    bool (*train)(const struct run *run, const struct product *toolchain,
                  struct training *training);
    /* Builds the merge package in `job`, which is not over; see merge_package.h. */
    bool (*merge)(const struct run *run, const struct training *training,
                  const struct product *earlier, struct job *job);
};

extern const struct engine local_engine, copr_engine;

/* Unpacks the profile from the packages in the lesson's folder. Fails if there is none. */
bool lesson_unpack(const struct lesson *lesson);
/* The profile below "files" in the job's folder, or NULL with the failure recorded. */
const char *unpacked_profile(const struct job *job);
/* The inputs of a job: some words, and the tokens of a product, which may be NULL. */
const char *const *job_inputs(const char *const *words, const struct product *product);
