#include "toolchain/files/fields.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

void fields_add(struct buffer *records, const char *name, const char *const *fields)
{
    struct strings all = {0};
    strings_add(&all, name);
    strings_extend(&all, fields);
    buffer_printf(records, "%zu%c", all.count, '\0');
    for (size_t i = 0; i < all.count; i++)
        buffer_add(records, all.at[i], strlen(all.at[i]) + 1);
}

static const char *next_field(const struct buffer *records, size_t *offset)
{
    if (*offset >= records->size)
        return NULL;
    const char *field = records->bytes + *offset;
    const char *end = memchr(field, '\0', records->size - *offset);
    *offset = end ? (size_t)(end + 1 - records->bytes) : records->size;
    return end ? field : NULL;
}

bool fields_next(const struct buffer *records, size_t *offset, struct strings *record)
{
    *record = (struct strings){0};
    const char *field = next_field(records, offset);
    size_t count = field ? strtoul(field, NULL, 10) : 0;
    while (record->count < count && (field = next_field(records, offset)))
        strings_add(record, field);
    return count > 0 && record->count == count;
}

const char *fields_digest(const void *bytes, size_t size)
{
    XXH128_hash_t hash = XXH3_128bits(bytes, size);
    return text_hex(&hash, sizeof hash);
}
