#include "same/behaviour/store.h"

#include "base/io/file.h"
#include "base/io/input.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>
#include <xxhash.h>

enum { CHUNK_BYTES = 4 << 20 };

/* Hashes the file and, given an output, copies it there. */
static bool pass_over(const char *path, uint64_t limit, struct content *content,
                      struct output *copy)
{
    struct input input;
    if (!input_open(&input, path))
        return false;
    *content = (struct content){0, input.size < limit ? input.size : limit};
    bool ok = true;
    for (size_t done = 0; ok && done < content->size; done += CHUNK_BYTES) {
        size_t size = content->size - done < CHUNK_BYTES ? content->size - done : CHUNK_BYTES;
        content->hash = XXH3_64bits_withSeed(input.bytes + done, size, content->hash);
        ok = !copy || output_write(copy, input.bytes + done, size);
        input_release(&input, done + size);
    }
    input_close(&input);
    return ok;
}

bool content_of(const char *path, uint64_t limit, struct content *content)
{
    return pass_over(path, limit, content, NULL);
}

const char *store_path(const struct store *store, struct content content)
{
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%016" PRIx64, store->folder, content.hash);
    return path;
}

static bool copy_in(const struct store *store, const char *path, struct content content)
{
    struct output copy;
    if (!output_open(&copy, store_path(store, content)))
        return false;
    if (pass_over(path, content.size, &content, &copy))
        return output_commit(&copy, OUTPUT_CACHED);
    output_discard(&copy);
    return false;
}

bool store_add(struct store *store, const char *path, struct content *content)
{
    if (!content_of(path, UINT64_MAX, content))
        return false;
    uint64_t uses = table_get(&store->uses, content->hash).number;
    if (uses <= 1 && !copy_in(store, path, *content))
        return false;
    table_put(&store->uses, content->hash)->number = uses ? uses + 1 : 2;
    return true;
}

void store_drop(struct store *store, struct content content)
{
    if (--table_put(&store->uses, content.hash)->number == 1)
        unlink(store_path(store, content));
}
