#include "profile/commands/listing.h"

const char *listing_name(struct listing *listing, const char *name)
{
    return listing->options->demangle ? name_demangle(&listing->demangled, name, strlen(name))
                                      : name;
}

const char *listing_symbol(struct listing *listing, uint64_t name_hash)
{
    const char *name = symbol_find(&listing->symbols, name_hash);
    return name ? listing_name(listing, name) : NULL;
}

unsigned listing_version(const struct listing *listing)
{
    uint32_t versions = listing->profile.raw_versions | listing->profile.indexed_versions;
    return versions ? (unsigned)__builtin_ctz(versions) : 0;
}
