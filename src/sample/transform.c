/* Each rearrangement takes the functions out of the profile, and puts their new forms back. */
#include "sample/transform.h"

#include "base/diag.h"
#include "sample/edit.h"

#include <string.h>

typedef VEC(struct sample_function *) function_vec;

void sample_truncate(struct sample_profile *profile, size_t count)
{
    while (profile->functions.count > count)
        profile->functions.at[--profile->functions.count]->name->function = NULL;
}

/* Hottest first, so that what depends on their order does not depend on the inputs'. */
static function_vec take_functions(struct sample_profile *profile)
{
    sample_sort(profile);
    function_vec taken = {profile->functions.at, profile->functions.count, 0};
    sample_truncate(profile, 0);
    profile->functions.at = NULL;
    profile->functions.capacity = 0;
    return taken;
}

static void put_back(struct sample_profile *profile, struct sample_name *name,
                     struct sample_function *function)
{
    if (!name->function) {
        function->name = name;
        name->function = function;
        vec_push(&profile->functions, function);
    } else if (function_add(&profile->arena, name->function, function, 1) &
               SAMPLE_CHECKSUM_DIFFERS) {
        warn("skipped samples of %s: they have different checksums", name->text);
    }
}

static uint64_t count_subtract(uint64_t a, uint64_t b)
{
    return a > b ? a - b : 0;
}

static void flatten_function(struct sample_profile *profile, const struct sample_function *function)
{
    struct arena *arena = &profile->arena;
    struct sample_function own = *function, calls = {.name = function->name};
    own.inlinees = (struct sample_list){0};
    for (uint32_t i = 0; i < function->inlinees.count; i++) {
        const struct sample_entry *inlinee = &function->inlinees.at[i];
        uint64_t entries = function_entry_count(inlinee->callee);
        list_append(arena, &calls.lines,
                    (struct sample_entry){.place = inlinee->place, .count = entries});
        list_append(arena, &calls.calls,
                    (struct sample_entry){inlinee->place, inlinee->name, .count = entries});
        own.total = count_add(count_subtract(own.total, inlinee->callee->total), entries);
    }
    function_settle(arena, &calls);
    struct sample_function *flat = sample_function(profile, function->name);
    if (flat->checksum)
        own.checksum = flat->checksum;
    calls.checksum = own.checksum;
    function_add(arena, flat, &own, 1);
    function_add(arena, flat, &calls, 1);
    flat->head = function_entry_count(flat);
    for (uint32_t i = 0; i < function->inlinees.count; i++)
        flatten_function(profile, function->inlinees.at[i].callee);
}

void sample_flatten(struct sample_profile *profile)
{
    function_vec old = take_functions(profile);
    for (size_t i = 0; i < old.count; i++) {
        if (profile->traits.contexts) {
            old.at[i]->attributes = 0;
            put_back(profile, name_leaf(old.at[i]->name), old.at[i]);
        } else {
            flatten_function(profile, old.at[i]);
        }
    }
    profile->traits.contexts = false;
    vec_free(&old);
}

static int deepest_first(const void *a, const void *b)
{
    const struct sample_name *x = (*(struct sample_function *const *)a)->name;
    const struct sample_name *y = (*(struct sample_function *const *)b)->name;
    return x->frame_count != y->frame_count ? (x->frame_count > y->frame_count ? -1 : 1)
                                            : name_compare(x, y);
}

static void list_remove(struct sample_list *list, struct sample_entry *first, uint32_t count)
{
    list->count -= count;
    if (count)
        memmove(first, first + count, (list->at + list->count - first) * sizeof *first);
}

/* Returns how many of the line's samples went with the call. */
static uint64_t remove_call(struct sample_function *caller, uint64_t place,
                            struct sample_name *callee)
{
    struct sample_entry *line = list_find(&caller->lines, place, NULL);
    struct sample_entry *call = list_find(&caller->calls, place, callee);
    uint64_t removed = 0;
    if (line && call) {
        removed = call->count < line->count ? call->count : line->count;
        line->count -= removed;
        list_remove(&caller->calls, call, 1);
    }
    if (line && !line->count) {
        struct sample_list others = list_at(&caller->calls, place);
        list_remove(&caller->calls, others.at, others.count);
        list_remove(&caller->lines, line, 1);
    }
    return removed;
}

