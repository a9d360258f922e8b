#include "engine/workspace/workspace.h"

#include "base/io/file.h"
#include "base/io/folder.h"
#include "base/io/path.h"
#include "engine/workspace/isolation.h"
#include "engine/workspace/result.h"
#include "repo/layout.h"

#include <inttypes.h>
#include <unistd.h>

/* Copies of a larger project are not kept for the next run. */
enum { MOST_BYTES_KEPT = 16 << 20 };

static const char BUILD_FOLDERS[] = "build-folders";

/* A fresh clone may hold a committed recipe and nothing else; any other "recipe" is the user's. */
static bool check_folder(const char *out, const char *project)
{
    const char *real = path_exists(out) ? path_real(out) : NULL;
    if (real && path_inside(project, real))
        return fail("will not use '%s' for output: the project is in it", out);
    return path_exists(path_join(out, FOLDER_MARK)) || !path_exists(path_join(out, "recipe")) ||
           path_exists(path_join(out, "recipe/recipe.txt")) ||
           fail("will not use '%s': it holds 'recipe', and temper did not make it", out);
}

static bool claim(struct workspace *workspace, const struct engine_options *options)
{
    struct engine_paths *paths = &workspace->paths;
    paths->project = path_real(".");
    if (!paths->project || !check_folder(options->out, paths->project))
        return false;
    workspace->lock = folder_claim(options->out, "recipe");
    paths->out = workspace->lock >= 0 ? path_real(options->out) : NULL;
    if (!paths->out)
        return false;
    paths->tree = path_join(paths->out, "tree");
    paths->logs = path_join(paths->out, "logs");
    workspace->bin = path_join(paths->out, "bin");
    workspace->work = path_join(paths->out, "work");
    workspace->repo = options->whole_cost ? NULL : path_join(paths->out, "repo");
    paths->scratch = path_join(workspace->work, "scratch");
    return result_recover(paths->out) && folder_renew(paths->scratch) &&
           (!workspace->repo || folder_make(workspace->repo));
}

/* All of it counts, since a makefile can read any variable; but for what describes a terminal. */
static void add_environment(struct work_key *key)
{
    struct strings variables = {0};
    for (char **variable = environ; *variable; variable++)
        if (!text_matches(*variable,
                          LIST("_=*", "SHLVL=*", "OLDPWD=*", "COLUMNS=*", "LINES=*", "TERM*",
                               "TMUX*", "STY=*", "WINDOW*", "SSH_*", "GPG_TTY=*", "XDG_SESSION_*",
                               "DBUS_*", "GNOME_TERMINAL_*")))
            strings_add(&variables, *variable);
    strings_sort(&variables);
    work_key_add(key, "environment", variables.at);
}

static const char *common_key(const struct workspace *workspace)
{
    const struct project *project = &workspace->project;
    struct work_key key = {0};
    work_key_add(&key, "temper", LIST(path_self(), file_stamp(path_self())));
    work_key_add(&key, "out",
                 LIST(project->out, workspace_uses_copies(workspace) ? "copies" : "overlays"));
    work_key_add(&key, "command", LIST(project->build));
    work_key_add(&key, "files", LIST(text_format("%" PRIx64, project->fingerprint)));
    for (size_t i = 0; i < project->areas.count; i++)
        work_key_add(&key, "area", LIST(project->areas.at[i].listing.root));
    add_environment(&key);
    /* What a command read is then unknown, so its work is good for this run alone. */
    if (!workspace->traces)
        work_key_add(&key, "run", LIST(record_new_result_id()));
    return work_key_finish(&key);
}

static bool keep_slots_that_hold(struct workspace *workspace)
{
    const char *phases = path_join(workspace->work, "phases"), *path = path_join(phases, "record");
    struct work_record record = {.key = workspace->key = common_key(workspace)};
    if (record_find(path, record.key, &record))
        return folder_make(workspace->paths.logs);
    return folder_remove(path) && folder_renew(phases) && folder_renew(workspace->paths.logs) &&
           record_write(&record, path);
}

static struct strings known_build_folders(const struct workspace *workspace)
{
    const char *list = file_text(path_join(workspace->work, BUILD_FOLDERS));
    return strings_split(list ? list : "", "\n");
}

bool workspace_prepare(struct workspace *workspace, const struct engine_options *options)
{
    *workspace = (struct workspace){.lock = -1};
    /* A shell keeps a $PWD that leads to its folder, as the project's path does in every view. */
    unsetenv("PWD");
    if (!claim(workspace, options))
        return false;
    workspace->had_steps = recipe_has_steps(path_join(workspace->paths.out, "recipe"));
    workspace->had_repo = workspace->repo && repo_exists(workspace->repo);
    workspace->project = (struct project){
        .root = workspace->paths.project,
        .out = workspace->paths.out,
        .tree = workspace->paths.tree,
        .build = options->build,
        .build_folders = known_build_folders(workspace),
    };
    return project_scan(&workspace->project) && isolation_begin(workspace, options) &&
           keep_slots_that_hold(workspace);
}

static void forget_slots(struct workspace *workspace)
{
    for (size_t i = 0; i < workspace->slots.count; i++)
        slot_close_views(workspace->slots.at[i]);
    vec_free(&workspace->slots);
}

bool workspace_add_folders(struct workspace *workspace, const struct strings *folders)
{
    struct strings *known = &workspace->project.build_folders;
    strings_extend(known, folders->at);
    if (!slot_enter(workspace, NULL))
        return false;
    forget_slots(workspace);
    return file_write_text(path_join(workspace->work, BUILD_FOLDERS), strings_join(known, "\n")) &&
           project_scan(&workspace->project) && keep_slots_that_hold(workspace);
}

static void drop_other_slots(const struct workspace *workspace)
{
    const char *phases = path_join(workspace->work, "phases");
    struct strings kept = {0}, names = folder_names(phases);
    bool keeps_any = workspace->traces && (!workspace_uses_copies(workspace) ||
                                           workspace->project.bytes <= MOST_BYTES_KEPT);
    strings_add(&kept, "record");
    for (size_t i = 0; keeps_any && i < workspace->slots.count; i++)
        if (workspace->slots.at[i]->record.result_id)
            strings_add(&kept, path_name(workspace->slots.at[i]->folder));
    for (size_t i = 0; i < names.count; i++)
        if (!strings_has(&kept, names.at[i]))
            folder_remove(path_join(phases, names.at[i]));
}

bool workspace_restore_result(struct workspace *workspace)
{
    if (!slot_enter(workspace, NULL))
        return false;
    workspace->residents = (struct strings){0};
    return result_bring_back(workspace->paths.out);
}

void workspace_release(struct workspace *workspace, bool finished)
{
    if (workspace->work && workspace_restore_result(workspace) &&
        result_recover(workspace->paths.out)) {
        if (finished)
            drop_other_slots(workspace);
        folder_remove(workspace->paths.scratch);
    }
    forget_slots(workspace);
    project_free(&workspace->project);
    if (workspace->lock >= 0)
        close(workspace->lock);
}
