/* An instrumentation profile in memory. read.h, merge.h and write.h move it to and from files. */
#pragma once

#include "base/memory.h"
#include "base/table.h"
#include "profile/names.h"

#include <string.h>

/* The high bits of a file's version word. */
#define PROFILE_LOOP_ENTRIES (1ULL << 55)
#define PROFILE_IR (1ULL << 56) /* clear for clang's front-end instrumentation */
#define PROFILE_CONTEXT_SENSITIVE (1ULL << 57)
#define PROFILE_ENTRY_FIRST (1ULL << 58)
#define PROFILE_DEBUG_CORRELATED (1ULL << 59)
#define PROFILE_BYTE_COVERAGE (1ULL << 60)
#define PROFILE_ENTRY_ONLY (1ULL << 61)
#define PROFILE_MEMPROF (1ULL << 62)
#define PROFILE_TEMPORAL (1ULL << 63)

/* Sums saturate at COUNT_MAX. The two values above it, as a first counter, mark a function whose
 * heat is known but not its counts. */
#define COUNT_MAX (UINT64_MAX - 2)
#define COUNT_PSEUDO_WARM (UINT64_MAX - 1)
#define COUNT_PSEUDO_HOT UINT64_MAX

enum value_kind { VALUE_CALL_TARGET, VALUE_MEMORY_SIZE, VALUE_VTABLE, VALUE_KINDS };

/* For a call target or a vtable, `value` is the hash of its name, or 0 if it is unknown. A site
 * may hold several zeros, one for each unknown target. */
struct value {
    uint64_t value, count;
};

/* In no useful order: see site_ranked(). */
struct site {
    struct value *values;
    uint32_t count, capacity;
};

/* One function's counts. Its name and its hash together identify it. */
struct record {
    const char *name; /* NUL-ended; "file;name" or "file:name" for a static function */
    uint64_t name_hash;
    uint32_t name_length;
    uint32_t counter_count; /* at least 1 */
    uint64_t hash;          /* of the function's control flow */
    uint64_t *counters;
    uint8_t *bitmap;    /* MC/DC test vectors */
    struct site *sites; /* all kinds, in the order of enum value_kind */
    uint32_t bitmap_size : 31;
    uint32_t summed : 1; /* several records were added up, and each site is sorted by value */
    uint32_t site_counts[VALUE_KINDS];
};

/* Each name once, in the order of arrival. Zeroed means empty. */
struct name_set {
    VEC(struct name) names;
    struct table positions; /* from a name's hash to its position plus 1 */
};

/* The order in which one run first entered its functions. */
struct trace {
    uint64_t weight;
    uint64_t *name_hashes; /* on the heap */
    size_t count;
};

enum profile_format { FORMAT_UNKNOWN, FORMAT_EMPTY, FORMAT_RAW, FORMAT_INDEXED, FORMAT_TEXT };

/* Zeroed means empty. It owns all that it points to. */
struct profile {
    uint64_t flags; /* PROFILE_* */
    VEC(struct record) records;
    struct name_set binary_ids, vtable_names;
    struct name_set target_names; /* the call targets that a text profile spells out */
    VEC(struct trace) traces;
    uint64_t traces_seen; /* how many runs the traces are a sample of */

    /* The versions of the files that it came from, as bit sets. */
    uint32_t raw_versions, indexed_versions;

    struct arena arena;
    VEC(void *) blocks;     /* on the heap, where records also point */
    struct table positions; /* of the records that profile_add() knows, plus 1 */
    size_t next;            /* the position after the record last found */
};

void profile_free(struct profile *profile);

/* Appends a copy of `record`, without looking for an earlier one. */
struct record *profile_append(struct profile *profile, const struct record *record);

/* Lets profile_add() and profile_find() know all the records. Returns false, and lets them know
 * none, if two have the same name and hash. */
bool profile_index(struct profile *profile);

/* What profile_add() ran into, as a bit set. */
enum clash {
    CLASH_COUNTERS = 1, /* another number of counters, or pseudo with real: nothing was added */
    CLASH_BITMAP = 2,   /* another size of bitmap: only the counters were added */
    CLASH_SITES = 4,    /* another number of sites: the values of that kind were not added */
    CLASH_OVERFLOW = 8, /* a count saturated */
};

/* Adds `weight` times `record` to the one with its name and hash, or to a new one. It may reorder
 * the values of `record`. Records put in by profile_append() are not found. */
unsigned profile_add(struct profile *profile, const struct record *record, uint64_t weight);
/* As profile_add() with weight 1 for each record of `from`, into a profile without records, but it
 * takes over their memory instead of copying it. Does nothing, and returns false, if two records
 * have the same name and hash. */
