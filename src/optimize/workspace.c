#include "optimize/workspace.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/path.h"
#include "optimize/tree.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

/* The last result is kept outside OUT/work, which is emptied when the project changes. */
static const char PREVIOUS[] = "../previous", SOURCE[] = "source";
static const char RESULT_MARK[] = "result"; /* in the bin of a published pair */

const char *slot_path(const struct workspace *workspace, const char *slot, const char *name)
{
    return text_format("%s/%s/%s", workspace->work, slot, name);
}

/* A missing `from` is fine: a kill may have come between the two moves of a pair. */
static bool move(const char *from, const char *to)
{
    return rename(from, to) == 0 || (errno == ENOENT && !path_exists(from)) ||
           fail("cannot move '%s' to '%s': %m", from, to);
}

bool slot_place(struct workspace *workspace, const char *slot)
{
    const char *old = workspace->placed;
    if (old && slot && text_equal(old, slot))
        return true;
    if (old && !(move(workspace->tree, slot_path(workspace, old, "tree")) &&
                 move(workspace->bin, slot_path(workspace, old, "bin"))))
        return false;
    workspace->placed = slot;
    return !slot || (move(slot_path(workspace, slot, "bin"), workspace->bin) &&
                     move(slot_path(workspace, slot, "tree"), workspace->tree));
}

bool slot_clear(struct workspace *workspace, const char *slot)
{
    return slot_place(workspace, NULL) && folder_remove(slot_path(workspace, slot, "finished")) &&
           folder_renew(path_join(workspace->work, slot));
}

bool slot_start(struct workspace *workspace, const char *slot)
{
    return slot_clear(workspace, slot) && folder_make(slot_path(workspace, slot, "bin")) &&
           tree_copy(slot_path(workspace, SOURCE, "copy"), slot_path(workspace, slot, "tree")) &&
           slot_place(workspace, slot);
}

static const char *key_line(const char *key)
{
    return text_format("%016" PRIx64 "\n", XXH3_64bits(key, strlen(key)));
}

bool slot_finish(const struct workspace *workspace, const char *slot, const char *key,
                 const char *facts)
{
    return file_write_text(slot_path(workspace, slot, "finished"),
                           text_format("%s%s", key_line(key), facts));
}

const char *slot_facts(const struct workspace *workspace, const char *slot, const char *key)
{
    struct buffer note = {0};
    file_read(slot_path(workspace, slot, "finished"), &note);
    return text_after(buffer_finish(&note), key_line(key));
}

/* What is in place is the last result, or the remains of a run that was killed. */
static bool clear_place(struct workspace *workspace)
{
    if (!folder_make(workspace->work))
        return false;
    if (!path_exists(path_join(workspace->bin, RESULT_MARK)))
        return folder_remove(workspace->tree) && folder_remove(workspace->bin);
    const char *previous = path_join(workspace->work, PREVIOUS);
    workspace->placed = PREVIOUS;
    return (path_exists(workspace->tree) ? folder_renew(previous) : folder_make(previous)) &&
           slot_place(workspace, NULL);
}

static bool take_snapshot(struct workspace *workspace, const char *inputs)
{
    uint64_t fingerprint;
    if (!tree_fingerprint(workspace->project, &fingerprint))
        return false;
    const char *key = text_format("%" PRIx64 "\n%s\n%s", fingerprint, workspace->out, inputs);
    return slot_facts(workspace, SOURCE, key) ||
           (folder_renew(workspace->work) && folder_renew(workspace->logs) &&
            slot_clear(workspace, SOURCE) &&
            tree_snapshot(workspace->project, slot_path(workspace, SOURCE, "copy"),
                          workspace->tree) &&
            slot_finish(workspace, SOURCE, key, ""));
}

/* A fresh clone may hold a committed recipe and nothing else; any other "recipe" is the user's. */
static bool check_recipe_folder(const char *out)
{
    return path_exists(path_join(out, FOLDER_MARK)) || !path_exists(path_join(out, "recipe")) ||
           path_exists(path_join(out, "recipe/recipe.txt")) ||
           fail("will not use '%s': it holds 'recipe', and temper did not make it", out);
}

bool workspace_open(struct workspace *workspace, const char *out, const char *inputs)
{
    *workspace = (struct workspace){.project = path_real("."), .lock = -1};
    if (!workspace->project)
        return false;
    if (path_exists(out) && path_real(out) && path_inside(workspace->project, path_real(out)))
        return fail("will not use '%s' for output: the project is in it", out);
    if (!check_recipe_folder(out) || (workspace->lock = folder_claim(out, "recipe")) < 0 ||
        !(workspace->out = path_real(out)))
        return false;
    workspace->tree = path_join(workspace->out, "tree");
    workspace->bin = path_join(workspace->out, "bin");
    workspace->logs = path_join(workspace->out, "logs");
    workspace->repo = path_join(workspace->out, "repo");
    workspace->work = path_join(workspace->out, "work");
    return clear_place(workspace) && take_snapshot(workspace, inputs) &&
           folder_make(workspace->logs);
}

bool workspace_publish(struct workspace *workspace, const char *slot, const char *recipe)
{
    const char *published = path_join(workspace->out, "recipe");
    if (!slot_place(workspace, slot) ||
        !move(published, slot_path(workspace, slot, "old-recipe")) || !move(recipe, published) ||
        !file_write_text(path_join(workspace->bin, RESULT_MARK), ""))
        return false;
    workspace->placed = NULL;
    const char *work = workspace->work;
    workspace->work = NULL; /* There is nothing left to abandon. */
    return folder_remove(path_join(work, PREVIOUS)) &&
           folder_remove(text_format("%s/%s/finished", work, SOURCE)) && folder_remove(work);
}

void workspace_abandon(struct workspace *workspace)
{
    if (!workspace->work)
        return;
    const char *previous = path_join(workspace->work, PREVIOUS);
    bool had_result = path_exists(previous);
    if (slot_place(workspace, had_result ? PREVIOUS : NULL) && had_result)
        folder_remove(previous);
}
