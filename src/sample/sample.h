/* A sample profile in memory: for each function, how often each of its source lines ran, whom it
 * called from there, and the same for each function that was inlined into it. */
#pragma once

#include "base/map.h"
#include "base/memory.h"

#include <stdbool.h>
#include <stdint.h>

/* Inline stacks and calling contexts deeper than this are refused. */
enum { SAMPLE_MAX_DEPTH = 2000 };

/* A place in a function: lines past the function's first, and a discriminator. Places sort as
 * numbers. */
static inline uint64_t sample_place(uint32_t line, uint32_t discriminator)
{
    return (uint64_t)line << 32 | discriminator;
}

static inline uint32_t place_line(uint64_t place)
{
    return place >> 32;
}

static inline uint32_t place_discriminator(uint64_t place)
{
    return (uint32_t)place;
}

/* A profile holds each name once, so equal names are equal pointers. */
struct sample_name {
    const char *text; /* NUL-ended; for a hashed name, its hash in decimal */
    uint32_t length;
    uint32_t index;                    /* scratch for readers and writers */
    uint64_t hash;                     /* if only the name's MD5 is known, that; otherwise 0 */
    struct sample_function *function;  /* the top-level function of this name, or NULL */
    const struct sample_entry *frames; /* for a calling context, "main:3 @ f": outermost first */
    uint32_t frame_count;
    bool is_symbol; /* it is in the profile's `symbols` */
};

struct sample_entry {
    uint64_t place;
    struct sample_name *name; /* NULL for a line */
    union {
        uint64_t count;
        struct sample_function *callee; /* for an inlinee */
    };
};

/* In a profile, sorted by place and then name, without repeats. */
struct sample_list {
    struct sample_entry *at;
    uint32_t count, capacity;
};

enum sample_attribute {
    SAMPLE_SHOULD_INLINE = 2,
    SAMPLE_COPIED_TO_BASE = 4,
};

struct sample_function {
    struct sample_name *name; /* a calling context, in a context-sensitive profile */
    uint64_t total;           /* with its inlinees */
    uint64_t head;            /* calls into it */
    uint64_t checksum;        /* of its control flow, in a profile of pseudo-probes */
    uint32_t attributes;
    struct sample_list lines;
    struct sample_list calls;   /* each at a place that `lines` has */
    struct sample_list vtables; /* the types seen at virtual calls */
    struct sample_list inlinees;
};

struct sample_traits {
    bool contexts;       /* functions are keyed by calling context */
    bool probes;         /* places are pseudo-probes, not lines */
    bool preinlined;     /* attributes say what to inline */
    bool flow_sensitive; /* discriminators have bits from the code generator's passes */
    bool partial;        /* a function's absence does not make it cold */
    unsigned gcc;        /* the major version that it is meant for, or 0 */
};

/* Zeroed means empty. For one thread at a time. */
struct sample_profile {
    struct sample_traits traits;
    VEC(struct sample_function *) functions; /* in no order until sample_sort() */
    VEC(struct sample_name *) symbols;       /* the program's functions, sampled or not */
    VEC(struct sample_name *) names;
    struct map plain_names, hashed_names, context_names;
    struct arena arena;
};

/* Reads a file in any encoding, or "-", into an empty profile. */
bool sample_read(const char *path, struct sample_profile *profile);
void sample_free(struct sample_profile *profile);

/* The top-level function with this linkage name, also in a profile of hashed names, or NULL. */
struct sample_function *sample_find(const struct sample_profile *profile, const char *name,
                                    size_t length);

/* The top-level function that has the name of one in another profile, or NULL. */
struct sample_function *sample_find_twin(const struct sample_profile *profile,
                                         const struct sample_name *name);

/* Orders the functions by falling total, then name. */
void sample_sort(struct sample_profile *profile);

/* Leaves one function for each name: inlinees become calls, and contexts are summed. */
void sample_flatten(struct sample_profile *profile);
