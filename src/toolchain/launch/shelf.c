/* An entry is KEY.o, its twins, and its receipt, KEY, which is written last. The engine gives a
 * shelf only to builds with the same materials, so the names of those in a command stand for them.
 */
#include "toolchain/launch/shelf.h"

#include "base/io/file.h"
#include "base/io/path.h"
#include "toolchain/files/fields.h"
#include "toolchain/launch/twins.h"
#include "toolchain/receipt.h"

#include <unistd.h>

static const enum twin_kind kept_twins[] = {TWIN_LTO, TWIN_LIBRARY};

void shelf_open(struct stage *stage, const struct cmdline *cmdline)
{
    if (!stage->shelf)
        return;
    bool has_side_files = cmdline_has(cmdline, unreceipted_options) ||
                          getenv("DEPENDENCIES_OUTPUT") || getenv("SUNPRO_DEPENDENCIES");
    if (has_side_files || access(stage->shelf, W_OK) != 0)
        stage->shelf = NULL;
    else if (stage->lto_cache)
        stage->lto_cache = path_join(stage->shelf, "lto");
}

void shelf_find(struct shelved *shelved, const char *shelf, const struct cmdline *cmdline,
                const struct strings *command, const char *digest)
{
    if (!shelf || !shelved->object || !digest)
        return;
    struct buffer key = {0};
    fields_add(&key, digest, LIST(path_absolute("."), shelved->typed->at[0]));
    for (size_t i = 0; i < command->count; i++)
        if (!shelved->is_passing || !text_equal(command->at[i], shelved->object))
            fields_add(&key, command->at[i], NULL);
    shelved->path = path_join(shelf, fields_digest(key.bytes, key.size));
    buffer_free(&key);
    shelved->rule_path = rule_path_of(cmdline, shelved->object);
    if (!shelved->rule_path) {
        shelved->rule_path = text_format("%s.%d.d", shelved->path, getpid());
        strings_extend(&shelved->rule_flags, LIST("-MD", "-MF", shelved->rule_path));
    }
    clock_gettime(CLOCK_REALTIME, &shelved->start);
}

static const char *object_on_shelf(const struct shelved *shelved)
{
    return text_format("%s.o", shelved->path);
}

static struct twins twins_on_shelf(const struct shelved *shelved)
{
    return (struct twins){path_folder(shelved->path), path_name(shelved->path)};
}

static bool copy_twins(const struct twins *from, const struct twins *to)
{
    for (size_t i = 0; i < COUNT(kept_twins); i++) {
        const char *source = twin_path(from, kept_twins[i]), *copy = twin_path(to, kept_twins[i]);
        if (!path_exists(source))
            unlink(copy);
        else if (!file_copy(source, copy))
            return false;
    }
    return true;
}

/* Copies an object, and finds the twins that the build has for it. */
static bool copy_object(const struct shelved *shelved, const char *from, const char *to,
                        struct twins *in_build)
{
    struct buffer object = {0};
    bool ok = file_read(from, &object) && file_write(to, object.bytes, object.size, OUTPUT_CACHED);
    *in_build = twins_of(shelved->links_folder, object.bytes, object.size);
    buffer_free(&object);
    return ok;
}

bool shelf_take(const struct shelved *shelved, struct buffer *messages)
{
    struct receipt receipt;
    if (!shelved->path || !receipt_holds(shelved->path, &receipt))
        return false;
    buffer_add_text(messages, receipt.messages);
    struct twins on_shelf = twins_on_shelf(shelved), in_build;
    if (!copy_object(shelved, object_on_shelf(shelved), shelved->object, &in_build))
        return false;
    if (!shelved->rule_flags.count && !file_write_text(shelved->rule_path, receipt.rule))
        return false;
    return twins_begin(&in_build, shelved->typed) && copy_twins(&on_shelf, &in_build);
}

void shelf_put(const struct shelved *shelved, const char *messages)
{
    struct buffer rule = {0};
    if (!shelved->path || !path_is_file(shelved->rule_path) || !path_is_file(shelved->object) ||
        !file_read(shelved->rule_path, &rule))
        return;
    if (shelved->rule_flags.count)
        unlink(shelved->rule_path);
    unlink(shelved->path);
    struct twins on_shelf = twins_on_shelf(shelved), in_build;
    if (copy_object(shelved, shelved->object, object_on_shelf(shelved), &in_build) &&
        copy_twins(&in_build, &on_shelf))
        receipt_write(shelved->path, &(struct receipt){buffer_text(&rule), .messages = messages},
                      shelved->start, NULL);
    buffer_free(&rule);
}
