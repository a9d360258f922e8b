/* A run is a chain of jobs, such as one package's build in one phase. Each has a folder,
 * OUT/PHASE/LABEL, whose file `state` is the record (see engine/record.h) of how far it has come. A
 * later run takes up a job with the same inputs, and starts any other afresh.
 *
 * A job changes files and runs commands only through these functions. In a dry run they change
 * nothing, and print the commands. */
#pragma once

#include "base/system/process.h"
#include "base/text.h"

struct distro_options {
    const char *out; /* the output folder, absolute */
    bool dry;
    bool retry; /* take up failed jobs again */
    bool keep;  /* leave the optimised toolchain's trees, and the parsed sources */
};

/* Lives until exit. */
struct job {
    const struct distro_options *options;
    const char *phase, *label;
    const char *folder, *log, *key;

    /* The state; each is NULL until it is known. */
    const char *build;     /* its id at the build service */
    const char *failure;   /* why it failed for good */
    const char *result_id; /* names this one result: an input of the jobs that use it */
};

/* `inputs` is NULL-ended. */
bool job_open(struct job *job, const struct distro_options *options, const char *phase,
              const char *label, const char *const *inputs);
bool job_is_over(const struct job *job);
/* Says that the job is under way, and empties its folder. */
bool job_begin(struct job *job, const char *doing);
bool job_save(const struct job *job);
bool job_finish(struct job *job);
/* Whether the recorded failure is the job's own. If it came from an interruption or a full disk,
 * that is recorded instead, and the run must stop. */
bool job_is_to_blame(const struct job *job);
/* Ends the job with the recorded failure. Fails unless the job is to blame. */
bool job_give_up(struct job *job);

/* `folder` and `env` may be NULL. A failure names the log. */
bool job_run(const struct job *job, const char *const *command, const char *folder,
             const char *const *env);

/* What temper does now and then while a build runs. A failure ends the build. */
struct periodic_task {
    bool (*run)(const void *context);
    const void *context;
};

/* As job_run(), for a build: all its processes end even if temper is killed. `task` may be NULL.
 */
bool job_run_build(const struct job *job, const char *const *command, const char *folder,
                   const char *const *env, const struct periodic_task *task);
/* Prints the command, in a dry run. */
void job_show(const struct job *job, const char *const *command, const char *folder,
              const char *const *env);
bool job_renew(const struct job *job, const char *folder);
bool job_remove(const struct job *job, const char *path);
bool job_write(const struct job *job, const char *path, const char *text);
/* Makes the link's folder too. */
bool job_link(const struct job *job, const char *target, const char *link);
/* Appends the files below `folder` whose names match. A dry run gets the pattern itself. */
bool job_find(const struct job *job, const char *folder, const char *pattern,
              struct strings *files);
/* Unpacks binary packages into a new folder. */
bool job_unpack(const struct job *job, const char *const *packages, const char *folder);

/* Fails if temper has been told to end. */
bool not_interrupted(void);
