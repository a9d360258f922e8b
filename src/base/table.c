#include "base/table.h"

#include "base/memory.h"

void table_reserve(struct table *table, size_t count)
{
    if (4 * count <= 3 * table->capacity)
        return;
    struct table grown = {.count = table->count, .capacity = 8, .shift = 61};
    for (; 3 * grown.capacity < 4 * count; grown.capacity *= 2)
        grown.shift--;
    grown.slots = xcalloc(grown.capacity, sizeof *grown.slots);
    for (size_t i = 0; i < table->capacity; i++)
        if (table->slots[i].value.number)
            *table_slot(&grown, table->slots[i].key) = table->slots[i];
    free(table->slots);
    *table = grown;
}

void table_free(struct table *table)
{
    free(table->slots);
    *table = (struct table){0};
}
