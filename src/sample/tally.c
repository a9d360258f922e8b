#include "sample/tally.h"

#include "base/memory.h"

void tally_grow(struct tally *tally)
{
    struct tally old = *tally;
    tally->capacity = old.capacity ? old.capacity * 2 : 64;
    tally->slots = xcalloc(tally->capacity, sizeof *tally->slots);
    for (const struct tally_slot *slot = old.slots; old.capacity--; slot++)
        if (slot->count)
            *tally_probe(tally, slot->first, slot->second) = *slot;
    free(old.slots);
}

void tally_free(struct tally *tally)
{
    free(tally->slots);
    *tally = (struct tally){0};
}
