/* What the search knows, and the work that it can ask for. The search only decides; building and
 * running happen behind `struct lab_work`, which a test can fill with made-up timings. */
#pragma once

#include "optimize/optimize.h"
#include "report/report.h"

/* One number that a round of the benchmarks gives: a benchmark's time, or one of its scores. */
struct gauge {
    size_t benchmark;
    const char *score; /* its name; NULL for the benchmark as a whole */
    bool higher, is_time;
    double weight; /* in the mean; 0 for one that is only shown */
};

struct candidate {
    struct recipe recipe;
    const struct build *build;
    uint64_t text_digest;
    const struct candidate *parent; /* the leader that it was built to beat, or NULL */
    struct ratio over_parent;
    struct ratio *gains; /* over the baseline, for each gauge; NULL until it has been timed */
    double *values;      /* the median of each gauge, likewise */
    bool trainings_compared, vetted;
    bool out; /* it cannot be the result */
    /* The word of --allow that it lacks, or NULL. It is timed, but cannot be the result. */
    const char *lacks;
    struct report_candidate entry;
};

typedef VEC(struct candidate *) candidate_list;

/* One candidate's part in one round. */
struct reading {
    struct candidate *candidate;
    double *values; /* for each gauge */
    double seconds, kernel_share;
};

/* From this share of the time on, a project is mostly used through its shared libraries. */
#define MUCH_IN_LIBRARIES 0.2

struct lab;

/* Those that return false, but for can_build(), end the whole run. A failure that concerns one
 * candidate puts it out, and is no failure of the function. */
struct lab_work {
    /* Whether the compiler, the machine and the budget allow this recipe; records why not. */
    bool (*can_build)(struct lab *lab, const struct recipe *recipe);
    /* The builds that the run will have used once it has the recipe; with NULL, so far. */
    unsigned (*builds_with)(struct lab *lab, const struct recipe *recipe);
    /* Builds it, and compares its interface, its benchmarks' output and its memory. */
    bool (*build)(struct lab *lab, struct candidate *candidate);
    /* The same for the trainings. Only a candidate that takes the lead gets this. */
    bool (*compare_trainings)(struct lab *lab, struct candidate *candidate);
    /* That, unless it has been done, and the user's tests: for the first leader and the last. */
    bool (*vet)(struct lab *lab, struct candidate *candidate);
    /* Runs each benchmark once for each reading: in this order, or at once if `together`. */
    bool (*run)(struct lab *lab, struct reading *readings, size_t count, bool together);
    /* Keeps notes for the next run. That gets them if its key, baseline and trainings are the same.
     */
    bool (*remember)(struct lab *lab, const struct strings *key, const struct strings *notes);
    struct strings (*recall)(struct lab *lab, const struct strings *key);
};

struct lab {
    const struct optimize_options *options;
    const struct lab_work *work;
    compiler_list compilers;         /* those to try; the first is the default */
    compiler_list spares;            /* for when none of those gives the same program */
    const struct step *profile_step; /* what "pgo" stands for in the plain recipes */
    VEC(struct gauge) gauges;
    bool side_by_side;    /* some benchmark can run together */
    bool nothing_to_time; /* more rounds than the fewest would show nothing */
    struct run_facts facts;
    double started;
    double slight_seconds;   /* of building, that moves with little promise have been given */
    unsigned builds_in_vain; /* for plain recipes that were all ruled out; the effort spares them */

    candidate_list candidates; /* the baseline first */
    struct report report;
};

static inline struct candidate *baseline_of(const struct lab *lab)
{
    return lab->candidates.at[0];
}

static inline bool may_win(const struct candidate *candidate)
{
    return !candidate->out && !candidate->lacks;
}

/* Adds a candidate that has not been built yet. */
struct candidate *lab_add(struct lab *lab, const struct recipe *recipe);
/* Puts a candidate out, for the recorded failure. */
void lab_put_out(struct candidate *candidate, enum candidate_status status);

/* Notes in the report, once, that something was left out for the recorded failure. */
void lab_skip(struct lab *lab, const char *what);
/* Adds a warning to the report, once. */
void lab_warn(struct lab *lab, const char *text);

/* Whether this run may add the step to a recipe. */
bool options_permit_step(const struct optimize_options *options, const struct step *step);
