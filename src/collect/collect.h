/* Runs a command whose programs are instrumented, and merges their raw profiles while it runs.
 *
 * Work in progress lives in the folder OUTPUT.collect, which is locked, and removed on success. A
 * run that follows a finished one replaces the output. A run that follows a killed or failed one
 * finds the folder, and adds its own counts to those gathered then, each exactly once. But if
 * it runs a command that has added to them already, it moves them to OUTPUT.unfinished. */
#pragma once

#include "base/system/process.h"

#include <stdint.h>

#define COLLECT_DEFAULT_MAX_DISK ((uint64_t)1 << 30)

struct collect_options {
    const char *output; /* the indexed profile */
    uint64_t max_disk;  /* for raw files; 0 is the default */
    unsigned llvm;      /* the major version to write for; 0 infers it from the raw files */
    bool fresh;         /* drop what an unfinished run gathered, rather than recover it */
    bool resume;        /* recover it even for the same command, which goes on where it stopped */
};

/* The counts are of raw files. Nothing wrote a profile if `merged`, `empty` and `damaged` are 0. */
struct collect_result {
    bool written;          /* the output was replaced; false if there was nothing to merge */
    uint64_t merged;       /* with the recovered ones */
    uint64_t recovered;    /* left by an unfinished run */
    uint64_t empty;        /* their programs crashed or were killed before they wrote */
    uint64_t empty_forks;  /* of those: forked children, which many programs kill on purpose */
    uint64_t damaged;      /* cut short, corrupt, or of another kind than the rest */
    const char *damage;    /* why the first damaged file was refused, or NULL */
    bool values_dropped;   /* a program ran out of value-profile counters */
    uint64_t partial;      /* of the merged ones: some functions or values had to be dropped */
    double partial_loss;   /* the dropped parts, in whole files */
    const char *clash;     /* the first dropped function, and why; or NULL */
    const char *doubt;     /* why the inferred version of the output may be wrong, or NULL */
    uint64_t raw_bytes;    /* of all merged files */
    uint64_t peak_disk;    /* the most bytes that raw files took at one time */
    double paused_seconds; /* for which the command was stopped to stay under the cap */
};

/* Runs `process` supervised, with LLVM_PROFILE_FILE added to its environment, and leaves its
 * results in it. Whatever the command's status, what it wrote is merged and this returns true: the
 * caller checks `process->status` and `result->written`.
 *
 * Fails if the command cannot be started, another collector has the same output, or the counts
 * cannot be saved; the command is then ended, and an earlier output is intact. */
bool collect_run(struct process *process, const struct collect_options *options,
                 struct collect_result *result);

/* The share of the raw files that was lost, whole or in part, from 0 to 1. `empty_forks` are left
 * out. */
double collect_lost_share(const struct collect_result *result);

/* Prints one warning for each kind of loss in the result. */
void collect_warn(const struct collect_result *result);
