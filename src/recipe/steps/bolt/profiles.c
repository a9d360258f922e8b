#include "recipe/steps/bolt/profiles.h"

#include "base/io/folder.h"
#include "base/io/input.h"
#include "base/io/lines.h"
#include "base/io/path.h"
#include "recipe/steps/bolt/tools.h"
#include "toolchain/cmdline.h"

#include <fcntl.h>
#include <string.h>

enum { LONGEST_KEY = 200 }; /* The runtime adds to it, and a name holds 255 bytes. */

/* The share of a profile's counts that must be in a file's functions. */
static const double LEAST_FIT = 1.0 / 3;

const char *bolt_profile_name(const char *root, const char *linked)
{
    const char *folder = path_real(path_folder(linked));
    const char *path = folder ? path_join(folder, path_name(linked)) : path_absolute(linked);
    const char *ups = "";
    for (; !path_inside(path, root); root = path_folder(root))
        ups = text_format("^#%s", ups);
    const char *key = text_format("%s%s", ups, text_replace(path_inside(path, root), "/", "#"));
    size_t length = strlen(key);
    return text_format("%s.fdata", length > LONGEST_KEY ? key + length - LONGEST_KEY : key);
}

struct fit {
    const struct map *functions;
    double known, total;
};

/* A branch is "1 FUNCTION OFFSET 1 TARGET OFFSET MISSES COUNT". A static function has "/N" after
 * its name. */
static bool weigh_branch(void *context, const char *line, size_t length)
{
    struct fit *fit = context;
    const char *last = memrchr(line, ' ', length);
    if (line[0] != '1' || !last || last < line + 2)
        return true;
    double count = 0;
    for (const char *digit = last + 1; digit < line + length; digit++)
        count = 10 * count + (*digit - '0');
    const char *name = line + 2, *end = name;
    while (*end != ' ' && *end != '/')
        end++;
    fit->total += count;
    fit->known += map_get(fit->functions, name, (size_t)(end - name)) ? count : 0;
    return true;
}

static const char *best_fit(const struct strings *profiles, const char *linked)
{
    struct elf_file file = elf_file_open(linked, O_RDONLY);
    struct map functions = bolt_symbols(file.elf);
    const char *best = NULL;
    double best_share = LEAST_FIT;
    for (size_t i = 0; i < profiles->count; i++) {
        struct fit fit = {&functions, 0, 0};
        if (lines_each(profiles->at[i], weigh_branch, &fit) && fit.known > best_share * fit.total) {
            best = profiles->at[i];
            best_share = fit.known / fit.total;
        }
    }
    map_free(&functions);
    elf_file_close(&file);
    return best;
}

const char *bolt_find_profile(const char *folder, const char *root, const char *linked)
{
    const char *own = path_join(folder, bolt_profile_name(root, linked));
    if (path_exists(own))
        return own;
    const char *name = text_format("%s.fdata", path_name(linked));
    const char *ending = text_format("#%s", name);
    struct strings all = {0}, namesakes = {0};
    folder_files(folder, &all);
    for (size_t i = 0; i < all.count; i++)
        if (text_equal(path_name(all.at[i]), name) || text_ends(all.at[i], ending))
            strings_add(&namesakes, all.at[i]);
    return namesakes.count ? best_fit(&namesakes, linked) : NULL;
}

bool bolt_profile_is_whole(const char *path)
{
    struct input input = {0};
    bool whole = input_open(&input, path) && input.size && input.bytes[input.size - 1] == '\n';
    input_close(&input);
    return whole;
}

bool bolt_merge_profiles(const struct compiler *compiler, const char *gathered,
                         const char *profiles)
{
    struct strings all = {0}, files = {0};
    if (!folder_files(gathered, &all) || !folder_make(profiles))
        return false;
    for (size_t i = 0; i < all.count; i++)
        if (bolt_profile_is_whole(all.at[i]))
            strings_add(&files, all.at[i]);
    /* Sorted, so the files "NAME.fdata.PID.fdata" of one program are together. */
    for (size_t i = 0; i < files.count;) {
        const char *name = path_name(files.at[i]), *end = strstr(name, ".fdata");
        const char *merged = text_format("%.*s.fdata", end ? (int)(end - name) : 0, name);
        struct strings command = {0};
        strings_extend(&command, LIST(compiler_tool(compiler, "merge-fdata"), "-o",
                                      path_join(profiles, merged)));
        do
            strings_add(&command, files.at[i++]);
        while (i < files.count && text_starts(path_name(files.at[i]), merged));
        if (!bolt_run(command_within_limits(&command).at)) /* There is a file for each process. */
            return false;
    }
    return files.count || fail("no program that BOLT instrumented wrote a profile");
}