void sample_nest(struct sample_profile *profile)
{
    if (!profile->traits.contexts)
        return;
    struct sample_function **callers = xcalloc(profile->functions.count, sizeof *callers);
    vec_sort(&profile->functions, deepest_first);
    function_vec old = {0};
    for (size_t i = 0; i < profile->functions.count; i++) {
        const struct sample_name *context = profile->functions.at[i]->name;
        if (context->frame_count > 1)
            callers[i] =
                sample_context(profile, context->frames, context->frame_count - 1)->function;
        vec_push(&old, profile->functions.at[i]);
    }
    sample_truncate(profile, 0);
    for (size_t i = 0; i < old.count; i++) {
        struct sample_function *function = old.at[i], *caller = callers[i];
        struct sample_name *context = function->name;
        function_settle(&profile->arena, function);
        function->name = name_leaf(context);
        if (!caller) {
            put_back(profile, function->name, function);
            continue;
        }
        uint64_t place = context->frames[context->frame_count - 2].place;
        list_append(&profile->arena, &caller->inlinees,
                    (struct sample_entry){place, function->name, .callee = function});
        caller->total = count_subtract(count_add(caller->total, function->total),
                                       remove_call(caller, place, function->name));
    }
    profile->traits.contexts = false;
    vec_free(&old);
    free(callers);
}

void sample_reduce_cold_contexts(struct sample_profile *profile, bool merge, bool trim,
                                 uint64_t depth)
{
    if (!profile->traits.contexts || (!merge && !trim))
        return;
    struct sample_summary summary = sample_summarise(profile);
    uint64_t threshold = summary_threshold(summary.cutoffs, SUMMARY_COLD_CUTOFF);
    function_vec old = take_functions(profile);
    for (size_t i = 0; i < old.count; i++) {
        struct sample_name *name = old.at[i]->name;
        bool cold = old.at[i]->total < threshold;
        if (cold && merge && depth && depth < name->frame_count)
            name = sample_context(profile, name->frames + name->frame_count - depth, depth);
        if (cold)
            old.at[i]->attributes = 0;
        if (!cold || merge)
            put_back(profile, name, old.at[i]);
    }
    vec_free(&old);
    sample_sort(profile);
    while (trim && profile->functions.count &&
           profile->functions.at[profile->functions.count - 1]->total < threshold)
        sample_truncate(profile, profile->functions.count - 1);
}

struct renamer {
    struct sample_profile *profile;
    struct sample_name *(*rename)(void *context, struct sample_name *name);
    void *context;
};

static void rename_entries(struct renamer *renamer, struct sample_list *list)
{
    for (uint32_t i = 0; i < list->count; i++)
        list->at[i].name = renamer->rename(renamer->context, list->at[i].name);
}

static void rename_inside(struct renamer *renamer, struct sample_function *function)
{
    rename_entries(renamer, &function->calls);
    rename_entries(renamer, &function->vtables);
    rename_entries(renamer, &function->inlinees);
    for (uint32_t i = 0; i < function->inlinees.count; i++) {
        function->inlinees.at[i].callee->name = function->inlinees.at[i].name;
        rename_inside(renamer, function->inlinees.at[i].callee);
    }
    function_settle(&renamer->profile->arena, function);
}

static struct sample_name *rename_top(struct renamer *renamer, struct sample_name *name)
{
    if (!name->frames)
        return renamer->rename(renamer->context, name);
    struct sample_list frames =
        list_copy(&renamer->profile->arena, name->frames, name->frame_count);
    rename_entries(renamer, &frames);
    return sample_context(renamer->profile, frames.at, frames.count);
}

void sample_rename(struct sample_profile *profile,
                   struct sample_name *(*rename)(void *context, struct sample_name *name),
                   void *context)
{
    struct renamer renamer = {profile, rename, context};
    function_vec old = take_functions(profile);
    for (size_t i = 0; i < old.count; i++) {
        rename_inside(&renamer, old.at[i]);
        put_back(profile, rename_top(&renamer, old.at[i]->name), old.at[i]);
    }
    vec_free(&old);
}

static struct sample_name *resolved(void *context, struct sample_name *name)
{
    const void *text = name->hash ? table_get(context, name->hash).pointer : NULL;
    return text ? (struct sample_name *)text : name;
}

void sample_resolve_hashes(struct sample_profile *profile, const struct sample_profile *known)
{
    if (!profile->hashed_names.count || !known->plain_names.count)
        return;
    struct table texts = {0};
    for (size_t i = 0, count = known->names.count; i < count; i++) {
        const struct sample_name *name = known->names.at[i];
        if (name->hash || name->frames)
            continue;
        table_put(&texts, name_md5(name))->pointer = sample_name(profile, name->text, name->length);
    }
    sample_rename(profile, resolved, &texts);
    table_free(&texts);
}
