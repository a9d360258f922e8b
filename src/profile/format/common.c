#include "profile/format/common.h"

#include "profile/format/indexed.h"
#include "profile/format/raw_part.h"

#include <inttypes.h>

bool input_starts_with(const struct input *input, const char *prefix)
{
    return input->size >= strlen(prefix) && memcmp(input->bytes, prefix, strlen(prefix)) == 0;
}

static bool looks_like_text(const struct input *input)
{
    if (input_starts_with(input, "\xff\xfe") || input_starts_with(input, "\xfe\xff"))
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
