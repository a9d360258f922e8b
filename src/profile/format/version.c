/* Choosing the indexed version to write.
 *
 * A compiler reads every version up to its own, so the oldest that fits is safe, with one catch.
 * For front-end profiles the version also selects how clang hashes a function: from 13 it clears
 * the top four bits. Raw version 10 comes from compilers on both sides of that change, so the
 * hashes themselves have to tell.
 */
#include "profile/format/raw_part.h"
#include "profile/write.h"

enum {
    NARROW_HASH_VERSION = 13,
    CONVINCING = 4, /* so many hashes are all narrow by chance once in 65,536 times */
};

unsigned indexed_version_for_llvm(unsigned major)
{
    return major <= 14   ? 7
           : major <= 19 ? major - 7
           : major <= 21 ? 12
           : major == 22 ? 13
                         : INDEXED_NEWEST;
}

static unsigned version_needed(const struct profile *profile, const char **what)
{
    bool bitmaps = false, vtables = false;
    for (size_t i = 0; i < profile->records.count; i++) {
        bitmaps |= profile->records.at[i].bitmap_size != 0;
        vtables |= profile->records.at[i].site_counts[VALUE_VTABLE] != 0;
    }
    const struct {
        bool present;
        unsigned version;
        const char *what;
    } needs[] = {
        {profile->flags & PROFILE_LOOP_ENTRIES, 12, "loop entry counts"},
        {vtables, 12, "vtable profiles"},
        {bitmaps, 11, "MC/DC bitmaps"},
        {profile->flags & PROFILE_TEMPORAL, 10, "temporal traces"},
        {true, INDEXED_OLDEST_WRITTEN, NULL},
    };
    size_t i = 0;
    while (!needs[i].present)
        i++;
    *what = needs[i].what;
    return needs[i].version;
}

const char *indexed_version_loses(const struct profile *profile, unsigned version)
{
    const char *what;
    return version_needed(profile, &what) > version ? what : NULL;
}

/* Up to ten statements, clang's hash is their kinds, from 1 to 32, in six bits each, and is the
 * same in every version. Beyond that it is an MD5. */
static bool is_digest(uint64_t hash)
{
    if (hash >> 48 == 0)
        return false;
    while (hash && (hash & 63) >= 1 && (hash & 63) <= 32)
        hash >>= 6;
    return hash != 0;
}

static unsigned front_end_version(const struct profile *profile, unsigned version,
                                  const char **doubt)
{
    size_t wide = 0, narrow = 0;
    for (size_t i = 0; i < profile->records.count; i++) {
        uint64_t hash = profile->records.at[i].hash;
        wide += hash >> 60 != 0;
        narrow += hash >> 60 == 0 && is_digest(hash);
    }
    if (wide && narrow > wide + 2 * CONVINCING)
        *doubt = "the inputs mix front-end profiles of clang 22 or later with older ones";
    if (wide)
        return version == NARROW_HASH_VERSION ? NARROW_HASH_VERSION - 1 : version;
    bool older_compiler = profile->raw_versions & ((1U << 10) - 1);
    if (!narrow || older_compiler || version >= NARROW_HASH_VERSION)
        return version;
    if (narrow >= CONVINCING || profile->indexed_versions >> NARROW_HASH_VERSION)
        return NARROW_HASH_VERSION;
    if (profile->indexed_versions)
        return version;
    *doubt = "the front-end profile is too small to tell whether clang 22 or an older one wrote it";
    /* Even one narrow hash makes clang 22 sixteen times as likely as the others. */
    return profile->raw_versions ? NARROW_HASH_VERSION : version;
}

unsigned indexed_version_for_inputs(const struct profile *profile, const char **doubt)
{
    static const uint8_t for_raw[RAW_NEWEST + 1] = {[9] = 11, [10] = 12, [11] = 14};
    unsigned oldest =
        profile->indexed_versions ? (unsigned)__builtin_ctz(profile->indexed_versions) : 0;
    if (profile->raw_versions) {
        unsigned raw = for_raw[__builtin_ctz(profile->raw_versions)];
        oldest = profile->indexed_versions && oldest < raw ? oldest : raw;
    }
    const char *what, *reason = NULL;
    unsigned version = version_needed(profile, &what);
    version = oldest > version ? oldest : version;
    if (!(profile->flags & PROFILE_IR))
        version = front_end_version(profile, version, &reason);
    if (doubt)
        *doubt = reason;
    return version;
}
