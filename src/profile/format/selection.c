#include "profile/format/selection.h"

static bool ran(const struct record *record)
{
    uint64_t any = 0;
    for (size_t i = 0; i < record->counter_count && !any; i++)
        any = record->counters[i];
    for (size_t i = 0; i < record->bitmap_size && !any; i++)
        any = record->bitmap[i];
    return any;
}

const struct record **select_records(const struct profile *profile,
                                     const struct write_options *options, size_t *count)
{
    const struct record *all = profile->records.at;
    struct table wanted = {0};
    for (size_t i = 0; options->sparse && i < profile->records.count; i++)
        if (ran(&all[i]))
            table_put(&wanted, all[i].name_hash)->number = 1;
    const struct record **records = xmalloc(profile->records.count * sizeof *records);
    *count = 0;
    for (size_t i = 0; i < profile->records.count; i++)
        if (!options->sparse || table_get(&wanted, all[i].name_hash).number)
            records[(*count)++] = &all[i];
    table_free(&wanted);
    return records;
}
