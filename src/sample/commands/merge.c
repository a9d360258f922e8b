/* merge --sample. One input is in memory at a time, beside the sum. */
#include "base/io/lines.h"
#include "profile/commands/filter.h"
#include "profile/commands/remap.h"
#include "sample/format/read.h"
#include "sample/format/write.h"
#include "sample/transform.h"

#include <inttypes.h>
#include <math.h>

static bool check_kind(const struct sample_profile *profile, const struct sample_reader *reader,
                       const char *path)
{
    if (!profile->functions.count || !reader->functions.count)
        return true;
    if (profile->traits.probes != reader->traits.probes)
        return fail("cannot merge '%s': a probe-based profile does not mix with one of lines",
                    path);
    if (profile->traits.contexts != reader->traits.contexts)
        return fail("cannot merge '%s': a context-sensitive profile does not mix with a plain one",
                    path);
    return true;
}

static bool read_inputs(const struct sample_merge_options *options, struct sample_profile *profile)
{
    size_t skipped = 0;
    for (size_t i = 0; i < options->input_count; i++) {
        const struct merge_input *input = &options->inputs[i];
        struct sample_reader reader = {profile, .discriminator_bits = options->discriminator_bits};
        bool sound = reader_read(&reader, input->path);
        bool ok = sound ? check_kind(profile, &reader, input->path)
                        : options->failure_mode != SAMPLE_FAIL_ANY;
        if (ok && sound)
            reader_deliver(&reader, input->weight, input->path);
        reader_free(&reader);
        if (!ok)
            return false;
        if (!sound)
            warn("%s", failure_text());
        skipped += !sound;
    }
    if (skipped == options->input_count && options->failure_mode != SAMPLE_FAIL_NEVER)
        return fail("no profile can be merged");
    if (skipped)
        warn("skipped %zu of %zu inputs", skipped, options->input_count);
    return true;
}

struct remapping {
    struct sample_profile *profile;
    struct remap names;
};

static struct sample_name *remapped(void *context, struct sample_name *name)
{
    struct remapping *remapping = context;
    const char *text = remap_find(&remapping->names, name->text, name->length);
    return text ? sample_name(remapping->profile, text, strlen(text)) : name;
}

static bool apply_remapping(const char *path, struct sample_profile *profile)
{
    struct remapping remapping = {.profile = profile};
    if (!remap_read(path, &remapping.names))
        return false;
    sample_rename(profile, remapped, &remapping);
    return true;
}

static bool apply_filter(const struct sample_merge_options *options, struct sample_profile *profile)
{
    struct filter filter;
    if (!filter_open(&filter, options->function, options->no_function))
        return false;
    /* A hashed name can only be matched whole. */
    const char *wanted = options->function, *unwanted = options->no_function;
    struct sample_function *named = wanted ? sample_find(profile, wanted, strlen(wanted)) : NULL;
    struct sample_function *barred =
        unwanted ? sample_find(profile, unwanted, strlen(unwanted)) : NULL;
    size_t kept = 0, count = profile->functions.count;
    for (size_t i = 0; i < count; i++) {
        struct sample_function *function = profile->functions.at[i];
        if (function != barred && ((function == named && function->name->hash) ||
                                   filter_keeps(&filter, function->name->text))) {
            profile->functions.at[i] = profile->functions.at[kept];
            profile->functions.at[kept++] = function;
        }
    }
    sample_truncate(profile, kept);
    filter_close(&filter, count - kept, count);
    return true;
}

static bool add_symbol(void *profile, const char *line, size_t length)
{
    sample_add_symbol(profile, sample_name(profile, line, length));
    return true;
}

static void drop_symbols(struct sample_profile *profile)
{
    while (profile->symbols.count)
        profile->symbols.at[--profile->symbols.count]->is_symbol = false;
}

/* Drops the coldest functions by LLVM's rule, which takes them to be the smallest. */
static bool shrink(const struct sample_merge_options *options, struct sample_profile *profile)
{
    for (size_t count; (count = profile->functions.count);) {
        uint64_t size;
        if (!sample_measure(profile, &options->format, &size))
            return fail_context("cannot write '%s'", options->output);
        if (size <= options->size_limit)
            return true;
        double share = (double)options->size_limit / size;
        size_t kept = lround(count * share * share);
        sample_truncate(profile, kept < count ? kept : count - 1);
    }
    return fail("no function fits in %" PRIu64 " bytes", options->size_limit);
}

static bool merge(const struct sample_merge_options *options, struct sample_profile *profile)
{
    if (!read_inputs(options, profile))
        return false;
    sample_resolve_hashes(profile, profile);
    if (options->remapping_file && !apply_remapping(options->remapping_file, profile))
        return false;
    sample_reduce_cold_contexts(profile, options->merge_cold_contexts, options->trim_cold_contexts,
                                options->cold_context_depth);
    if (options->layout == SAMPLE_LAYOUT_FLAT)
        sample_flatten(profile);
    else if (options->layout == SAMPLE_LAYOUT_NEST)
        sample_nest(profile);
    if (options->drop_symbol_list)
        drop_symbols(profile);
    profile->traits.partial |= options->partial;
    if ((options->function || options->no_function) && !apply_filter(options, profile))
        return false;
    if (options->symbol_list && !lines_each(options->symbol_list, add_symbol, profile))
        return false;
    if (options->size_limit && !shrink(options, profile))
        return false;
    return sample_write(profile, &options->format, options->output);
}

bool sample_merge(const struct sample_merge_options *options)
{
    struct sample_profile profile = {0};
    bool ok = merge(options, &profile);
    sample_free(&profile);
    return ok;
}
