#include "toolchain/receipt.h"

#include "base/io/file.h"
#include "base/io/input.h"
#include "base/io/path.h"
#include "base/units.h"
#include "toolchain/files/fields.h"

#include <stdlib.h>
#include <string.h>

const char *const unreceipted_options[] = {
    // clang-format off
    "-save-temps*", "--save-temps*", "-gsplit-dwarf*", "-fstack-usage", "-fcallgraph-info*",
    "-fdump-*", "-fopt-info*", "-fsave-*", "-[fg]*record-*", "-ftime-*", "-fproc-stat-*",
    "-aux-info*", "-MJ*", "--serialize-*", "-serialize-*", "-Wp,*-M*", "-Wa,*-a*", "-Wa,*-MD*",
    "-Xassembler", "-Xpreprocessor", "-f*module*", "-fdeps-*", "-f*plugin*", "-mllvm",
    "-Wl,*save-temps*", "-Wl,*dwo_dir*", "-Wl,*remarks*", NULL,
    // clang-format on
};

const char *rule_path_of(const struct cmdline *cmdline, const char *object)
{
    if (!cmdline_has(cmdline, LIST("-MD", "-MMD")))
        return NULL;
    const char *dot = strrchr(path_name(object), '.');
    size_t stem = dot ? (size_t)(dot - object) : strlen(object);
    const char *path = text_format("%s.d", text_copy(object, stem));
    for (size_t i = 0; i < cmdline->words.count; i++) {
        const char *joined = text_after(cmdline->words.at[i], "-MF");
        if (joined && cmdline->roles[i] == WORD_OPTION)
            path = *joined ? joined : cmdline->words.at[i + 1];
    }
    return path;
}

/* What the first rule depends on. clang escapes blanks and '#' with a backslash, and doubles '$'.
 */
static struct strings prerequisites(const char *rule)
{
    struct strings paths = {0};
    struct buffer path = {0};
    const char *colon = strstr(rule, ": ");
    for (const char *c = colon ? colon + 1 : ""; *c; c++) {
        bool continued = c[0] == '\\' && c[1] == '\n';
        if (!continued && *c != ' ' && *c != '\n') {
            c += (c[0] == '\\' && (c[1] == ' ' || c[1] == '#')) || (c[0] == '$' && c[1] == '$');
            buffer_add(&path, c, 1);
            continue;
        }
        if (path.size)
            strings_add(&paths, text_copy(path.bytes, path.size));
        path.size = 0;
        if (*c == '\n')
            break;
        c += continued;
    }
    buffer_free(&path);
    return paths;
}

/* What a file must be like when its receipt is written. */
struct demands {
    struct timespec start;
    const char *taboo;
};

static bool meets(const struct input *file, const struct demands *demands)
{
    const char *taboo = demands->taboo;
    struct stat status;
    if (taboo && memmem(file->bytes, file->size, taboo, strlen(taboo)))
        return false;
    return stat(file->path, &status) == 0 && !time_is_before(demands->start, status.st_ctim);
}

/* NULL if one of the files cannot be read, or fails the demands, which may be NULL. */
static const char *hash_prerequisites(const char *rule, const struct demands *demands)
{
    struct strings paths = prerequisites(rule);
    struct buffer hashes = {0};
    bool ok = paths.count > 0;
    for (size_t i = 0; ok && i < paths.count; i++) {
        struct input file = {0};
        if (!(ok = input_open(&file, paths.at[i])))
            break;
        buffer_add_text(&hashes, fields_digest(file.bytes, file.size));
        ok = !demands || meets(&file, demands);
        input_close(&file);
    }
    const char *hash = fields_digest(hashes.bytes, hashes.size);
    buffer_free(&hashes);
    return ok ? hash : NULL;
}

bool receipt_write(const char *path, const struct receipt *receipt, struct timespec start,
                   const char *taboo)
{
    const char *hash = hash_prerequisites(receipt->rule, &(struct demands){start, taboo});
    if (!hash)
        return false;
    struct buffer record = {0};
    fields_add(&record, hash,
               LIST(receipt->rule, receipt->messages, text_format("%f", receipt->cpu_seconds)));
    bool ok = file_write(path, record.bytes, record.size, OUTPUT_CACHED);
    buffer_free(&record);
    return ok;
}

bool receipt_holds(const char *path, struct receipt *receipt)
{
    struct buffer records = {0};
    struct strings record = {0};
    size_t offset = 0;
    bool found = file_read(path, &records) && fields_next(&records, &offset, &record);
    const char *hash = found && record.count == 4 ? hash_prerequisites(record.at[1], NULL) : NULL;
    bool holds = hash && text_equal(hash, record.at[0]);
    if (holds)
        *receipt = (struct receipt){text_format("%s", record.at[1]),
                                    text_format("%s", record.at[2]), strtod(record.at[3], NULL)};
    buffer_free(&records);
    return holds;
}
