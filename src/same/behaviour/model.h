/* The baseline's runs of one workload, and how another run is set against them. */
#pragma once

#include "same/behaviour/behaviour.h"
#include "same/behaviour/shapes.h"
#include "same/behaviour/store.h"
#include "same/behaviour/watch.h"

/* A stream or a file, as a run left it. */
struct product {
    struct written file; /* a stream has no path */
    struct content content;
};

enum { STREAMS = 2 };

struct observation {
    int status;
    double seconds;
    VEC(struct product) products; /* the streams, then the files in the order of their paths */
    struct arena arena;
};

struct model {
    struct observation *runs[MAX_RUNS - 1];
    size_t count;
    struct store store;
    struct circumstances known;
    const char *root; /* paths are shown relative to it */
};

/* The difference is not led by the workload's name. Fails if the store cannot be read. */
bool model_compare(const struct model *model, const struct observation *run,
                   struct behaviour_verdict *verdict);
