#include "repo/key.h"

#include "base/bytes.h"
#include "base/text.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>
#include <xxhash.h>

void key_add(struct buffer *fields, const char *tag, const void *bytes, size_t size)
{
    buffer_add(fields, tag, strlen(tag) + 1);
    buffer_add_uleb(fields, size);
    buffer_add(fields, bytes, size);
}

void key_add_text(struct buffer *fields, const char *tag, const char *text)
{
    key_add(fields, tag, text, strlen(text));
}

bool key_add_file(struct buffer *fields, const char *tag, const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return fail("cannot read '%s': %m", path);
    struct key content = {0};
    char block[64 << 10];
    ssize_t size;
    while ((size = read(fd, block, sizeof block)) > 0)
        content = key_derive(content, block, (size_t)size);
    bool ok = size == 0 || fail("cannot read '%s': %m", path);
    close(fd);
    key_add(fields, tag, &content, sizeof content);
    return ok;
}

struct key key_derive(struct key parent, const void *bytes, size_t size)
{
    XXH128_hash_t hash = XXH3_128bits(bytes, size);
    uint64_t both[] = {parent.high, parent.low, hash.high64, hash.low64};
    hash = XXH3_128bits(both, sizeof both);
    return (struct key){hash.high64, hash.low64};
}

const char *key_text(struct key key)
{
    return text_format("%016" PRIx64 "%016" PRIx64, key.high, key.low);
}
