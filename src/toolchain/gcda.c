#include "toolchain/gcda.h"

#include "base/folder.h"
#include "base/path.h"

#include <string.h>
#include <unistd.h>

static const char *without_suffix(const char *path)
{
    const char *dot = strrchr(path_name(path), '.');
    return dot ? text_copy(path, (size_t)(dot - path)) : path;
}

static const char *expected_name(const char *root, const struct cmdline *cmdline)
{
    const char *current = path_inside(path_absolute("."), root);
    if (!current || !cmdline->sources.count)
        return NULL;
    const char *source = cmdline->sources.at[0], *base;
    if (cmdline->action == ACTION_LINK)
        base = text_format("%s-%s", cmdline->output ? cmdline->output : "a",
                           without_suffix(path_name(source)));
    else
        base = without_suffix(cmdline->output ? cmdline->output : path_name(source));
    struct strings parts = strings_split(current, "/");
    parts.count--; /* the "." */
    /* The launcher makes a path in the project relative; see rewrite.c. */
    const char *inside = base[0] == '/' ? path_inside(base, root) : NULL;
    for (size_t depth = inside ? parts.count : 0; depth; depth--)
        strings_add(&parts, "^");
    struct strings rest = strings_split(inside ? inside : base, "/");
    for (size_t i = 0; i < rest.count; i++)
        if (!text_equal(rest.at[i], "."))
            strings_add(&parts, text_equal(rest.at[i], "..") ? "^" : rest.at[i]);
    return text_format("%s.gcda", strings_join(&parts, "#"));
}

/* The same name but for its first folder, which must be one that the project no longer has. */
static const char *find_renamed(const char *counts, const char *root, const char *expected)
{
    const char *rest = strchr(expected, '#'), *found = NULL;
    DIR *listing = rest ? opendir(counts) : NULL;
    for (const char *name; !found && (name = folder_next(listing));) {
        const char *other = strchr(name, '#');
        if (!other || !text_equal(other, rest))
            continue;
        if (!path_exists(path_join(root, text_copy(name, (size_t)(other - name)))))
            found = text_format("%s", name);
    }
    if (listing)
        closedir(listing);
    return found;
}

const char *gcda_find(const char *counts, const char *root, const struct cmdline *cmdline)
{
    const char *expected = expected_name(root, cmdline);
    if (!expected || path_exists(path_join(counts, expected)))
        return expected;
    return find_renamed(counts, root, expected);
}

static void link_counts(struct hook_call *call)
{
    const char *found = gcda_find(call->value, call->stage->root, call->cmdline);
    if (found) /* It fails if that is the name already. */
        (void)!symlink(found,
                       path_join(call->value, expected_name(call->stage->root, call->cmdline)));
}

const struct hook gcda_hook = {"gcda", link_counts, NULL};
REGISTER_HOOK(gcda_hook);
