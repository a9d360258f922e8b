/* Before base/memory.h. */
#include "base/iberty.h"

#include "profile/names.h"

#include "base/bytes.h"
#include "base/io/zlib.h"
#include "base/memory.h"

#include <md5.h>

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

bool names_unpack(struct buffer *text, const uint8_t *section, size_t size)
{
    struct cursor in = {section, section + size, false};
    while (cursor_left(&in)) {
        size_t start = text->size;
        uint64_t plain_size = cursor_uleb(&in);
        uint64_t packed_size = cursor_uleb(&in);
        const uint8_t *bytes = cursor_take(&in, packed_size ? packed_size : plain_size, 1);
        if (in.overrun)
            return fail("a chunk of names runs past the end of its section");
        if (!packed_size)
            buffer_add(text, bytes, plain_size);
        else if (!zlib_unpack(text, plain_size, bytes, packed_size))
            return fail_context("cannot unpack the names");
        buffer_add(text, "", 1);
        char *end = text->bytes + text->size;
        for (char *at = text->bytes + start; (at = memchr(at, 1, (size_t)(end - at)));)
            *at++ = '\0';
        while (cursor_left(&in) && !*in.at)
            in.at++;
    }
    return true;
}

struct name *names_split(const struct buffer *text, size_t *count)
{
    VEC(struct name) names = {0};
    for (size_t at = 0, length; at < text->size; at += length + 1)
        if ((length = strlen(text->bytes + at)))
            vec_push(&names, (struct name){text->bytes + at, length});
    *count = names.count;
    return names.at;
}

void names_pack(struct buffer *section, const struct name *names, size_t count)
{
    struct buffer plain = {0}, packed = {0};
    for (size_t i = 0; i < count; i++) {
        buffer_add(&plain, "\1", i > 0);
        buffer_add(&plain, names[i].text, names[i].length);
    }
    if (count) {
        zlib_pack(&packed, plain.bytes, plain.size, 6);
        buffer_add_uleb(section, plain.size);
        buffer_add_uleb(section, packed.size);
        buffer_add(section, packed.bytes, packed.size);
    }
    buffer_free(&plain);
    buffer_free(&packed);
}

int name_bytewise(const void *a, const void *b)
{
    const struct name *x = a, *y = b;
    int order = memcmp(x->text, y->text, x->length < y->length ? x->length : y->length);
    return order ? order : (x->length > y->length) - (x->length < y->length);
}

const char *name_without_file(const char *name)
{
    const char *end = strrchr(name, ';');
    return end ? end + 1 : name;
}
