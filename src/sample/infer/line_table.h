/* A unit's DWARF line table, for look-ups that mostly move forward a little. */
#pragma once

#include <elfutils/libdw.h>
#include <stdbool.h>

struct line_table {
    Dwarf_Lines *rows;
    size_t count, next; /* `next` is the row after the current one */

    /* The current row, which covers the addresses from `start` up to `end`. */
    Dwarf_Addr start, end;
    int line, column; /* line 0 is code that belongs to no one line */
    unsigned discriminator;
};

/* A unit without a table gives line 0 everywhere. */
void line_table_open(struct line_table *table, Dwarf_Die *unit);
/* Makes the row that covers `address` the current one. */
void line_table_seek(struct line_table *table, Dwarf_Addr address);
