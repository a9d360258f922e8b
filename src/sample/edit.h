/* Building and changing a sample profile. Counts saturate. */
#pragma once

#include "sample/sample.h"

typedef VEC(struct sample_entry) entry_vec;
typedef VEC(struct sample_name *) name_vec;

/* What went wrong while functions were summed. The sum is still usable. */
enum sample_trouble { SAMPLE_OVERFLOW = 1, SAMPLE_CHECKSUM_DIFFERS = 2 };

/* The profile's one copy of a name, made if need be. */
struct sample_name *sample_name(struct sample_profile *profile, const char *text, size_t length);
struct sample_name *sample_hashed_name(struct sample_profile *profile, uint64_t hash);
/* Each frame has a function's name and the place of its call. The last one's place is ignored. */
struct sample_name *sample_context(struct sample_profile *profile,
                                   const struct sample_entry *frames, size_t count);

void sample_add_symbol(struct sample_profile *profile, struct sample_name *name);

/* The function itself, without its callers. */
struct sample_name *name_leaf(struct sample_name *name);
uint64_t name_md5(const struct sample_name *name);
/* LLVM's order. */
int name_compare(const struct sample_name *a, const struct sample_name *b);
/* For qsort, on pointers to names. */
int name_order(const void *a, const void *b);
int entry_compare(const struct sample_entry *a, const struct sample_entry *b);

static inline uint64_t count_add(uint64_t a, uint64_t b)
{
    return a + b < a ? UINT64_MAX : a + b;
}

struct sample_function *function_new(struct arena *arena, struct sample_name *name);
/* The top-level function of this name, made empty if need be. */
struct sample_function *sample_function(struct sample_profile *profile, struct sample_name *name);

/* Appending leaves a list out of order, until function_settle(). */
void list_append(struct arena *arena, struct sample_list *list, struct sample_entry entry);
/* A list that holds a copy of the entries. */
struct sample_list list_copy(struct arena *arena, const struct sample_entry *entries, size_t count);
/* The part of a settled list that is at `place`. */
struct sample_list list_at(const struct sample_list *list, uint64_t place);
/* The entry of a settled list, or NULL. */
struct sample_entry *list_find(const struct sample_list *list, uint64_t place,
                               struct sample_name *name);

/* These return a set of `enum sample_trouble`. */

/* Sorts the function's own lists and sums repeated entries. Its inlinees are already settled. */
unsigned function_settle(struct arena *arena, struct sample_function *function);
/* Adds `weight` times `from`, which stays as it is, to `to`. Both are settled. */
unsigned function_add(struct arena *arena, struct sample_function *to,
                      const struct sample_function *from, uint64_t weight);

/* How often the function was entered, judged by its first line. */
uint64_t function_entry_count(const struct sample_function *function);
