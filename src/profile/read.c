#include "profile/read.h"

#include "profile/indexed.h"
#include "profile/load.h"
#include "profile/merge.h"
#include "profile/raw.h"

#include <inttypes.h>

static bool starts_with(const struct input *input, const char *prefix)
{
    return input->size >= strlen(prefix) && memcmp(input->bytes, prefix, strlen(prefix)) == 0;
}

static bool looks_like_text(const struct input *input)
{
    if (starts_with(input, "\xff\xfe") || starts_with(input, "\xfe\xff"))
        return true; /* UTF-16, which the reader refuses by name */
    for (size_t i = 0; i < input->size && i < 8; i++) {
        uint8_t byte = input->bytes[i];
        if (byte < '\t' || (byte > '\r' && byte < ' ') || byte > 0xf4 ||
            (!i && byte >= 0x7f && byte < 0xc2))
            return false;
    }
    return true;
}

enum profile_format profile_format_of(const struct input *input)
{
    if (!input->size)
        return FORMAT_EMPTY;
    if (raw_has_magic(input->bytes, input->size))
        return FORMAT_RAW;
    if (input->size >= 8 && load64(input->bytes) == INDEXED_MAGIC)
        return FORMAT_INDEXED;
    return looks_like_text(input) ? FORMAT_TEXT : FORMAT_UNKNOWN;
}

bool flags_supported(uint64_t flags)
{
    if (flags & PROFILE_MEMPROF)
        return fail("MemProf data is not supported");
    return !(flags & (PROFILE_LOOP_ENTRIES - 1)) ||
           fail("the header has unknown flags 0x%016" PRIx64, flags);
}

bool flags_compatible(uint64_t earlier, uint64_t more)
{
    const uint64_t blocks = PROFILE_ENTRY_FIRST | PROFILE_LOOP_ENTRIES;
    if ((earlier ^ more) & PROFILE_IR)
        return fail("%s profile cannot be merged into %s one",
                    more & PROFILE_IR ? "an IR" : "a front-end",
                    more & PROFILE_IR ? "a front-end" : "an IR");
    if ((earlier ^ more) & PROFILE_ENTRY_ONLY &&
        (earlier & PROFILE_ENTRY_ONLY ? more : earlier) & blocks)
        return fail("function entry coverage cannot be merged with block counts");
    /* The sum would be marked as coverage, and a compiler would then ignore its counts. */
    if ((earlier ^ more) & PROFILE_BYTE_COVERAGE)
        return fail("one-byte coverage cannot be merged with counts");
    return true;
}

uint64_t *hash_record_names(const struct profile *profile)
{
    enum { BATCH = 4096 };
    size_t total = profile->records.count;
    uint64_t *hashes = xmalloc(total * sizeof *hashes);
    struct name names[BATCH];
    for (size_t first = 0; first < total; first += BATCH) {
        size_t count = total - first < BATCH ? total - first : BATCH;
        for (size_t i = 0; i < count; i++)
            names[i] = (struct name){profile->records.at[first + i].name,
                                     profile->records.at[first + i].name_length};
        name_hash_many(names, count, hashes + first);
    }
    return hashes;
}

bool profile_load(struct profile *profile, const struct input *input)
{
    enum profile_format format = profile_format_of(input);
    if (starts_with(input, "\x81rforpm\xff") || starts_with(input, "---"))
        return flags_supported(PROFILE_MEMPROF);
    if (format == FORMAT_INDEXED)
        return indexed_load(profile, input);
    if (format == FORMAT_TEXT)
        return text_load(profile, input);
    if (format == FORMAT_EMPTY)
        return fail("the file is empty");
    return fail("it is not an instrumentation profile (a sample profile needs --sample)");
}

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
