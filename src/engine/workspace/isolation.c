#include "engine/workspace/isolation.h"

#include "base/io/file.h"
#include "base/io/folder.h"
#include "base/io/path.h"
#include "engine/workspace/mounts.h"
#include "toolchain/launcher.h"

#include <mntent.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* An overlay shows one file system, so it would hide any that is mounted inside. */
static bool has_no_mounts(const char *folder, const char *except)
{
    FILE *table = setmntent("/proc/self/mounts", "re");
    bool ok = true;
    for (struct mntent *row; ok && table && (row = getmntent(table));) {
        const char *name = path_inside(row->mnt_dir, folder);
        if (name && *name && !path_inside(row->mnt_dir, except))
            ok = fail("another file system is mounted at '%s'", row->mnt_dir);
    }
    if (table)
        endmntent(table);
    return ok;
}

static bool can_overlay(const char *folder, const char *out, const char *scratch)
{
    const char *choice = getenv(ISOLATION_VARIABLE);
    if (choice && text_equal(choice, "copies"))
        return fail("%s is 'copies'", ISOLATION_VARIABLE);
    return has_no_mounts(folder, out) && mounts_probe(folder, scratch);
}

bool isolation_is_possible(const char *project, const char *scratch)
{
    return can_overlay(project, scratch, scratch);
}

static struct strings all_commands(const struct engine_options *options)
{
    struct strings commands = {0};
    strings_add(&commands, options->build);
    for (size_t i = 0; i < options->training_count; i++)
        strings_add(&commands, options->trainings[i].command);
    strings_extend(&commands, options->commands.at);
    return commands;
}

/* Neither a user namespace nor a trace lets a program gain rights. */
static bool needs_other_rights(const struct strings *commands)
{
    for (size_t i = 0; geteuid() != 0 && i < commands->count; i++) {
        struct strings words = strings_split(commands->at[i], " \t\n;&|()'\"");
        for (size_t k = 0; k < words.count; k++)
            if (text_matches(path_name(words.at[k]), LIST("sudo", "doas", "su", "pkexec")))
                return true;
    }
    return false;
}

bool isolation_refuse(const struct workspace *workspace, const char *who, const char *path)
{
    fail("%s '%s', outside the copy of the project that it runs in", who, path);
    return fail_hint("use paths inside the project, relative ones, and configure in --build; "
                     "temper cannot isolate builds here, because %s",
                     workspace->obstacle);
}

/* Data may be read from the project, but a folder to work in or a program would be the wrong one.
 */
static bool check_command(const struct workspace *workspace, const char *command)
{
    const char *project = workspace->paths.project;
    struct strings folders = command_folders(command);
    for (const char *at = command; (at = path_find_in_text(command, at, project)); at++) {
        size_t length = strlen(project) + strcspn(at + strlen(project), " \t\n;&|()<>'\":");
        const char *path = text_copy(at, length);
        if (!path_inside(path, project) || path_inside(path, workspace->paths.out))
            continue;
        bool is_program = path_is_file(path) && access(path, X_OK) == 0;
        if (is_program || !path_exists(path) || !*path_inside(path, project) ||
            strings_has(&folders, path))
            return isolation_refuse(workspace, "a command names the project by its full path,",
                                    path);
    }
    return true;
}

static bool prepare_copies(struct workspace *workspace, const struct strings *commands)
{
    const struct project *project = &workspace->project;
    workspace->obstacle = text_format("%s", failure_text());
    workspace->fence.open = project->out;
    for (size_t i = 0; i < project->areas.count; i++)
        strings_add(&workspace->fence.closed, project->areas.at[i].listing.root);
    for (size_t i = 0; i < commands->count; i++)
        if (!check_command(workspace, commands->at[i]))
            return false;
    if (workspace->traces)
        return true;
    if (project->configured.count)
        return isolation_refuse(
            workspace, text_format("'%s' would send the build to", project->configured.at[0] + 1),
            project->root);
    return project->areas.count == 1 ||
           isolation_refuse(workspace, "the build could change", project->areas.at[1].listing.root);
}

static bool can_overlay_all(const struct workspace *workspace)
{
    const struct project *project = &workspace->project;
    for (size_t i = 0; i < project->areas.count; i++)
        if (!can_overlay(project->areas.at[i].listing.root, project->out,
                         path_join(workspace->work, "probe")))
            return false;
    return true;
}

