/* Where the CPU time of one run went. Samples divide the time in user space, and the kernel's own
 * accounts give the rest. Everything here lives until exit. */
#pragma once

#include "base/text.h"
#include "measure/runner.h"
#include "report/report.h"
#include "sample/record/recording.h"

enum { BREAKDOWN_RATE = 2999 };

struct spent {
    const char *name;
    const char *file; /* for a function: the name of its program or library */
    enum place place;
    double share; /* of all the CPU time */
};

typedef VEC(struct spent) spent_list;

/* Zeroed means that nothing is known. Both lists have the largest first. */
struct breakdown {
    double cpu_seconds;
    spent_list files;     /* programs, libraries, and the kernel */
    spent_list functions; /* those that have names */
};

/* `made` are the build's own files, sorted. The sampled files must be in place. A run that was too
 * short to tell gives nothing. */
struct breakdown breakdown_of(const struct recording *recording, const struct run_cost *cost,
                              const struct strings *made);

/* Adds `part` to `total`, in which it gets the share `weight`. */
void breakdown_add(struct breakdown *total, const struct breakdown *part, double weight);

/* The share of the files in this place whose names match one of the NULL-ended patterns. */
double breakdown_share(const struct breakdown *breakdown, enum place place,
                       const char *const *patterns);

/* The entry with the same name and file as `like`, or NULL. */
struct spent *spent_find(const spent_list *list, const struct spent *like);
