#include "toolchain/profiles/gcda.h"

#include "base/io/folder.h"
#include "base/io/path.h"
#include "toolchain/intercept/journal.h"
#include "toolchain/profiles/census.h"
#include "toolchain/profiles/gcov_loops.h"
#include "toolchain/profiles/gcov_notes.h"
#include "toolchain/profiles/stage_profile.h"

#include <string.h>
#include <unistd.h>

static const char *without_suffix(const char *path)
{
    const char *dot = strrchr(path_name(path), '.');
    return dot ? text_copy(path, (size_t)(dot - path)) : path;
}

/* The path after which gcc names the files that it writes beside an object. */
static const char *side_path(const struct cmdline *cmdline)
{
    const char *source = without_suffix(path_name(cmdline->sources.at[0]));
    if (cmdline->action == ACTION_LINK)
        return text_format("%s-%s", cmdline->output ? cmdline->output : "a", source);
    const char *path = cmdline->output ? without_suffix(cmdline->output) : source;
    for (size_t i = 1; i < cmdline->words.count; i++)
        if (text_equal(cmdline->words.at[i - 1], "-dumpdir"))
            return text_format("%s%s", cmdline->words.at[i], path_name(path));
    return path;
}

/* NULL if the command runs or writes outside `root`. */
static const char *expected_name(const char *root, const struct cmdline *cmdline)
{
    const char *current = path_inside(path_absolute("."), root);
    if (!current || !cmdline->sources.count)
        return NULL;
    struct strings parts = strings_split(current, "/");
    parts.count--; /* the "." */
    const char *path = side_path(cmdline);
    if (path[0] == '/') { /* The launcher makes it relative; see rewrite.c. */
        path = path_inside(path, root);
        if (!path)
            return NULL;
        for (size_t depth = parts.count; depth; depth--)
            strings_add(&parts, "^");
    }
    struct strings rest = strings_split(text_starts(path, "./") ? path + 2 : path, "/");
    for (size_t i = 0; i < rest.count; i++)
        strings_add(&parts, text_equal(rest.at[i], "..") ? "^" : rest.at[i]);
    return text_format("%s.gcda", strings_join(&parts, "#"));
}

static bool differ_in_first_folder(const char *name, const char *other)
{
    const char *rest = strchr(name, '#'), *other_rest = strchr(other, '#');
    return rest && other_rest && text_equal(rest, other_rest);
}

bool gcda_fits(const char *counts, const char *root, const struct cmdline *cmdline)
{
    const char *expected = expected_name(root, cmdline);
    if (!expected || path_exists(path_join(counts, expected)))
        return expected;
    struct strings names = folder_names(counts);
    for (size_t i = 0; i < names.count; i++)
        if (differ_in_first_folder(names.at[i], expected))
            return true;
    return false;
}

/* Build systems name the object of a.c a.o, a.c.o, libx_la-a.o or src_a.c.o. */
static struct strings files_named_after(const char *counts, const char *source)
{
    struct strings names = folder_names(counts), found = {0};
    const char *stem = without_suffix(path_name(source));
    for (size_t i = 0; i < names.count; i++) {
        const char *object = without_suffix(names.at[i]);
        const char *name = text_ends(object, stem) ? stem : path_name(source);
        if (!text_ends(object, name))
            continue;
        size_t before = strlen(object) - strlen(name);
        if (!before || strchr("#-_", object[before - 1]))
            strings_add(&found, names.at[i]);
    }
    return found;
}

struct fit {
    const char *name;
    gcov_functions trained;
    uint32_t *identifiers; /* see gcov_pair() */
    size_t score;
};

/* A file of which under half pairs up is another source's. A function that has kept its identifier
 * has kept its name, which says more than its shape does. */
static struct fit best_fit(const char *counts, const struct strings *names,
                           const gcov_functions *built)
{
    struct fit best = {0};
    for (size_t i = 0; i < names->count; i++) {
        struct fit fit = {.name = names->at[i]};
        if (!gcov_read(path_join(counts, fit.name), &fit.trained))
            continue;
        fit.identifiers = forever_alloc((fit.trained.count + 1) * sizeof *fit.identifiers);
        size_t paired = gcov_pair(&fit.trained, built, fit.identifiers);
        fit.score = paired;
        for (size_t j = 0; j < fit.trained.count; j++)
            fit.score += fit.identifiers[j] == fit.trained.at[j].identifier;
        if (fit.score > best.score && paired * 2 >= fit.trained.count)
            best = fit;
    }
    return best;
}

/* The census knows the functions by their new identifiers, and the recipe by their old ones. */
static void journal_paired(const char *folder, const struct fit *fit)
{
    struct strings keys = {0};
    for (size_t i = 0; i < fit->trained.count; i++)
        if (fit->identifiers[i])
            strings_add(&keys,
                        census_key(fit->trained.at[i].identifier, fit->trained.at[i].checksum));
    journal_census(folder, &keys);
}

/* Makes the file `expected` in `folder` from the counts of an object that had another path. */
static bool find_moved_counts(const struct hook_call *call, const struct strings *names,
                              const gcov_functions *built, const char *folder, const char *expected)
{
    struct fit fit = best_fit(call->value, names, built);
    if (!fit.name)
        return false;
    const char *original = path_join(call->value, fit.name);
    if (!gcov_reidentify(original, path_join(folder, expected), &fit.trained, fit.identifiers))
        return false;
    /* Through a linked folder, gcc may see another path than temper does, and ask for this one. */
    (void)!symlink(original, path_join(folder, fit.name));
    journal_paired(call->folder, &fit);
    return true;
}

static bool spares_missed_code(const struct stage *stage)
{
    return !strings_has(&stage->compile, "-fno-profile-partial-training");
}

static bool may_miss_loops(const char *path)
{
    gcov_functions trained = {0};
    bool may = gcov_read(path, &trained) && gcov_may_miss_loops(&trained);
    vec_free(&trained);
    return may;
}

static void adapt_counts(struct hook_call *call)
{
    const char *counts = call->value, *root = call->stage->root;
    const char *expected = expected_name(root, call->cmdline);
    if (!path_inside(path_absolute("."), root)) /* beside the project; see rewrite.c */
        expected = expected_name(path_folder(root), call->cmdline);
    if (!expected)
        return;
    const char *original = path_join(counts, expected),
               *folder = path_join(call->folder, "adapted");
    const char *adapted = path_join(folder, expected);
    bool moved = !path_exists(original), spares = spares_missed_code(call->stage);
    struct strings names = {0};
    if (moved)
        names = files_named_after(counts, call->cmdline->sources.at[0]);
    bool needs_change = moved ? names.count : spares && may_miss_loops(original);
    if (!needs_change || !folder_make(folder))
        return;
    gcov_functions built = gcov_notes_take(call->stage, call->cmdline, call->cxx);
    if (moved && !find_moved_counts(call, &names, &built, folder, expected))
        return;
    if (!spares || gcov_add_missed_loops(moved ? adapted : original, adapted, &built))
        stage_replace_profile(call->stage, folder);
}

const struct hook gcda_hook = {"gcda", .before = adapt_counts};
REGISTER_HOOK(gcda_hook);
