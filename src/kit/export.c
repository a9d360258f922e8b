#include "kit/export.h"

#include "base/io/file.h"
#include "base/io/folder.h"
#include "base/io/path.h"
#include "kit/format.h"
#include "kit/left_out.h"
#include "kit/profiles.h"
#include "recipe/materials.h"
#include "recipe/short_profile.h"
#include "toolchain/intercept/intercept.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

static const char MARK[] = "launch.sh"; /* Every kit has this file. */

struct kit_export {
    struct recipe recipe;
    struct strings left_out; /* a sentence for each step */
    const char *folder;      /* the one being filled */
    const char *state;       /* a launcher's folder, as for a build */
    const char *stage;       /* the text of KIT_STAGE */
};

static bool copy_file(const char *from, const char *to)
{
    return folder_make(path_folder(to)) && file_copy(from, to);
}

static bool copy_resources(const struct kit_export *kit, const char *resource, const char *to,
                           const char *const *unwanted)
{
    const char *folder = path_resource(resource);
    struct strings files = {0};
    bool ok = folder_files(folder, &files);
    for (size_t i = 0; ok && i < files.count; i++) {
        const char *name = path_inside(files.at[i], folder);
        if (!text_matches(name, unwanted))
            ok = copy_file(files.at[i], path_join(kit->folder, text_format("%s%s", to, name)));
    }
    return ok;
}

static bool copy_sources(const struct kit_export *kit)
{
    const char *const *built = LIST("*.[ao]", "*.d", "*.p/*");
    bool heap = recipe_has(&kit->recipe, step_find("heap")) ||
                recipe_has(&kit->recipe, step_find("heap-mallinfo")) ||
                recipe_has(&kit->recipe, step_find("huge-pages"));
    if (heap && !copy_resources(kit, "runtime/heap/src", "src/runtime/heap/", built))
        return false;
    if (strstr(kit->stage, "/runtime/libc") &&
        !copy_resources(kit, "runtime/libc", "src/runtime/libc/", built))
        return false;
    return copy_resources(kit, "runtime/kit/common", "", built);
}

static const char *portable_field(const struct kit_export *kit, const char *field)
{
    field = text_replace(field, kit->state, KIT_STATE);
    field = text_replace(field, path_resource(""), KIT_HOME "/");
    const char *path = strchr(field, '/');
    if (!path || !path_is_file(path) || access(path, X_OK) != 0)
        return field;
    return text_format("%.*s" KIT_TOOL "%s", (int)(path - field), field, path_name(path));
}

static bool write_stage(struct kit_export *kit, struct stage stage)
{
    struct buffer fields = {0}, text = {0};
    /* The kit looks for the compiler itself. */
    stage.compiler.cc = stage.compiler.cxx = stage.compiler.name;
    if (!stage_save(&stage, kit->state) || !file_read(path_join(kit->state, "stage"), &fields))
        return false;
    for (size_t at = 0; at < fields.size; at += strlen(fields.bytes + at) + 1)
        buffer_printf(&text, "%s\n", portable_field(kit, fields.bytes + at));
    buffer_free(&fields);
    kit->stage = buffer_finish(&text);
    return file_write_text(path_join(kit->folder, KIT_STAGE), kit->stage);
}

/* Copies the files that the stage names, and those in the folders that it names. */
static bool copy_data(const struct kit_export *kit)
{
    struct strings files = {0};
    bool ok = folder_files(kit->state, &files);
    for (size_t i = 0; ok && i < files.count; i++) {
        const char *name = path_inside(files.at[i], kit->state);
        const char *to = path_join(path_join(kit->folder, KIT_DATA), name);
        if (!strstr(kit->stage, text_format(KIT_STATE "/%s\n", name)) &&
            !strstr(kit->stage, text_format(KIT_STATE "/%s\n", path_folder(name))))
            continue;
        ok = folder_make(path_folder(to)) &&
             kit_copy_material(files.at[i], to, path_join(kit->folder, KIT_LANDMARKS));
    }
    return ok;
}

/* Kits that differ in anything must not share a cache folder. */
static const char *identify(const struct kit_export *kit)
{
    struct strings files = {0};
    struct buffer content = {0};
    bool ok = folder_files(kit->folder, &files);
    for (size_t i = 0; ok && i < files.count; i++) {
        buffer_printf(&content, "%s\n", path_inside(files.at[i], kit->folder));
        ok = file_read(files.at[i], &content);
    }
    const char *id = text_format("%016" PRIx64, XXH3_64bits(content.bytes, content.size));
    buffer_free(&content);
    return ok ? id : NULL;
}

/* One for each link that a build with temper has. */
static bool write_wrappers(const struct kit_export *kit)
{
    const char *id = identify(kit), *bin = path_join(kit->folder, "bin");
    if (!id || !folder_make(bin))
        return false;
    const char *script = text_format("#!/bin/sh\n"
                                     "kit=$(dirname \"$0\")/.. id=%s compiler=%s\n"
                                     ". \"$kit/%s\"\n",
                                     id, kit->recipe.compiler.name, MARK);
    DIR *listing = opendir(kit->state);
    bool ok = true;
    for (const char *name; ok && (name = folder_next(listing));) {
        const char *path = path_join(bin, name);
        if (path_same_file(path_join(kit->state, name), path_resource(LAUNCHER_PROGRAM)))
            ok = file_write_text(path, script) &&
                 (chmod(path, 0755) == 0 || fail("cannot write '%s': %m", path));
    }
    closedir(listing);
    return ok;
}

