/* What one run of `temper optimize` tried and found, and its three forms: report.json, report.html
 * and the summary on the terminal.
 *
 * Start from a zeroed struct. It borrows every string and series. A string that is NULL, a number
 * that is 0 and a list that is empty mean "not known", and are left out of what is shown. */
#pragma once

#include "base/text.h"
#include "measure/stats.h"

#include <stdio.h>

enum { REPORT_VERSION = 1 };

enum candidate_status {
    CANDIDATE_UNTIMED,      /* built, but not timed */
    CANDIDATE_WINNER,       /* the result; exactly one has this status */
    CANDIDATE_TIE,          /* not clearly behind the winner */
    CANDIDATE_SLOWER,       /* behind the winner, on the goal's measure */
    CANDIDATE_DROPPED,      /* left behind before the timing ended */
    CANDIDATE_FAILED_BUILD, /* at any stage before the timing, training included */
    CANDIDATE_FAILED_RUN,   /* the benchmark failed */
    CANDIDATE_FAILED_CHECK,
};

struct report_candidate {
    const char *name;       /* short and unique: "baseline", "clang-22 pgo,thin" */
    const char *compiler;   /* "clang 22.1.8" */
    struct strings steps;   /* none for the baseline */
    struct strings allowed; /* what it uses of --allow */
    enum candidate_status status;
    const char *reason;   /* one line on why it has that status */
    const char *log;      /* relative to the report's folder: "logs/build-3.log" */
    series seconds;       /* each timed run */
    struct ratio speedup; /* over the baseline */
    uint64_t text_bytes;
    double build_seconds, build_cpu_seconds; /* of its final build */
};

struct report_function {
    const char *name; /* as the profile has it; the report demangles it */
    double share;     /* of the training's counts, 0 to 1 */
};

struct report_skip {
    const char *what, *why; /* "bolt", "llvm-bolt is not installed (package bolt-22)" */
};

struct report_fallback {
    const char *reason;
    uint64_t count; /* of the compiles that ran as the user wrote them */
};

/* Facts that a step adds, such as "Groups of files" with one line a group. */
struct report_section {
    const char *title;
    struct strings lines;
};

struct report {
    const char *project;       /* a name for the title: that of the project's folder */
    const char *goal, *effort; /* as their options spell them */
    const char *build_command, *train_command, *check_command;
    const char *bench_command; /* NULL: the training command was timed, and the report says so */
    bool steps_fixed;          /* by --steps, so the winner may be slower than the baseline */
    double wall_seconds;
    unsigned builds;

    VEC(struct report_candidate) candidates; /* the baseline first */
    /* The winner over the baseline, on runs that played no part in choosing it. Zeroed if the
     * baseline won. The two series hold those runs, and may be empty. */
    struct ratio gain;
    series confirmed_baseline, confirmed_winner;

    VEC(struct report_function) hottest; /* hottest first; about 20 */
    uint64_t functions_reached, functions_total;
    VEC(struct report_skip) skipped;
    uint64_t compiles; /* in the winner's build, fallbacks included */
    VEC(struct report_fallback) fallbacks;
    VEC(struct report_section) sections;
    struct strings warnings;
    const char *repeat_command; /* "temper build --recipe temper-out/recipe -- make -j2" */
};

/* Writes report.json and report.html into `folder`, each whole or not at all. */
bool report_write(const struct report *report, const char *folder);
/* Prints the summary, which names `folder` as the place of the tree, recipe and report. */
void report_print(const struct report *report, const char *folder, FILE *stream);
