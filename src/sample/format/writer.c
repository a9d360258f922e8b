#include "sample/format/writer.h"

static int most_frequent_first(const void *a, const void *b)
{
    const struct sample_entry *x = a, *y = b;
    return x->count != y->count ? (x->count > y->count ? -1 : 1) : name_compare(x->name, y->name);
}

struct sample_list targets_by_count(const struct sample_list *list, uint32_t *next, uint64_t place,
                                    entry_vec *scratch)
{
    uint32_t first = *next;
    while (*next < list->count && list->at[*next].place == place)
        ++*next;
    uint32_t count = *next - first;
    if (count <= 1)
        return (struct sample_list){count ? list->at + first : NULL, count, 0};
    vec_reserve(scratch, count);
    memcpy(scratch->at, list->at + first, count * sizeof *scratch->at);
    qsort(scratch->at, count, sizeof *scratch->at, most_frequent_first);
    return (struct sample_list){scratch->at, count, 0};
}

static void mark_names(const struct sample_function *function, bool vtables)
{
    function->name->index = 1;
    for (uint32_t i = 0; i < function->name->frame_count; i++)
        function->name->frames[i].name->index = 1;
    for (uint32_t i = 0; i < function->calls.count; i++)
        function->calls.at[i].name->index = 1;
    for (uint32_t i = 0; vtables && i < function->vtables.count; i++)
        function->vtables.at[i].name->index = 1;
    for (uint32_t i = 0; i < function->inlinees.count; i++)
        mark_names(function->inlinees.at[i].callee, vtables);
}

name_vec number_names(struct sample_profile *profile, bool vtables)
{
    for (size_t i = 0; i < profile->names.count; i++)
        profile->names.at[i]->index = 0;
    for (size_t i = 0; i < profile->functions.count; i++)
        mark_names(profile->functions.at[i], vtables);
    name_vec used = {0};
    for (size_t i = 0; i < profile->names.count; i++)
        if (profile->names.at[i]->index && !profile->names.at[i]->frames)
            vec_push(&used, profile->names.at[i]);
    vec_sort(&used, name_order);
    for (size_t i = 0; i < used.count; i++)
        used.at[i]->index = i;
    return used;
}
