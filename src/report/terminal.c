#include "report/terminal.h"

#include "base/text.h"

#include <string.h>
#include <unistd.h>

/* After a longer cell, its row goes on in the next line. */
enum { WIDEST_COLUMN = 64 };

enum style verdict_style(enum verdict verdict)
{
    return verdict == VERDICT_UNCLEAR  ? STYLE_PLAIN
           : verdict == VERDICT_FASTER ? STYLE_GOOD
                                       : STYLE_BAD;
}

static bool shows_colour(FILE *stream)
{
    const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return !(no_colour && *no_colour) && terminal && !text_equal(terminal, "dumb") &&
           isatty(fileno(stream));
}

static void terminal_print(FILE *stream, enum style style, const char *text)
{
    static const int codes[] = {
        [STYLE_BOLD] = 1, [STYLE_FAINT] = 2, [STYLE_GOOD] = 32, [STYLE_BAD] = 31};
    bool coloured = style != STYLE_PLAIN && shows_colour(stream);
    if (coloured)
        fprintf(stream, "\033[%dm", codes[style]);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        putc_unlocked(*at < ' ' || *at == 0x7f ? ' ' : *at, stream);
    if (coloured)
        fputs("\033[0m", stream);
}

void terminal_line(FILE *stream, enum style style, const char *text)
{
    terminal_print(stream, style, text);
    putc('\n', stream);
}

static int width_of(const char *text)
{
    int width = 0;
    for (; text && *text; text++)
        width += (*text & 0xc0) != 0x80;
    return width;
}

static void print_row(const struct table_row *row, const char *alignment, const int *widths,
                      FILE *stream)
{
    int printed = 0, column = 0;
    for (size_t i = 0; alignment[i]; column += widths[i] ? widths[i] + 2 : 0, i++) {
        int width = width_of(row->cells[i]);
        if (width == 0)
            continue;
        if (printed > column) {
            putc('\n', stream);
            printed = 0;
        }
        int start = column + 2 + (alignment[i] == 'r' && width < widths[i] ? widths[i] - width : 0);
        fprintf(stream, "%*s", start - printed, "");
        terminal_print(stream, row->style, row->cells[i]);
        printed = start + width;
    }
    putc('\n', stream);
}

void table_print(table *rows, const char *alignment, FILE *stream)
{
    int widths[TABLE_MAX_COLUMNS] = {0};
    for (size_t row = 0; row < rows->count; row++) {
        for (size_t i = 0; alignment[i]; i++) {
            int width = width_of(rows->at[row].cells[i]);
            if (width > widths[i] && width <= WIDEST_COLUMN)
                widths[i] = width;
        }
    }
    for (size_t row = 0; row < rows->count; row++)
        print_row(&rows->at[row], alignment, widths, stream);
    vec_free(rows);
}
