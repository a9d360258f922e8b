#include "recipe/steps/heap/outcomes.h"

#include "base/io/file.h"
#include "base/io/path.h"
#include "toolchain/files/fields.h"

#include <string.h>

static const char FILE_NAME[] = "heap-outcomes";

bool heap_outcome_record(const char *scratch, const struct heap_outcome *outcome)
{
    struct strings fields = {0};
    strings_extend(&fields, LIST(outcome->library ? "library" : "program", outcome->reason));
    strings_extend(&fields, outcome->words.at);
    struct buffer record = {0};
    fields_add(&record, outcome->name, fields.at);
    bool ok = file_append(path_join(scratch, FILE_NAME), record.bytes, record.size);
    buffer_free(&record);
    return ok;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct heap_outcome *)a)->name, ((const struct heap_outcome *)b)->name);
}

heap_outcome_list heap_outcomes(const char *scratch)
{
    heap_outcome_list outcomes = {0};
    struct buffer records = {0};
    struct strings record;
    if (!file_read(path_join(scratch, FILE_NAME), &records))
        return outcomes;
    for (size_t offset = 0; fields_next(&records, &offset, &record) && record.count >= 3;) {
        struct heap_outcome outcome = {.name = record.at[0],
                                       .library = text_equal(record.at[1], "library"),
                                       .reason = record.at[2]};
        strings_extend(&outcome.words, record.at + 3);
        size_t i = 0;
        while (i < outcomes.count && !text_equal(outcomes.at[i].name, outcome.name))
            i++;
        if (i == outcomes.count)
            vec_push(&outcomes, outcome);
        outcomes.at[i] = outcome;
    }
    vec_sort(&outcomes, by_name);
    return outcomes;
}

bool heap_outcome_has(const struct heap_outcome *outcome, const char *object)
{
    for (size_t i = 0; i < outcome->words.count; i++)
        if (text_equal(path_name(outcome->words.at[i]), object))
            return true;
    return false;
}
