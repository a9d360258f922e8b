#include "profile/remap.h"

#include "base/file.h"
#include "base/lines.h"
#include "base/text.h"

#include <string.h>

static bool add_line(struct remap *remap, const char *line, size_t length)
{
    line_trim(&line, &length);
    if (!length || *line == '#')
        return true;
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
    struct buffer content = {0};
    if (!file_read(path, &content))
        return false;
    struct lines lines;
    bool ok = lines_open(&lines, content.bytes, content.size);
    const char *line;
    for (size_t length; ok && lines_next(&lines, &line, &length);)
        ok = add_line(remap, line, length) || fail_context("line %zu", lines.number);
    buffer_free(&content);
    return ok || fail_context("cannot read '%s'", path);
}

const char *remap_find(const struct remap *remap, const char *name, size_t length)
{
    union map_value *renamed = map_get(&remap->names, name, length);
    return renamed ? renamed->pointer : NULL;
}
