#include "profile/names.h"

#include "base/bytes.h"

#include <libiberty/demangle.h>
#include <md5.h>
#include <stdlib.h>

uint64_t name_hash(const char *name, size_t length)
{
    MD5_CTX state;
    uint8_t digest[MD5_DIGEST_LENGTH];
    MD5Init(&state);
    MD5Update(&state, (const uint8_t *)name, length);
    MD5Final(digest, &state);
    return load64(digest);
}

const char *name_demangle(struct buffer *text, const char *name, size_t length)
{
    text->size = 0;
    buffer_add(text, name, length);
    size_t start = length;
    while (start && name[start - 1] != ';' && name[start - 1] != ':')
        start--;
    char *plain = cplus_demangle(buffer_text(text) + start, DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI);
    if (plain) {
        text->size = start;
        buffer_add_text(text, plain);
        free(plain);
    }
    return buffer_text(text);
}