bool profile_adopt_records(struct profile *profile, struct profile *from);
/* A hint that this name and hash will soon be added or looked for. */
__attribute__((always_inline)) static inline void profile_expect(const struct profile *profile,
                                                                 uint64_t name_hash, uint64_t hash)
{
    table_prefetch(&profile->positions, name_hash + hash);
}
/* In a profile from profile_read() or a merger. NULL if there is none. */
struct record *profile_find(const struct profile *profile, uint64_t name_hash, uint64_t hash);
/* The same, but it first tries the record after the last that it found: profiles of one program
 * mostly list its functions in the same order. */
struct record *profile_find_next(struct profile *profile, uint64_t name_hash, uint64_t hash);

/* Removes the records for which `keep` is false. */
void profile_filter(struct profile *profile, bool (*keep)(void *context, const struct record *),
                    void *context);

/* Asks `rename` about each function and vtable. To change a name, it appends the new one to the
 * empty `renamed` and returns true. Call targets and traces follow, and records that come to have
 * the same name and hash are added up. */
void profile_rename(struct profile *profile,
                    bool (*rename)(void *context, const char *name, struct buffer *renamed),
                    void *context);

/* The sum of all counters, saturating. */
uint64_t profile_total(const struct profile *profile);

/* A table for symbol_find(), of the functions, targets and vtables. Free it with table_free(). */
struct table profile_symbols(const struct profile *profile);
/* The name that has this hash, or NULL. */
static inline const char *symbol_find(const struct table *symbols, uint64_t name_hash)
{
    return table_get(symbols, name_hash).pointer;
}

/* Copies the name into `arena` if it is new. Returns its hash. */
uint64_t name_set_add(struct name_set *set, struct arena *arena, const void *text, size_t length);
void name_set_extend(struct name_set *set, struct arena *arena, const struct name_set *more);
/* Adds the names of a names section. */
bool name_set_unpack(struct name_set *set, struct arena *arena, const uint8_t *section,
                     size_t size);
/* A sorted copy of the array, on the heap. */
struct name *name_set_sorted(const struct name_set *set);
void name_set_free(struct name_set *set);

static inline bool records_share_name(const struct record *a, const struct record *b)
{
    return a == b || (a->name_hash == b->name_hash && a->name_length == b->name_length &&
                      memcmp(a->name, b->name, a->name_length) == 0);
}

static inline bool record_is_pseudo(const struct record *record)
{
    return record->counters[0] > COUNT_MAX;
}

/* Whether both have real counts, and the same numbers of counters and sites. */
static inline bool records_share_shape(const struct record *a, const struct record *b)
{
    return a->counter_count == b->counter_count && !record_is_pseudo(a) && !record_is_pseudo(b) &&
           memcmp(a->site_counts, b->site_counts, sizeof a->site_counts) == 0;
}

/* Whether it comes from the second, context-sensitive pass. Only for IR profiles. */
static inline bool record_is_context_sensitive(const struct record *record)
{
    return record->hash >> 60 & 1;
}

/* The first of its `site_counts[kind]` sites of this kind. */
static inline struct site *record_sites(const struct record *record, enum value_kind kind)
{
    size_t before =
        (kind > 0 ? record->site_counts[0] : 0) + (size_t)(kind > 1 ? record->site_counts[1] : 0);
    return before ? record->sites + before : record->sites;
}

/* How many items ahead a loop asks for what it will need. */
enum { PREFETCH_AHEAD = 8 };

/* For a loop that is at `records[i]` and follows them all over memory. */
__attribute__((always_inline)) static inline void
records_prefetch(const struct record *const *records, size_t i, size_t count)
{
    if (i + 2 * PREFETCH_AHEAD >= count)
        return;
    const struct record *far = records[i + 2 * PREFETCH_AHEAD], *near = records[i + PREFETCH_AHEAD];
    __builtin_prefetch(far);
    __builtin_prefetch(&far->site_counts[VALUE_KINDS - 1]);
    __builtin_prefetch(near->counters);
    __builtin_prefetch(near->name);
    __builtin_prefetch(near->name + near->name_length);
    __builtin_prefetch(near->sites ? (const void *)near->sites : near);
}

static inline size_t record_site_total(const struct record *record)
{
    return (size_t)record->site_counts[0] + record->site_counts[1] + record->site_counts[2];
}

/* Replaces each counter and each count of a value by `map` of it. */
void record_map_counts(struct record *record, uint64_t (*map)(uint64_t count, const void *context),
                       const void *context);

/* The largest counter, and the saturating sum of them. Both are 0 for a pseudo count. */
uint64_t record_hottest(const struct record *record);
uint64_t record_total(const struct record *record);

enum { SITE_MAX_VALUES = 255 };

/* Fills `ranked` with the most frequent values, by falling count, and returns how many. */
size_t site_ranked(const struct site *site, struct value ranked[SITE_MAX_VALUES]);
