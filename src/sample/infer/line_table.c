#include "sample/infer/line_table.h"

#include <stdint.h>

void line_table_open(struct line_table *table, Dwarf_Die *unit)
{
    *table = (struct line_table){0};
    if (dwarf_getsrclines(unit, &table->rows, &table->count) != 0)
        table->count = 0;
}

static Dwarf_Addr row_address(const struct line_table *table, size_t index)
{
    Dwarf_Addr address = UINT64_MAX;
    if (index < table->count)
        dwarf_lineaddr(dwarf_onesrcline(table->rows, index), &address);
    return address;
}

/* The first row that starts after `address`. libdw has sorted them. */
static size_t first_after(const struct line_table *table, Dwarf_Addr address)
{
    size_t low = 0;
    for (size_t high = table->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (row_address(table, middle) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void line_table_seek(struct line_table *table, Dwarf_Addr address)
{
    if (address >= table->start && address < table->end)
        return;
    if (address != table->end)
        table->next = first_after(table, address);
    while ((table->end = row_address(table, table->next)) <= address && table->next < table->count)
        table->next++;
    table->start = address;
    table->line = 0;
    Dwarf_Line *row = table->next ? dwarf_onesrcline(table->rows, table->next - 1) : NULL;
    bool ends_code;
    if (dwarf_lineendsequence(row, &ends_code) != 0 || ends_code)
        return;
    dwarf_lineno(row, &table->line);
    dwarf_linecol(row, &table->column);
    dwarf_linediscriminator(row, &table->discriminator);
}