bool isolation_begin(struct workspace *workspace, const struct engine_options *options)
{
    struct strings commands = all_commands(options);
    if (needs_other_rights(&commands)) {
        fail("a command needs the rights of another user");
        return prepare_copies(workspace, &commands);
    }
    workspace->traces = trace_is_possible();
    if (!can_overlay_all(workspace))
        return prepare_copies(workspace, &commands);
    workspace->home_view = mounts_begin();
    return workspace->home_view >= 0;
}

static int by_target(const void *left, const void *right)
{
    return strcmp(((const struct mount *)left)->target, ((const struct mount *)right)->target);
}

/* Where OUT is in the project, the tree has an empty folder for it that cannot be removed. "git
 * clean" would fail on that, but it spares what looks like another repository. */
static void hide_from_git(const struct workspace *workspace)
{
    const char *tree = workspace->paths.tree;
    const char *name = path_inside(workspace->paths.out, workspace->paths.project);
    const char *data = workspace->project.git;
    if (!name || !data || workspace->project.in_checkout)
        return;
    const char *git = text_format("%s/%s/.git", tree, name), *line = text_format("\n/%s\n", name);
    /* Only the view's own copy of the data may change. */
    if (path_exists(git) ||
        project_area_of(&workspace->project, data) == workspace->project.areas.count)
        return;
    if (file_append(path_join(data, "info/exclude"), line, strlen(line)) &&
        folder_make(path_join(git, "objects")) && folder_make(path_join(git, "refs")))
        file_write_text(path_join(git, "HEAD"), "ref: refs/heads/main\n");
}

/* The project's own path shows the build's tree too, so full paths in it lead to the same files. */
int isolation_view(const struct workspace *workspace, const struct slot *slot)
{
    const struct project *project = &workspace->project;
    mount_list mounts = {0};
    for (size_t i = 0; i < project->areas.count; i++)
        vec_push(&mounts, (struct mount){MOUNT_OVERLAY, slot_layer(slot, i),
                                         project->areas.at[i].listing.root,
                                         slot_file(slot, text_format("overlay/%zu", i))});
    vec_sort(&mounts, by_target); /* A folder comes before those in it. */
    vec_push(&mounts, (struct mount){MOUNT_FOLDER, slot_file(slot, "place"), project->out, NULL});
    vec_push(&mounts, (struct mount){MOUNT_ALIAS, project->root, project->tree, NULL});
    for (const char *const *shared = LIST(workspace->work, workspace->paths.logs, workspace->repo);
         *shared; shared++)
        vec_push(&mounts, (struct mount){MOUNT_FOLDER, *shared, *shared, NULL});
    int view = mounts_make_view(&mounts);
    vec_free(&mounts);
    if (view >= 0)
        hide_from_git(workspace);
    return view;
}

static bool is_build_tool(const char *name)
{
    return is_compiler_name(name) || is_linker_name(name);
}

/* Only a link can be covered: the compiler itself must stay where it finds its other files. The
 * script keeps the name that it was called by, which tells a compiler its language. */
static bool add_cover(const struct workspace *workspace, const struct slot *slot, const char *link,
                      mount_list *mounts)
{
    struct stat status;
    bool is_link = link && lstat(link, &status) == 0 && S_ISLNK(status.st_mode);
    const char *real = is_link ? path_real(link) : NULL;
    if (!real || !is_build_tool(path_name(real)))
        return true;
    const char *script = slot_file(slot, text_format("cover-%zu", mounts->count));
    const char *text =
        text_format("#!/bin/bash -p\n[[ -z $%s ]] || exec -a \"$0\" %s \"$@\"\nexec %s \"$@\"\n",
                    LAUNCHED_VARIABLE, text_shell_word(real),
                    text_shell_word(path_join(workspace->bin, path_name(link))));
    vec_push(mounts, (struct mount){MOUNT_COVER, script, link, NULL});
    return file_write_text(script, text) &&
           (chmod(script, 0755) == 0 || fail("cannot write '%s': %m", script));
}

int isolation_compiling_view(const struct workspace *workspace, const struct slot *slot)
{
    struct strings names = folder_names(workspace->bin);
    mount_list mounts = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < names.count; i++) {
        if (!is_build_tool(names.at[i]))
            continue;
        const char *usual = path_join("/usr/bin", names.at[i]);
        const char *found = path_find_program(names.at[i]);
        ok = add_cover(workspace, slot, usual, &mounts);
        if (ok && found && found[0] == '/' && !text_equal(found, usual))
            ok = add_cover(workspace, slot, found, &mounts);
    }
    int view = ok ? mounts_make_view(&mounts) : -1;
    vec_free(&mounts);
    return view;
}
