/* One run of `temper optimize`, as its parts share it. */
#pragma once

#include "base/process.h"
#include "engine/inspect.h"
#include "optimize/optimize.h"
#include "optimize/workspace.h"
#include "report/report.h"
#include "toolchain/journal.h"

/* A finished build, at rest in its slot. */
struct build {
    const char *slot;
    struct journal journal; /* empty for the baseline */
    double seconds;
    double cpu_seconds; /* with what the repository saved */
};

struct candidate {
    struct recipe recipe;
    struct build build;
    uint64_t text_digest;
    bool checked; /* it has passed --check */
    bool out;     /* it has failed, and cannot be the result */
    struct report_candidate entry;
};

typedef VEC(struct candidate *) candidate_list;

struct session {
    const struct optimize_options *options;
    struct workspace workspace;
    compiler_list compilers;   /* those to try; the first is the default */
    candidate_list candidates; /* the baseline first */
    struct report report;
    double started;

    struct traits traits;
    bool trained;          /* some training has worked, so the command is sound */
    double bench_seconds;  /* of one run of the baseline, once known */
    double deadline;       /* for builds and training, or 0 */
    const char *profile;   /* the first profile from clang's counters, or NULL */
    struct strings broken; /* slots whose training failed */

    /* The last failure must end the run: it lies in the user's commands, not in one candidate. */
    bool fatal;
    const char *failed_log; /* of the command behind the last failure, or NULL */
};

static inline struct candidate *baseline_of(const struct session *session)
{
    return session->candidates.at[0];
}

/* A supervised process for one of the user's commands, run in OUT/tree, with a fresh log. */
struct process user_command(const struct session *session, const char *command,
                            const char *log_name);

/* Records that a user_command() has failed. `role` is "build", "training"... Returns false. */
bool user_command_failed(struct session *session, const struct process *process, const char *role);

/* Whether that is the likely cause of the last failure. */
bool disk_is_full(const struct session *session);

/* Prints the last lines of `session->failed_log`, if there is one. */
void print_failed_log(const struct session *session);

/* Notes in the report, once, that something was left out. */
void note_skipped(struct session *session, const char *what, const char *why);
/* Adds a warning to the report, once. */
void note_warning(struct session *session, const char *text);
