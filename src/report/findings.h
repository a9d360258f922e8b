/* What a report concludes, worded once for the page and the terminal. Text lives until exit. */
#pragma once

#include "report/report.h"

struct findings {
    const struct report_candidate *baseline, *winner; /* never NULL: empty ones stand in */
    enum verdict verdict;                             /* on the goal's measure */
    const char *headline;                             /* "lua runs 15.2% faster" */
    const char *detail;                               /* sentences: the recipe and the interval */
    const char *same;                  /* "same output on 3 workloads, same 412 exports", or NULL */
    const series *old_runs, *new_runs; /* the runs behind the gain */
    struct strings cautions;           /* the warnings, and what the facts call for */
    const char *reach;                 /* how much of the program the training reached, or NULL */
    const char *machine, *date; /* where and when; the machine is its processor, not its name */
};

struct findings findings_of(const struct report *report);

struct status_names {
    const char *key;   /* in report.json */
    const char *label; /* for people */
    bool failed;
};

const struct status_names *status_names(enum candidate_status status);

/* "+4.2%" for a change from `old` to `new`; NULL unless both are known. */
const char *format_change(double old, double new);
/* A number of seconds or bytes; NULL if it is 0, which stands for "not known". */
const char *known_duration(double seconds);
const char *known_size(uint64_t bytes);
/* Whether the benchmarks have more to show than the headline does. */
bool has_benchmark_table(const struct report *report);

const char *function_label(const struct report_function *function);
const char *benchmark_label(const struct report_benchmark *benchmark);
/* A time or a score; NULL if it is not known. */
const char *benchmark_value(const struct report_benchmark *benchmark, double value);
const char *time_label(const struct report_time *time);
const char *place_name(enum place place);
const char *coverage_sentence(const struct report_coverage *coverage);
