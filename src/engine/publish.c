/* The end of a run: the winner's tree and recipe, and what the user must know to install them. */
#include "engine/state.h"

#include "base/io/elf.h"
#include "base/io/folder.h"
#include "base/io/path.h"
#include "engine/plain_tree.h"
#include "engine/workspace/result.h"
#include "recipe/materials.h"

#include <fcntl.h>
#include <string.h>

enum { MOST_NAMED = 5 };

bool engine_has_proven_recipe(const struct engine *engine)
{
    return engine->workspace.had_steps;
}

/* CMake, Meson and libtool give a program another RUNPATH when they install it. */
static bool gets_new_runpath(const char *path, const char *out)
{
    for (const char *folder = path_folder(path); path_inside(folder, out);
         folder = path_folder(folder))
        if (text_ends(folder, "/.libs") || path_exists(path_join(folder, "CMakeCache.txt")) ||
            path_exists(path_join(folder, "meson-private")))
            return true;
    return false;
}

/* The first path below `out` in a section of strings, other than those that __FILE__ gives. */
static const char *path_in_section(Elf *elf, const char *section, const char *out)
{
    struct cursor bytes = section_bytes(elf, section);
    const char *at = (const char *)bytes.at, *end = (const char *)bytes.end;
    while (at && (at = memmem(at, (size_t)(end - at), out, strlen(out)))) {
        char *path = text_copy(at, strnlen(at, (size_t)(end - at)));
        path[strlen(out) + strcspn(path + strlen(out), ":( \n")] = '\0';
        if (!path_is_source(path))
            return path;
        at += strlen(path);
    }
    return NULL;
}

static bool warn_of_paths_built_in(struct engine *engine, const struct build *build)
{
    const struct engine_paths *paths = engine_paths(engine);
    struct strings files = {0};
    if (!engine_enter(engine, build) || !engine_written_files(engine, build, &files))
        return false;
    for (size_t i = 0, named = 0; i < files.count && named < MOST_NAMED; i++) {
        const char *path = files.at[i], *name = path_inside(path, paths->tree);
        if (text_matches(path, LIST("*.o", "*/CMakeFiles/*", "*/meson-private/*")))
            continue;
        struct elf_file file = elf_file_open(path, O_RDONLY);
        const char *runpath = path_in_section(file.elf, ".dynstr", paths->out);
        const char *data = path_in_section(file.elf, ".rodata", paths->out);
        elf_file_close(&file);
        if (runpath && gets_new_runpath(path, paths->out))
            runpath = NULL;
        if (!runpath && !data)
            continue;
        named++;
        engine_warn(
            engine,
            text_format(
                "'%s' has %s%s%s built in, so an installed copy may need the output folder; "
                "to ship it, build with the recipe in the project itself",
                name ? name : path, runpath ? text_format("the RUNPATH '%s'", runpath) : "",
                runpath && data ? " and " : "", data ? text_format("the path '%s'", data) : ""));
    }
    return true;
}

static bool write_recipe(struct engine *engine, const struct build *build, const char *draft)
{
    const char *folder = path_join(draft, "recipe");
    struct step_context context = engine_context(engine, build);
    return engine_enter(engine, build) && folder_make(folder) &&
           materials_export(&context, folder) && recipe_write(&build->recipe, folder);
}

static bool keep_own_files(const char *old, const char *new)
{
    struct strings names = folder_names(old), tempers;
    if (!materials_names(old, &tempers))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        const char *to = path_join(new, names.at[i]);
        if (!strings_has(&tempers, names.at[i]) && !path_exists(to) &&
            !folder_link(path_join(old, names.at[i]), to))
            return false;
    }
    return true;
}

bool engine_publish(struct engine *engine, const struct publication *publication)
{
    const char *out = engine->workspace.paths.out;
    const struct build *winner = publication->winner, *runner_up = publication->runner_up;
    const char *draft = result_begin(out);
    if (!draft || !write_recipe(engine, winner, draft) || !warn_of_paths_built_in(engine, winner))
        return false;
    const char *best = path_join(draft, "best");
    if (runner_up && !write_recipe(engine, runner_up, best))
        return false;
    if (!workspace_restore_result(&engine->workspace) ||
        !plain_tree_write(engine, winner, draft, out))
        return false;
    if (runner_up && !plain_tree_write(engine, runner_up, best, path_join(out, "best")))
        return false;
    const char *edited = project_edited_source(&engine->workspace.project);
    if (edited)
        engine_warn(
            engine,
            text_format(
                "'%s' changed during the run, so the builds may be of different code; run again",
                edited));
    if (!publication->write_reports(publication->context, draft) ||
        !workspace_restore_result(&engine->workspace))
        return false;
    engine->published =
        keep_own_files(path_join(out, "recipe"), path_join(draft, "recipe")) && result_commit(out);
    return engine->published;
}
