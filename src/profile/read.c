#include "profile/read.h"

#include "profile/format/load.h"
#include "profile/format/raw.h"
#include "profile/merge.h"

static void take_block(struct profile *profile, struct buffer *block)
{
    vec_push(&profile->blocks, block->bytes);
    *block = (struct buffer){0};
}

static bool append_run(struct profile *profile, struct raw_run *run, const char *path)
{
    const struct raw_layout *layout = run->layout;
    if (run->values_missing)
        return fail("%s", RAW_VALUES_MISSING);
    take_block(profile, &run->layout->names);
    take_block(profile, &run->storage);
    take_block(profile, &run->value_storage);
    for (size_t i = 0; i < layout->functions.count; i++) {
        const struct raw_function *function = &layout->functions.at[i];
        enum raw_damage damage = raw_damage(run, function);
        if (damage == RAW_HUGE_COUNTER)
            warn("'%s': function '%s': %s", path, function->name, raw_damage_text(damage));
        else if (damage == RAW_NAMELESS)
            return fail("function %zu: %s", i + 1, raw_damage_text(damage));
        else if (damage)
            return fail("function '%s': %s", function->name, raw_damage_text(damage));
        vec_push(&profile->records, raw_record(layout, function, &run->counts));
    }
    return true;
}

static bool raw_load(struct profile *profile, const struct input *input)
{
    struct raw_reader reader = {0};
    bool ok = raw_read(&reader, input) && raw_describe(&reader, profile, true);
    input_release(input, input->size);
    size_t total = 0;
    for (size_t i = 0; ok && i < reader.run_count; i++)
        total += reader.runs.at[i].layout->functions.count;
    vec_reserve(&profile->records, total);
    for (size_t i = 0; ok && i < reader.run_count; i++)
        ok = append_run(profile, &reader.runs.at[i], input->path);
    raw_reader_free(&reader);
    return ok;
}

bool profile_read_verbatim(struct profile *profile, const char *path)
{
    struct input input;
    if (!input_open(&input, path))
        return false;
    bool ok = (profile_format_of(&input) == FORMAT_RAW ? raw_load : profile_load)(profile, &input);
    ok = (input_intact(&input) && ok) || fail_context("cannot read '%s'", path);
    input_close(&input);
    return ok;
}

bool profile_read(struct profile *profile, const char *path)
{
    struct merger *merger = merger_new(&(struct merge_options){.threads = 1,
                                                               .limit_traces = true,
                                                               .max_traces = UINT64_MAX,
                                                               .max_trace_length = UINT64_MAX});
    struct merge_verdict verdict = merger_add(merger, path, 1);
    bool ok = verdict.outcome == MERGE_ADDED || merge_verdict_fail(&verdict);
    struct profile *sum = merger_profile(merger);
    *profile = *sum;
    *sum = (struct profile){0};
    merger_free(merger);
    return ok;
}

static bool read_flags(const struct input *input, uint64_t *flags)
{
    enum profile_format format = profile_format_of(input);
    if (format == FORMAT_TEXT) {
        struct profile profile = {0};
        bool ok = text_load(&profile, input);
        *flags = profile.flags;
        profile_free(&profile);
        return ok;
    }
    if (input->size < 16 || (format != FORMAT_RAW && format != FORMAT_INDEXED))
        return false;
    *flags = load64(input->bytes + 8);
    if (format == FORMAT_RAW && input->bytes[0] == 0xff)
        *flags = __builtin_bswap64(*flags);
    return true;
}

bool profile_probe(const char *path, enum profile_kind *kind)
{
    struct input input;
    uint64_t flags;
    if (!input_open(&input, path))
        return false;
    *kind = !read_flags(&input, &flags)         ? KIND_NONE
            : flags & PROFILE_CONTEXT_SENSITIVE ? KIND_CONTEXT_SENSITIVE
            : flags & PROFILE_IR                ? KIND_IR
                                                : KIND_FRONT_END;
    input_close(&input);
    return true;
}
