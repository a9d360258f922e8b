/* Figures of a sample profile. */
#include "sample/edit.h"
#include "sample/transform.h"

typedef VEC(uint64_t) count_vec;

static void gather(const struct sample_function *function, count_vec *counts)
{
    vec_reserve(counts, counts->count + function->lines.count);
    for (uint32_t i = 0; i < function->lines.count; i++)
        counts->at[counts->count++] = function->lines.at[i].count;
    for (uint32_t i = 0; i < function->inlinees.count; i++)
        if (!(function->inlinees.at[i].callee->attributes & SAMPLE_COPIED_TO_BASE))
            gather(function->inlinees.at[i].callee, counts);
}

static struct sample_summary summarise(struct sample_function *const *functions, size_t count)
{
    count_vec counts = {0};
    uint64_t max_head = 0;
    for (size_t i = 0; i < count; i++) {
        max_head = functions[i]->head > max_head ? functions[i]->head : max_head;
        gather(functions[i], &counts);
    }
    struct sample_summary summary;
    summary_default_cutoffs(summary.cutoffs);
    summary.figures = summarize_counts(counts.at, counts.count, summary.cutoffs, SUMMARY_CUTOFFS);
    summary.figures.functions = count;
    summary.figures.max_first = max_head;
    summary.figures.max_internal = 0;
    vec_free(&counts);
    return summary;
}

struct sample_summary sample_summarise(const struct sample_profile *profile)
{
    if (!profile->traits.contexts)
        return summarise(profile->functions.at, profile->functions.count);
    struct arena arena = {0};
    VEC(struct sample_function *) sums = {0};
    for (size_t i = 0; i < profile->functions.count; i++) {
        struct sample_name *leaf = name_leaf(profile->functions.at[i]->name);
        if (leaf->index >= sums.count || sums.at[leaf->index]->name != leaf) {
            leaf->index = sums.count;
            vec_push(&sums, function_new(&arena, leaf));
        }
        function_add(&arena, sums.at[leaf->index], profile->functions.at[i], 1);
    }
    struct sample_summary summary = summarise(sums.at, sums.count);
    vec_free(&sums);
    arena_free(&arena);
    return summary;
}

static void add_figures(const struct sample_function *function, uint64_t threshold,
                        struct line_figures *figures)
{
    for (uint32_t i = 0; i < function->lines.count; i++) {
        uint64_t count = function->lines.at[i].count;
        figures->sum += count;
        figures->max = count > figures->max ? count : figures->max;
        figures->hot += count >= threshold;
    }
    for (uint32_t i = 0; i < function->inlinees.count; i++)
        add_figures(function->inlinees.at[i].callee, threshold, figures);
}

struct line_figures function_figures(const struct sample_function *function, uint64_t threshold)
{
    struct line_figures figures = {0};
    add_figures(function, threshold, &figures);
    return figures;
}
