/* Buffered output of many small pieces, several times as fast as stdio. A failed write is
 * remembered and reported by printer_close(). */
#pragma once

#include "base/bytes.h"
#include "base/io/file.h"

#include <string.h>

struct printer {
    char *at, *end, *start;
    struct output output;
    uint64_t flushed; /* bytes */
    int error;        /* errno of the first failed write */
};

/* The file appears whole, when it is closed. "-" is standard output. */
bool printer_open(struct printer *printer, const char *path);
/* Both end the printer. What has already gone to a stream stays there. */
bool printer_close(struct printer *printer, enum durability durability);
void printer_discard(struct printer *printer);

/* Writes out what is buffered, and makes the buffer hold at least `size` bytes. */
void printer_flush(struct printer *printer, size_t size);

static inline uint64_t printer_total(const struct printer *printer)
{
    return printer->flushed + (uint64_t)(printer->at - printer->start);
}

/* Room for `size` bytes. The caller fills some, and moves `at` past them. */
static inline char *printer_room(struct printer *printer, size_t size)
{
    if ((size_t)(printer->end - printer->at) < size)
        printer_flush(printer, size);
    return printer->at;
}

static inline void print_bytes(struct printer *printer, const void *bytes, size_t size)
{
    if (size)
        printer->at = (char *)memcpy(printer_room(printer, size), bytes, size) + size;
}

static inline void print_text(struct printer *printer, const char *text)
{
    print_bytes(printer, text, strlen(text));
}

static inline void print_char(struct printer *printer, char character)
{
    print_bytes(printer, &character, 1);
}

/* Little-endian words. */
static inline void print_u32(struct printer *printer, uint32_t word)
{
    printer->at = (char *)store32(printer_room(printer, 4), word);
}

static inline void print_u64(struct printer *printer, uint64_t word)
{
    printer->at = (char *)store64(printer_room(printer, 8), word);
}

enum { DECIMAL_MAX = 24 };

/* Needs room for DECIMAL_MAX bytes. Returns the byte after the digits, and adds no NUL. */
char *store_decimal(char *text, uint64_t number);

static inline void print_number(struct printer *printer, uint64_t number)
{
    char *text = printer_room(printer, DECIMAL_MAX);
    if (number < 10) {
        *text = (char)('0' + number);
        printer->at++;
    } else {
        printer->at = store_decimal(text, number);
    }
}

static inline void print_line(struct printer *printer, const char *before, uint64_t number)
{
    print_text(printer, before);
    print_number(printer, number);
    print_char(printer, '\n');
}

/* Right-aligned in `width` columns. */
void print_padded(struct printer *printer, uint64_t number, unsigned width);
/* Exactly `digits` digits, at most 16, in lower case and without "0x". */
void print_hex(struct printer *printer, uint64_t number, unsigned digits);
void print_format(struct printer *printer, const char *format, ...) PRINTF(2, 3);
/* A JSON string with its quotes. Bytes that are not UTF-8 become U+FFFD. */
void print_json_string(struct printer *printer, const char *bytes, size_t size);
