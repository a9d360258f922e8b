#include "report/terminal.h"

#include "base/text.h"

#include <string.h>
#include <unistd.h>

/* A longer cell pushes only its own row out of line. */
enum { WIDEST_COLUMN = 72 };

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

void terminal_print(FILE *stream, enum style style, const char *text)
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
    int gap = 0; /* held back, so that no line ends in spaces */
    for (size_t i = 0; alignment[i]; i++) {
        int width = width_of(row->cells[i]), spare = widths[i] > width ? widths[i] - width : 0;
        gap += (widths[i] || width ? 2 : 0) + (alignment[i] == 'r' ? spare : 0);
        if (width) {
            fprintf(stream, "%*s", gap, "");
            terminal_print(stream, row->style, row->cells[i]);
            gap = 0;
        }
        gap += alignment[i] == 'r' ? 0 : spare;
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
