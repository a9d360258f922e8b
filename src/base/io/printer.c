#include "base/io/printer.h"

#include "base/memory.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

/* Small enough to stay in the processor's cache between writes. */
enum { BUFFER_SIZE = 256 << 10 };

bool printer_open(struct printer *printer, const char *path)
{
    *printer = (struct printer){0};
    if (!output_open(&printer->output, path))
        return false;
    printer_flush(printer, BUFFER_SIZE);
    return true;
}

void printer_flush(struct printer *printer, size_t size)
{
    if (printer->at != printer->start && !printer->error &&
        !write_all(printer->output.fd, printer->start, (size_t)(printer->at - printer->start)))
        printer->error = errno;
    printer->flushed = printer_total(printer);
    if (!printer->start || size > (size_t)(printer->end - printer->start)) {
        free(printer->start);
        printer->start = xmalloc(size);
        printer->end = printer->start + size;
    }
    printer->at = printer->start;
}

bool printer_close(struct printer *printer, enum durability durability)
{
    printer_flush(printer, 0);
    errno = printer->error;
    bool ok = printer->error ? fail("cannot write '%s': %m", printer->output.path)
                             : output_commit(&printer->output, durability);
    printer_discard(printer);
    return ok;
}

void printer_discard(struct printer *printer)
{
    output_discard(&printer->output);
    free(printer->start);
    printer->at = printer->end = printer->start = NULL;
}

/* The eight digits of a number below 10^8, one a byte, the first in the lowest. Each step divides
 * all the lanes of a word at once, by a multiplication. */
static uint64_t eight_digits(uint64_t number)
{
    uint64_t fours = number / 10000 | number % 10000 << 32;
    uint64_t hundreds = fours * 10486 >> 20 & 0x7f0000007f;
    uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = twos * 103 >> 10 & 0x000f000f000f000f;
    return tens | (twos - 10 * tens) << 8;
}

char *store_decimal(char *text, uint64_t number)
{
    const uint64_t zeros = 0x3030303030303030;
    if (number >= 100000000)
        return (char *)store64(store_decimal(text, number / 100000000),
                               eight_digits(number % 100000000) | zeros);
    uint64_t digits = eight_digits(number);
    unsigned leading = (unsigned)__builtin_ctzll(digits | 1ULL << 56) / 8;
    store64(text, (digits | zeros) >> 8 * leading);
    return text + 8 - leading;
}

void print_padded(struct printer *printer, uint64_t number, unsigned width)
{
    char digits[DECIMAL_MAX];
    size_t length = (size_t)(store_decimal(digits, number) - digits);
    for (size_t i = length; i < width; i++)
        print_char(printer, ' ');
    print_bytes(printer, digits, length);
}

void print_hex(struct printer *printer, uint64_t number, unsigned digits)
{
    char *text = printer_room(printer, digits);
    for (unsigned i = digits; i--; number >>= 4)
        text[i] = "0123456789abcdef"[number & 15];
    printer->at += digits;
}

void print_format(struct printer *printer, const char *format, ...)
{
    for (size_t room = 256;;) {
        va_list arguments;
        va_start(arguments, format);
        size_t length = (size_t)vsnprintf(printer_room(printer, room), room, format, arguments);
        va_end(arguments);
        if (length < room) {
            printer->at += length;
            return;
        }
        room = length + 1;
    }
}

/* The length of the well-formed sequence of two to four bytes at `text`, or 0. */
static size_t utf8_length(const uint8_t *text, size_t left)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    size_t length = (size_t)__builtin_clz(~((uint32_t)text[0] << 24));
    if (length < 2 || length > 4 || length > left)
        return 0;
    uint32_t code = text[0] & 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3f);
    }
    return code >= least[length] && code <= 0x10ffff && code >> 11 != 0x1b ? length : 0;
}

void print_json_string(struct printer *printer, const char *bytes, size_t size)
{
    const uint8_t *text = (const uint8_t *)bytes;
    size_t plain = 0;
    print_char(printer, '"');
    for (size_t i = 0, length; i < size; i += length) {
        length = text[i] < 0x80 ? 1 : utf8_length(text + i, size - i);
        if (length && text[i] >= ' ' && text[i] != '"' && text[i] != '\\')
            continue;
        print_bytes(printer, text + plain, i - plain);
        print_text(printer, "\\u");
        print_hex(printer, length ? text[i] : 0xfffd, 4);
        length = 1;
        plain = i + 1;
    }
    if (size)
        print_bytes(printer, text + plain, size - plain);
    print_char(printer, '"');
}
