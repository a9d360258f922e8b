/* Text for people at a terminal, which reads as well in a log. */
#pragma once

#include "measure/stats.h"

#include <stdio.h>

enum style { STYLE_PLAIN, STYLE_BOLD, STYLE_FAINT, STYLE_GOOD, STYLE_BAD };

enum style verdict_style(enum verdict verdict);

/* Prints a line with its control characters as spaces, so that a name from the user's files cannot
 * steer the terminal. The style applies only on a terminal, and not under NO_COLOR or TERM=dumb. */
void terminal_line(FILE *stream, enum style style, const char *text);

enum { TABLE_MAX_COLUMNS = 7 };

/* Cells are borrowed; NULL is an empty one. */
struct table_row {
    enum style style;
    const char *cells[TABLE_MAX_COLUMNS];
};

typedef VEC(struct table_row) table;

/* Prints the rows, indented and lined up, and frees them. `alignment` has an "l" or "r" for each
 * column. */
void table_print(table *rows, const char *alignment, FILE *stream);
