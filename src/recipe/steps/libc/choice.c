#include "recipe/steps/libc/choice.h"

#include "base/io/file.h"
#include "base/io/folder.h"
#include "base/io/path.h"
#include "base/io/settings.h"
#include "recipe/steps/libc/rows.h"
#include "runtime/libc/count/counts.h"

#include <inttypes.h>
#include <string.h>

static const struct settings_format FORMAT = {"temper-libc", 1, (const char *const[]){NULL},
                                              LIST("fast")};
static const char FILE_NAME[] = "libc.txt";

/* Fewer calls than this cost nothing, and say little about other workloads. */
enum { FEW_CALLS = 1000 };

/* The share of calls that must take a fast path, for it to win back what the others lose. */
static const double least_share[] = {[LIBC_SLIGHT] = 0.7, [LIBC_GREAT] = 0.25};

/* A great gain is taken unless the training speaks against it: other input may need it. */
static bool pays(enum libc_gain gain, const struct libc_tally *tally)
{
    if (tally->calls < FEW_CALLS)
        return gain == LIBC_GREAT;
    return (double)tally->hits >= least_share[gain] * (double)tally->calls;
}

static void add_verdict(struct buffer *text, const struct libc_row *row,
                        const struct libc_tally *tally, const struct libc_use *use)
{
    if (!use->imported && !tally->calls)
        return;
    const char *obstacle = tally->foreign ? "calls went elsewhere than the shared C library" : NULL;
    obstacle = use->obstacle ? use->obstacle : obstacle;
    if (obstacle) {
        buffer_printf(text, "# %s: left alone, because %.*s\n", row->name,
                      (int)strcspn(obstacle, "\r\n"), obstacle);
        return;
    }
    if (tally->calls)
        buffer_printf(text, "# %s: %" PRIu64 " of %" PRIu64 " calls were fast\n", row->name,
                      tally->hits, tally->calls);
    if (pays(row->gain, tally))
        buffer_printf(text, "fast %s\n", row->name);
}

bool libc_choice_write(const char *materials, const char *counts, const char *root)
{
    struct libc_tally tallies[LIBC_ROWS];
    struct libc_uses uses = {0};
    struct buffer bytes = {0}, text = {0};
    struct strings files = {0};
    if (!file_read(counts, &bytes) || !folder_readable_files(root, &files))
        return false;
    if (bytes.size != sizeof tallies)
        return fail("cannot read '%s': expected %zu bytes, found %zu", counts, sizeof tallies,
                    bytes.size);
    memcpy(tallies, bytes.bytes, sizeof tallies);
    buffer_free(&bytes);
    for (size_t i = 0; i < files.count; i++)
        libc_uses_add(&uses, files.at[i]);
    buffer_printf(&text, "%s %u\n", FORMAT.name, FORMAT.version);
    for (int row = 0; row < LIBC_ROWS; row++)
        add_verdict(&text, &libc_rows[row], &tallies[row], &uses.of[row]);
    return file_write_text(path_join(materials, FILE_NAME), buffer_finish(&text));
}

bool libc_choice_read(const char *materials, struct strings *names)
{
    struct settings file;
    if (!settings_read(path_join(materials, FILE_NAME), &FORMAT, &file))
        return false;
    for (const struct setting *line = file.at; line < file.at + file.count; line++) {
        if (libc_row_find(line->value) < 0) {
            fail("there is no fast path for '%.60s'", line->value);
            return settings_blame(&file, line);
        }
        if (!strings_has(names, line->value))
            strings_add(names, line->value);
    }
    return true;
}
