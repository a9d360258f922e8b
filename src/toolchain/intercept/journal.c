#include "toolchain/intercept/journal.h"

#include "base/io/file.h"
#include "base/io/path.h"
#include "toolchain/files/fields.h"

#include <stdio.h>

static const char OPEN[] = "journal.open", CLOSED[] = "journal";

bool journal_is_open(const char *folder)
{
    return path_exists(path_join(folder, OPEN));
}

static void append(const char *folder, const char *name, const char *const *fields)
{
    if (!journal_is_open(folder))
        return;
    struct buffer record = {0};
    fields_add(&record, name, fields);
    if (!file_append(path_join(folder, OPEN), record.bytes, record.size))
        failure_print();
    buffer_free(&record);
}

void journal_compile(const char *folder, size_t sources, bool unoptimized, const char *object)
{
    append(folder, "compile",
           LIST(text_format("%zu", sources), unoptimized ? "1" : "0",
                object ? path_absolute(object) : ""));
}

void journal_link(const char *folder, const char *output, const char *const *argv)
{
    struct strings fields = {0};
    strings_extend(&fields, LIST(path_absolute("."), path_absolute(output)));
    strings_extend(&fields, argv);
    append(folder, "link", fields.at);
}

void journal_fallback(const char *folder, size_t sources, const char *reason)
{
    append(folder, "fallback", LIST(text_format("%zu", sources), reason));
}

void journal_typed_object(const char *folder, const char *object)
{
    append(folder, "typed", LIST(path_absolute(object)));
}

void journal_saving(const char *folder, double seconds)
{
    append(folder, "saving", LIST(text_format("%f", seconds)));
}

void journal_census(const char *folder, const struct strings *functions)
{
    if (functions->count)
        append(folder, "census", functions->at);
}

bool journal_open(const char *folder)
{
    return file_write_text(path_join(folder, OPEN), "");
}

bool journal_close(const char *folder)
{
    const char *path = path_join(folder, OPEN);
    if (rename(path, path_join(folder, CLOSED)) == 0)
        return true;
    fail("cannot rename '%s': %m", path);
    return fail_hint("the build command must not delete '%s'", folder);
}

static void count_reason(struct journal *journal, const char *reason)
{
    size_t i = 0;
    while (i < journal->fallbacks.count && !text_equal(journal->fallbacks.at[i].reason, reason))
        i++;
    if (i == journal->fallbacks.count)
        vec_push(&journal->fallbacks, (struct journal_reason){reason, 0});
    journal->fallbacks.at[i].count++;
}

static void take(struct journal *journal, const struct strings *record)
{
    const char *const *field = record->at;
    if (text_equal(field[0], "compile") && record->count == 4) {
        uint64_t sources = strtoull(field[1], NULL, 10);
        journal->compiled += sources;
        journal->unoptimized += text_equal(field[2], "1") ? sources : 0;
        if (*field[3])
            strings_add(&journal->objects, field[3]);
    } else if (text_equal(field[0], "link") && record->count > 3) {
        struct journal_link link = {.folder = field[1], .output = field[2]};
        strings_extend(&link.argv, field + 3);
        vec_push(&journal->links, link);
    } else if (text_equal(field[0], "fallback") && record->count == 3) {
        journal->fallen_back += strtoull(field[1], NULL, 10);
        count_reason(journal, field[2]);
    } else if (text_equal(field[0], "typed")) {
        strings_extend(&journal->typed_objects, field + 1);
    } else if (text_equal(field[0], "saving") && record->count == 2) {
        journal->seconds_saved += strtod(field[1], NULL);
    } else if (text_equal(field[0], "census")) {
        strings_extend(&journal->census, field + 1);
    }
}

bool journal_read(const char *folder, struct journal *journal)
{
    struct buffer records = {0};
    struct strings record;
    *journal = (struct journal){0};
    if (!file_read(path_join(folder, CLOSED), &records))
        return false;
    for (size_t offset = 0; fields_next(&records, &offset, &record);)
        take(journal, &record);
    return true;
}
