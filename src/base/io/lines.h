/* Lines of text as people save them: LF, CRLF or CR endings, with or without a byte-order mark or
 * a last newline. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct lines {
    const char *next, *end;
    char ending;   /* the byte that ends this text's lines */
    size_t number; /* of the line last returned, from 1 */
};

/* Borrows the bytes. Fails on UTF-16; the caller adds the file's name. */
bool lines_open(struct lines *lines, const void *bytes, size_t size);

/* Gives the next line without its ending, or returns false at the end. It is not NUL-ended. */
bool lines_next(struct lines *lines, const char **line, size_t *length);

/* Calls `take` with each line of a file, or of "-", that is not blank or a "#" comment. The line is
 * trimmed, and valid during the call. A failure gets the file's name and the line's number. */
bool lines_each(const char *path, bool (*take)(void *context, const char *line, size_t length),
                void *context);

/* Drops spaces and tabs from both ends. */
void line_trim(const char **line, size_t *length);
