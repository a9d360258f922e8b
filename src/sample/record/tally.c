#include "sample/record/tally.h"

void tally_insert(struct tally *tally, struct tally_entry entry, uint64_t hash)
{
    vec_push(tally, entry);
    /* Kept sparse: nearly every use is a hit, and a second probe costs a mispredicted branch. */
    table_reserve(&tally->positions, 2 * tally->count);
    table_put(&tally->positions, hash)->number = tally->count;
}

void tally_free(struct tally *tally)
{
    vec_free(tally);
    table_free(&tally->positions);
}
