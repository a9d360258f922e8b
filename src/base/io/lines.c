#include "base/io/lines.h"

#include "base/diag.h"
#include "base/io/input.h"

#include <string.h>

bool lines_open(struct lines *lines, const void *bytes, size_t size)
{
    const char *text = size ? bytes : "";
    *lines = (struct lines){text, text + size, memchr(text, '\n', size) ? '\n' : '\r', 0};
    if (size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0)
        lines->next += 3;
    if (size >= 2 && (memcmp(text, "\xff\xfe", 2) == 0 || memcmp(text, "\xfe\xff", 2) == 0))
        return fail("the text is UTF-16; save it as UTF-8");
    return true;
}

bool lines_next(struct lines *lines, const char **line, size_t *length)
{
    if (lines->next == lines->end)
        return false;
    const char *ending = memchr(lines->next, lines->ending, (size_t)(lines->end - lines->next));
    const char *stop = ending ? ending : lines->end;
    while (stop > lines->next && stop[-1] == '\r')
        stop--;
    *line = lines->next;
    *length = (size_t)(stop - lines->next);
    lines->next = ending ? ending + 1 : lines->end;
    lines->number++;
    return true;
}

void line_trim(const char **line, size_t *length)
{
    for (; *length && (**line == ' ' || **line == '\t'); --*length)
        ++*line;
    while (*length && ((*line)[*length - 1] == ' ' || (*line)[*length - 1] == '\t'))
        --*length;
}

bool lines_each(const char *path, bool (*take)(void *context, const char *line, size_t length),
                void *context)
{
    struct input input;
    if (!input_open(&input, path))
        return false;
    struct lines lines;
    bool ok = lines_open(&lines, input.bytes, input.size);
    const char *line;
    for (size_t length; ok && lines_next(&lines, &line, &length);) {
        line_trim(&line, &length);
        if (memchr(line, '\0', length))
            ok = fail("line %zu holds a NUL byte; save the file as UTF-8 text", lines.number);
        else if (length && *line != '#')
            ok = take(context, line, length) || fail_context("line %zu", lines.number);
    }
    ok = (input_intact(&input) && ok) || fail_context("cannot read '%s'", path);
    input_close(&input);
    return ok;
}
