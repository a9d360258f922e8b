/* Reads what one run wrote, in bounded memory whatever its size. */
#pragma once

#include "base/io/input.h"
#include "same/behaviour/row.h"

struct reader {
    struct input input;
    const char *start, *at, *end;
    const char *released; /* the memory before this has been given back */
    bool overwritten;     /* it has passed over text that a carriage return took back */
    struct row row;       /* the last that was read */
};

/* Reads the file from `offset` on. */
bool reader_open(struct reader *reader, const char *path, size_t offset);
void reader_close(struct reader *reader);
void reader_rewind(struct reader *reader);
void reader_move(struct reader *reader, const char *to);

/* Reads the next line that is not blank, or the next piece of a long one. False at the end. */
bool reader_next(struct reader *reader, const struct circumstances *known);

/* How many bytes from their positions on are the same in all the readers. */
size_t readers_common(struct reader *readers, size_t count);
/* Passes over the whole lines among those, and returns whether there were any. */
bool readers_skip_common(struct reader *readers, size_t count);

/* A hash of the lines that ignores their order. It moves the reader. */
uint64_t reader_hash_lines(struct reader *reader);
/* The same for single bytes. */
uint64_t reader_hash_bytes(struct reader *reader);
/* The number of the line that holds `at`, from 1. It moves the reader. */
size_t reader_line_number(struct reader *reader, const char *at);
/* That line in quotes and printable: the part around `at`, if it is long. It lives until exit. */
const char *reader_quote(const struct reader *reader, const char *at);
