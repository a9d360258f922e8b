#include "profile/commands/remap.h"

#include "base/io/lines.h"
#include "base/text.h"

#include <string.h>

static bool add_line(void *context, const char *line, size_t length)
{
    struct remap *remap = context;
    char *old = text_copy(line, length), *space = strchr(old, ' ');
    if (!space || strchr(space + 1, ' '))
        return fail("expected 'old_symbol new_symbol'");
    union map_value *renamed = map_put(&remap->names, old, space - old);
    if (!renamed->pointer)
        renamed->pointer = space + 1;
    return true;
}

bool remap_read(const char *path, struct remap *remap)
{
    return lines_each(path, add_line, remap);
}

const char *remap_find(const struct remap *remap, const char *name, size_t length)
{
    union map_value *renamed = map_get(&remap->names, name, length);
    return renamed ? renamed->pointer : NULL;
}
