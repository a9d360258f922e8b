/* The list's first record has the hashes of the stage and of its objects, and the project's folder.
 * Each further one has a path, and for a link a second field. */
#include "engine/in_place/built.h"

#include "base/io/file.h"
#include "base/io/folder.h"
#include "base/io/path.h"
#include "engine/record.h"
#include "toolchain/files/fields.h"
#include "toolchain/intercept/intercept.h"

#include <stdio.h>

static const char LIST_FILE[] = "built", UNFINISHED_FILE[] = "unfinished";
/* The folders among the links that are of use for as long as the objects are. */
static const char *const companions[] = {"scratch/lto", "twins"};

static bool list_files(const struct built *built, const struct journal *journal)
{
    struct buffer records = {0};
    for (size_t i = 0; i < journal->objects.count; i++)
        fields_add(&records, journal->objects.at[i], NULL);
    for (size_t i = 0; i < journal->links.count; i++)
        fields_add(&records, journal->links.at[i].output, LIST("link"));
    return file_append(path_join(built->state, LIST_FILE), records.bytes, records.size);
}

bool built_rescue(const struct built *built)
{
    struct journal journal;
    for (size_t i = 0; i < COUNT(companions); i++)
        rename(path_join(built->bin, companions[i]),
               path_join(built->state, path_name(companions[i])));
    return !journal_is_open(built->bin) ||
           (journal_close(built->bin) && journal_read(built->bin, &journal) &&
            list_files(built, &journal));
}

/* Finishes the key with the materials. BOLT's profiles concern only links. */
static const char *hash_with(struct work_key *key, const char *materials, bool with_bolt)
{
    struct strings names = folder_names(materials);
    bool ok = true;
    for (size_t i = 0; ok && i < names.count; i++)
        if (with_bolt || !text_equal(names.at[i], "bolt"))
            ok = work_key_add_content(key, names.at[i], path_join(materials, names.at[i]));
    const char *hash = work_key_finish(key);
    return ok ? hash : NULL;
}

const char *built_objects_hash(const struct stage *stage, const struct step_context *context)
{
    struct work_key inputs = {0};
    work_key_add(&inputs, stage->compiler.cc, LIST(stage->compiler.version));
    work_key_add(&inputs, "defaults", stage->defaults.at);
    work_key_add(&inputs, "compile", stage->compile.at);
    work_key_add(&inputs, "plugin", stage->plugin.at);
    work_key_add(&inputs, "llvm", stage->llvm.at);
    work_key_add(&inputs, text_format("%d %d %d", stage->lto, stage->slim, stage->binding), NULL);
    work_key_add(&inputs, "dropped", stage->dropped.at);
    return hash_with(&inputs, context->materials, false);
}

/* The folder may have been moved or copied since the list began, with the files in it. */
static const char *present_path(const struct built *built, const struct strings *head,
                                const char *path)
{
    const char *name = head->count > 2 ? path_inside(path, head->at[2]) : NULL;
    return name ? path_join(path_folder(built->state), name) : path;
}

static void outdate(struct built *built, const struct strings *record)
{
    mark_outdated(record->at[0]);
    if (record->count > 1 && !strings_has(&built->outdated_links, record->at[0]))
        strings_add(&built->outdated_links, record->at[0]);
}

bool built_begin_as_typed(struct built *built)
{
    static const char AS_TYPED[] = "as typed";
    const char *list = path_join(built->state, LIST_FILE);
    struct buffer old = {0}, new = {0};
    struct strings head, record;
    size_t offset = 0;
    if (!path_exists(list))
        return true;
    /* CMake may remember the links. Without a stage, they run what was typed. */
    if (!built_rescue(built) || !folder_remove(path_join(built->bin, "stage")) ||
        !file_read(list, &old))
        return false;
    if (!fields_next(&old, &offset, &head))
        return true;
    fields_add(&new, AS_TYPED, LIST(AS_TYPED, path_folder(built->state)));
    while (fields_next(&old, &offset, &record)) {
        record.at[0] = present_path(built, &head, record.at[0]);
        fields_add(&new, record.at[0], record.at + 1);
        if (!text_equal(head.at[0], AS_TYPED))
            outdate(built, &record);
        else if (record.count > 1)
            strings_add(&built->outdated_links, record.at[0]);
    }
    return file_write(list, new.bytes, new.size, OUTPUT_CACHED);
}

bool built_begin(struct built *built, const struct step_context *context)
{
    const char *list = path_join(built->state, LIST_FILE), *hash;
    const char *unfinished = path_join(built->state, UNFINISHED_FILE);
    struct work_key stage = {0};
    struct buffer old = {0}, new = {0};
    struct strings record;
    size_t offset = 0;
    if (!work_key_add_content(&stage, "stage", path_join(built->bin, "stage")) ||
        !(hash = hash_with(&stage, context->materials, true)))
        return false;
    bool known = file_read(list, &old) && fields_next(&old, &offset, &record);
    bool same_stage = known && text_equal(record.at[0], hash);
    bool complete = same_stage && !path_exists(unfinished);
    bool keeps_objects = complete || (known && !built->whole && record.count > 1 &&
                                      text_equal(record.at[1], built->objects));
    struct strings head = known ? record : (struct strings){0};
    fields_add(&new, hash, LIST(built->objects, context->root));
    while (fields_next(&old, &offset, &record)) {
        record.at[0] = present_path(built, &head, record.at[0]);
        if (keeps_objects && (same_stage || record.count == 1)) {
            fields_add(&new, record.at[0], record.at + 1);
            built->goes_on = !complete;
        } else {
            outdate(built, &record);
        }
    }
    for (size_t i = 0; i < COUNT(companions); i++) {
        const char *saved = path_join(built->state, path_name(companions[i]));
        if (keeps_objects)
            rename(saved, path_join(built->bin, companions[i]));
        if (!folder_remove(saved))
            return false;
    }
    return file_write_text(unfinished, "") && file_write(list, new.bytes, new.size, OUTPUT_CACHED);
}

bool built_end(const struct built *built, const struct journal *journal, bool succeeded)
{
    return list_files(built, journal) &&
           (!succeeded || folder_remove(path_join(built->state, UNFINISHED_FILE)));
}
