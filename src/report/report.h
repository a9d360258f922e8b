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
    CANDIDATE_NOT_ALLOWED,  /* timed to show what an --allow would give */
    CANDIDATE_DIFFERENT,    /* not the same program as the baseline */
    CANDIDATE_FAILED_BUILD, /* at any point before the timing, training included */
    CANDIDATE_FAILED_RUN,   /* the benchmark failed */
    CANDIDATE_FAILED_CHECK,
};

/* What comparing a candidate with the baseline has shown. */
struct sameness {
    size_t workloads;      /* on which something was steady, and it agreed */
    size_t different;      /* on which it did not, under --allow different-output */
    size_t files, exports; /* of the baseline's linked files and archives, found the same */
    struct strings gone;   /* C++ symbols that went by rule */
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
    uint64_t text_bytes, peak_bytes;
    double build_seconds, build_cpu_seconds; /* of its final build */
    struct sameness same;
    struct strings caveats; /* warnings for the report, should it win */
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

struct report_training {
    const char *command;
    double weight;
};

/* One number that the benchmarks give. */
struct report_benchmark {
    const char *command;
    const char *score; /* a pattern, or a case of Google Benchmark; NULL for the whole command */
    bool higher, is_time;
    double weight;        /* its part in the gain, 0 to 1 */
    double before, after; /* medians: of the baseline, and of the winner or else `best_kept` */
    struct ratio gain;
};

enum place { PLACE_PROJECT, PLACE_LIBRARY, PLACE_PROGRAM, PLACE_KERNEL };

/* A file or a function, with its time before and after as shares of the baseline's whole time. */
struct report_time {
    const char *name, *file; /* `file` is "" for a file */
    enum place place;
    double before, after;
};

typedef VEC(struct report_time) time_list;

struct report_part {
    const char *what; /* "heap" */
    double gain;      /* over the build without it */
};

struct report_coverage {
    const char *command;                /* a benchmark */
    double overlap;                     /* with the training, 0 to 1 */
    VEC(struct report_function) missed; /* hot in it, and not seen in the training */
};

/* Facts that a step adds, such as "Groups of files" with one line a group. */
struct report_section {
    const char *title;
    struct strings lines;
};

struct report {
    const char *project;       /* a name for the title: that of the project's folder */
    const char *goal, *effort; /* as their options spell them */
    const char *build_command, *serve_command, *check_command;
    VEC(struct report_training) trainings;
    VEC(struct report_benchmark) benchmarks;
    const char *typed_compiler; /* "gcc-12" */
    bool bench_is_training;
    bool scored;      /* some benchmark is judged by what it prints, so seconds say little */
    bool steps_fixed; /* by --steps, so the winner may be slower than the baseline */
    double wall_seconds, comparing_seconds; /* in all; of those, comparing with the baseline */
    unsigned builds;

    VEC(struct report_candidate) candidates; /* the baseline first */
    /* The winner over the baseline, on runs that played no part in choosing it. Zeroed if the
     * baseline won. The two series hold those runs, and may be empty. */
    struct ratio gain;
    series confirmed_baseline, confirmed_winner;
    bool side_by_side;     /* those runs shared a processor, and are CPU times */
    const char *best_kept; /* if the baseline won: the candidate in OUT/best */

    time_list time_by_file, time_by_function;
    bool timed_after; /* their `after` is known */
    VEC(struct report_part) parts;
    VEC(struct report_coverage) coverage;
    struct strings advice; /* what to try next */
    struct strings flags;  /* the winner's, a line for each kind of command */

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
