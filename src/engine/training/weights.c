#include "engine/training/weights.h"

#include "base/io/folder.h"
#include "collect/gathered.h"
#include "profile/merge.h"
#include "profile/read.h"
#include "profile/write.h"
#include "sample/commands.h"
#include "sample/sample.h"
#include "toolchain/profiles/gcov.h"

#include <math.h>

/* Counts are multiplied by whole numbers. With this as the least, shares are right to 1%. */
static const double LEAST_FACTOR = 50;
/* Far below where counters, and the sums that compilers take of them, overflow. */
static const double LARGEST_TOTAL = 1e16;

static bool total_of_counts(const char *path, double *total)
{
    struct profile profile = {0};
    bool ok = profile_read(&profile, path);
    *total = (double)profile_total(&profile);
    profile_free(&profile);
    return ok;
}

static bool sum_counts(const struct merge_input *inputs, size_t count,
                       const struct step_context *context)
{
    struct merger *merger = merger_new(&(struct merge_options){0});
    struct write_options options = {
        .version = indexed_version_for_llvm((unsigned)context->compiler->major)};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        struct merge_verdict verdict = merger_add(merger, inputs[i].path, inputs[i].weight);
        ok = verdict.outcome == MERGE_ADDED || merge_verdict_fail(&verdict);
    }
    ok = ok && profile_write(merger_profile(merger), context->gathered, &options);
    merger_free(merger);
    return ok;
}

static bool total_of_gcov(const char *path, double *total)
{
    gcov_functions functions = {0};
    bool ok = gcov_read_folder(path, &functions);
    for (size_t i = 0; i < functions.count; i++)
        *total += (double)functions.at[i].count;
    vec_free(&functions);
    return ok;
}

static bool sum_gcov(const struct merge_input *inputs, size_t count,
                     const struct step_context *context)
{
    for (size_t i = 0; i < count; i++)
        if (!gathered_add(context->gathered, inputs[i].path, inputs[i].weight))
            return false;
    return true;
}

static bool total_of_samples(const char *path, double *total)
{
    struct sample_profile profile = {0};
    bool ok = sample_read(path, &profile);
    for (size_t i = 0; i < profile.functions.count; i++)
        *total += (double)profile.functions.at[i]->total;
    sample_free(&profile);
    return ok;
}

static bool sum_samples(const struct merge_input *inputs, size_t count,
                        const struct step_context *context)
{
    bool gcc = context->compiler->kind == COMPILER_GCC;
    return sample_merge(&(struct sample_merge_options){
        .inputs = inputs,
        .input_count = count,
        .output = context->gathered,
        .format.encoding = gcc ? SAMPLE_GCOV : SAMPLE_EXTBINARY,
    });
}

struct kind {
    bool (*total)(const char *path, double *total);
    bool (*sum)(const struct merge_input *inputs, size_t count, const struct step_context *context);
};

static struct kind kind_of(const struct step_context *context)
{
    if (context->training->training == TRAINING_SAMPLES)
        return (struct kind){total_of_samples, sum_samples};
    if (context->compiler->kind == COMPILER_GCC)
        return (struct kind){total_of_gcov, sum_gcov};
    return (struct kind){total_of_counts, sum_counts};
}

bool weights_add_up(const weighted_parts *parts, const struct step_context *context)
{
    if (parts->count == 1)
        return folder_move(parts->at[0].path, context->gathered);
    struct kind kind = kind_of(context);
    double *totals = forever_alloc(parts->count * sizeof *totals);
    double counts_per_weight = 0, all_weights = 0;
    for (size_t i = 0; i < parts->count; i++) {
        if (!kind.total(parts->at[i].path, &totals[i]))
            return false;
        counts_per_weight = fmax(counts_per_weight, LEAST_FACTOR * totals[i] / parts->at[i].weight);
        all_weights += parts->at[i].weight;
    }
    counts_per_weight = fmin(counts_per_weight, LARGEST_TOTAL / all_weights);
    struct merge_input *inputs = forever_alloc(parts->count * sizeof *inputs);
    for (size_t i = 0; i < parts->count; i++) {
        double factor = counts_per_weight * parts->at[i].weight / fmax(totals[i], 1);
        inputs[i] = (struct merge_input){parts->at[i].path, (uint64_t)fmax(round(factor), 1)};
    }
    return kind.sum(inputs, parts->count, context);
}
