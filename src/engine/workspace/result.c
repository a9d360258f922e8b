#include "engine/workspace/result.h"

#include "base/io/file.h"
#include "base/io/folder.h"
#include "base/io/path.h"

#include <string.h>

static const char DRAFT[] = "work/staged", COMMITTED[] = "work/committed", OLD[] = "work/old";
static const char ASIDE[] = "previous";
/* Lists of names, one to a line. */
static const char PUBLISHED[] = "bin/result", RESIDENTS[] = "work/residents";
/* In the committed folder, until the last result has gone. */
static const char WAITING[] = ".waiting";

static bool is_report(const char *name)
{
    return text_matches(name, LIST("report.json", "report.html"));
}

static struct strings read_names(const char *path)
{
    const char *list = file_text(path);
    return strings_split(list ? list : "", "/\n");
}

/* All but the recipe, the reports first and the list itself last. */
static struct strings published_names(const char *out)
{
    struct strings names = {0}, listed = read_names(path_join(out, PUBLISHED));
    strings_extend(&names, LIST("report.json", "report.html", "tree"));
    for (size_t i = 0; i < listed.count; i++)
        if (!text_matches(listed.at[i], LIST(".", "..", "bin", "recipe")) &&
            !strings_has(&names, listed.at[i]))
            strings_add(&names, listed.at[i]);
    strings_add(&names, "bin");
    return names;
}

static bool move_published(const char *out, const char *to)
{
    struct strings names = published_names(out);
    bool ok = folder_make(to);
    for (size_t i = 0; ok && i < names.count; i++)
        ok = folder_move(path_join(out, names.at[i]), path_join(to, names.at[i]));
    return ok;
}

/* Moves the reports last, and removes `from`. */
static bool move_in(const char *from, const char *out)
{
    struct strings names = folder_names(from);
    const char *old = path_join(out, OLD);
    bool ok = folder_make(old);
    for (int reports = 0; reports <= 1; reports++)
        for (size_t i = 0; ok && i < names.count; i++) {
            const char *target = path_join(out, names.at[i]), *away = path_join(old, names.at[i]);
            if (is_report(names.at[i]) == reports)
                ok = folder_remove(away) && folder_move(target, away) &&
                     folder_move(path_join(from, names.at[i]), target);
        }
    return ok && folder_remove(from) && folder_remove(old);
}

const char *result_begin(const char *out)
{
    const char *folder = path_join(out, DRAFT);
    return folder_renew(folder) ? folder : NULL;
}

bool result_may_use(const char *out, const char *name)
{
    struct strings published = published_names(out);
    if (text_matches(name, LIST("work", "logs", "repo", "recipe", ASIDE)))
        return false;
    return strings_has(&published, name) || !path_exists(path_join(out, name));
}

static bool finish_commit(const char *out)
{
    const char *committed = path_join(out, COMMITTED), *waiting = path_join(committed, WAITING);
    if (path_exists(waiting)) {
        if (!move_published(out, path_join(out, OLD)) || !folder_remove(waiting))
            return false;
    }
    return move_in(committed, out);
}

bool result_commit(const char *out)
{
    const char *draft = path_join(out, DRAFT);
    struct strings names = folder_names(draft);
    if (!folder_remove(path_join(out, OLD)))
        return false;
    if (!file_write_text(path_join(draft, PUBLISHED), strings_join(&names, "\n")) ||
        !file_write_text(path_join(draft, WAITING), ""))
        return false;
    return folder_move(draft, path_join(out, COMMITTED)) && finish_commit(out);
}

bool result_set_aside(const char *out, struct strings *residents)
{
    if (!move_published(out, path_join(out, ASIDE)))
        return false;
    struct strings names = folder_names(out);
    if (!file_write_text(path_join(out, RESIDENTS), strings_join(&names, "\n")))
        return false;
    *residents = names;
    return true;
}

static bool remove_guests(const char *out)
{
    struct strings residents = read_names(path_join(out, RESIDENTS)), names = folder_names(out);
    for (size_t i = 0; residents.count && i < names.count; i++) {
        const char *path = path_join(out, names.at[i]);
        if (!strings_has(&residents, names.at[i]) && !text_equal(names.at[i], "recipe") &&
            path_is_folder(path) && !folder_remove(path))
            return false;
    }
    return folder_remove(path_join(out, RESIDENTS));
}

bool result_bring_back(const char *out)
{
    const char *aside = path_join(out, ASIDE);
    return remove_guests(out) && (!path_exists(aside) || move_in(aside, out));
}

bool result_recover(const char *out)
{
    if (!result_bring_back(out))
        return false;
    if (path_exists(path_join(out, COMMITTED)) && !finish_commit(out))
        return false;
    return folder_remove(path_join(out, DRAFT)) && folder_remove(path_join(out, OLD));
}