static bool write_readme(const struct kit_export *kit)
{
    struct buffer text = {0};
    buffer_printf(
        &text,
        "This folder repeats the optimised build '%s', and needs no temper.\n"
        "It was written by 'temper export'. It can be moved and committed; do not edit it.\n"
        "Start from a clean tree, in one of these ways:\n\n"
        "    PATH=KIT/bin:$PATH ANY BUILD COMMAND\n"
        "    cmake -B build --toolchain KIT/temper.cmake\n"
        "    meson setup build --native-file KIT/temper.ini\n"
        "    make -f Makefile -f KIT/temper.mk\n\n"
        "KIT is this folder's absolute path. The first compile builds src/ into a cache in\n"
        "$TMPDIR, or in $TEMPER_KIT_CACHE. The sources in src/ are temper's, under the\n"
        "licence Apache-2.0 WITH LLVM-exception.\n",
        recipe_name(&kit->recipe));
    for (size_t i = 0; i < kit->left_out.count; i++)
        buffer_printf(&text, "\nNote: %s.\n", kit->left_out.at[i]);
    return file_write_text(path_join(kit->folder, "README"), buffer_finish(&text));
}

static bool fill(struct kit_export *kit, const char *recipe_folder, bool had_clones)
{
    struct step_context context =
        recipe_context(&kit->recipe, KIT_ROOT, path_join(kit->state, "materials"));
    struct stage stage;
    context.scratch = path_join(kit->state, "scratch");
    if (!folder_make(context.materials) || !folder_make(context.scratch) ||
        !materials_import(&context, recipe_folder))
        return false;
    if (recipe_step_of(&kit->recipe, ROLE_PROFILE) && !path_exists(context.profile))
        return fail("cannot read '%s': the recipe has no such file for %s",
                    path_join(recipe_folder, path_name(context.profile)),
                    kit->recipe.compiler.name);
    if (had_clones && !kit_pool_clones(&context))
        return false;
    if (!recipe_stage(&kit->recipe, &context, &stage) || !short_profile_add(&context, &stage))
        return false;
    if (!write_stage(kit, stage) || !copy_data(kit))
        return false;
    if (!copy_sources(kit) || !write_readme(kit))
        return false;
    return intercept_install(kit->state, &stage) && write_wrappers(kit);
}

static bool check_target(const char *to, const char *recipe_folder)
{
    if (!path_exists(to))
        return true;
    const char *real = path_real(to), *recipe = path_real(recipe_folder);
    if (!real || !recipe)
        return false;
    if (path_inside(recipe, real))
        return fail("will not replace '%s': the recipe is in it", to);
    DIR *listing = opendir(to);
    if (!listing)
        return fail("cannot list '%s': %m", to);
    bool is_kit = path_exists(path_join(to, MARK)) && path_exists(path_join(to, KIT_STAGE)),
         ok = true;
    const char *const *own = LIST(MARK, KIT_STAGE, KIT_DATA, KIT_LANDMARKS, "README", "bin", "src",
                                  "temper.cmake", "temper.ini", "temper.mk");
    for (const char *name; ok && (name = folder_next(listing));)
        if (!is_kit || !text_matches(name, own))
            ok = fail("will not replace '%s': it holds '%s', and temper did not put that there", to,
                      name);
    closedir(listing);
    return ok;
}

/* `old` is where an earlier kit goes. */
static bool publish(const char *kit, const char *to, const char *old)
{
    bool replaces = rename(to, old) == 0;
    if (rename(kit, to) == 0)
        return true;
    fail("cannot write '%s': %m", to);
    if (replaces)
        rename(old, to);
    return false;
}

bool kit_export(const char *recipe_folder, const char *compiler, const char *to)
{
    struct kit_export kit = {0};
    if (!recipe_read(recipe_folder, compiler, &kit.recipe) || !check_target(to, recipe_folder))
        return false;
    bool had_clones = recipe_has(&kit.recipe, step_find("callsite"));
    kit.left_out = kit_leave_out(&kit.recipe, recipe_folder);
    if (!kit.recipe.count)
        return fail("cannot export '%s': it is the build as typed, which needs no kit",
                    recipe_folder);
    const char *target = recipe_check(&kit.recipe) && folder_make(to) ? path_real(to) : NULL;
    if (!target)
        return false;
    const char *work = mkdtemp(text_format("%s.XXXXXX", target));
    if (!work)
        return fail("cannot create a folder beside '%s': %m", to);
    kit.folder = path_join(work, "kit");
    kit.state = path_join(work, "state");
    bool ok = folder_make(kit.folder) && fill(&kit, recipe_folder, had_clones) &&
              publish(kit.folder, target, path_join(work, "old"));
    if (!ok)
        rmdir(target); /* if it is empty */
    for (size_t i = 0; ok && i < kit.left_out.count; i++)
        warn("%s", kit.left_out.at[i]);
    if (ok)
        note("wrote a kit for %s to '%s'", recipe_name(&kit.recipe), to);
    return folder_remove(work) && ok;
}
