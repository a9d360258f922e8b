#include "distro/layouts.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/path.h"
#include "distro/builder.h"
#include "engine/in_place.h"
#include "recipe/steps/bolt/profiles.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Each merge reads the sum so far again, so it waits for this much. */
enum { BATCH_BYTES = 256 << 20, BATCH_FILES = 64 };

const char *layouts_folder(const struct run *run, const struct source *toolchain)
{
    return path_join(build_folder(&run->workspace, "toolchain", toolchain),
                     IN_PLACE_FOLDER "/gathered");
}

static const char *merged_folder(const struct lesson *lesson, const struct source *toolchain)
{
    return text_format("%s/layout/%s", lesson->job.folder, toolchain->label);
}

bool layouts_discard(const struct run *run)
{
    for (size_t i = 0; !run->workspace.dry && i < run->plan.toolchain.count; i++)
        if (!folder_renew(layouts_folder(run, &run->plan.toolchain.at[i])))
            return false;
    return true;
}

static const char *gate_path(const struct layouts *layouts)
{
    return path_join(layouts->lesson->job.folder, "gate");
}

const char *layouts_gate(const struct layouts *layouts)
{
    return shell_command(LIST("flock", "--shared", gate_path(layouts), "true"));
}

/* The files are named PROGRAM.fdata.PID-SERIAL.fdata. */
static bool is_being_written(const char *path)
{
    const char *number = strstr(path_name(path), ".fdata.");
    pid_t writer = number ? (pid_t)strtol(number + strlen(".fdata."), NULL, 10) : 0;
    return writer > 0 && kill(writer, 0) == 0;
}

/* Adds the files to the lesson's, and removes them. */
static bool merge(const struct layouts *layouts, const struct source *toolchain,
                  const struct strings *written)
{
    const struct job *job = &layouts->lesson->job;
    const char *batch = path_join(job->folder, "batch"),
               *merged = merged_folder(layouts->lesson, toolchain);
    struct strings files = {0};
    for (size_t i = 0; i < written->count; i++)
        if (bolt_profile_is_whole(written->at[i]))
            strings_add(&files, written->at[i]);
        else
            unlink(written->at[i]);
    if (!files.count)
        return true;
    if (!job_find(job, merged, "*.fdata", &files) || !folder_renew(batch))
        return false;
    for (size_t i = 0; i < files.count; i++)
        if (rename(files.at[i], path_join(batch, path_name(files.at[i]))) != 0)
            return fail("cannot move '%s': %m", files.at[i]);
    return bolt_merge_profiles(&layouts->run->plan.recipe.compiler, batch, merged) &&
           folder_remove(batch);
}

static bool keep_up_with(const struct layouts *layouts, const struct source *toolchain)
{
    struct strings all = {0}, finished = {0};
    off_t bytes = 0;
    if (!folder_files(layouts_folder(layouts->run, toolchain), &all))
        return false;
    for (size_t i = 0; i < all.count; i++) {
        struct stat status;
        if (is_being_written(all.at[i]) || stat(all.at[i], &status) != 0)
            continue;
        strings_add(&finished, all.at[i]);
        bytes += status.st_size;
    }
    if (bytes < BATCH_BYTES && finished.count < BATCH_FILES)
        return true;
    /* This fails if a compiler is just passing the gate, which then stays open for one batch. */
    int gate = file_lock(gate_path(layouts));
    bool ok = merge(layouts, toolchain, &finished);
    if (gate >= 0)
        close(gate);
    return ok;
}

bool layouts_keep_up(const void *context)
{
    const struct layouts *layouts = context;
    const sources *toolchain = &layouts->run->plan.toolchain;
    for (size_t i = 0; i < toolchain->count; i++)
        if (!keep_up_with(layouts, &toolchain->at[i]))
            return false;
    return true;
}

bool layouts_finish(const struct layouts *layouts)
{
    const struct run *run = layouts->run;
    bool any = run->workspace.dry;
    for (size_t i = 0; !run->workspace.dry && i < run->plan.toolchain.count; i++) {
        const struct source *toolchain = &run->plan.toolchain.at[i];
        struct strings files = {0};
        if (!folder_files(layouts_folder(run, toolchain), &files) ||
            !merge(layouts, toolchain, &files))
            return false;
        any |= path_exists(merged_folder(layouts->lesson, toolchain));
    }
    return any || fail(NO_TRAINING);
}

static bool return_to(const struct run *run, const struct training *training,
                      const struct source *toolchain)
{
    const char *folder = layouts_folder(run, toolchain);
    size_t returned = 0;
    for (const struct lesson *lesson = training->lessons;
         lesson < training->lessons + training->count; lesson++) {
        struct strings files = {0};
        if (lesson->job.token &&
            !job_find(&lesson->job, merged_folder(lesson, toolchain), "*.fdata", &files))
            return false;
        for (size_t i = 0; i < files.count; i++)
            if (!job_link(
                    &lesson->job, files.at[i],
                    text_format("%s/%s.%zu.fdata", folder, path_name(files.at[i]), returned++)))
                return false;
    }
    /* If no package has run this part of the toolchain, a profile of nothing leaves it as linked.
     */
    return returned ||
           file_write_text(path_join(folder, "(none).fdata"), "0 none 0 0 none 0 0 0\n");
}

bool layouts_return(const struct run *run, const struct training *training)
{
    if (!layouts_discard(run))
        return false;
    for (size_t i = 0; !run->workspace.dry && i < run->plan.toolchain.count; i++)
        if (!return_to(run, training, &run->plan.toolchain.at[i]))
            return false;
    return true;
}
