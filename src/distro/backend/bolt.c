#include "distro/backend/bolt.h"

#include "base/io/file.h"
#include "base/io/folder.h"
#include "base/io/path.h"
#include "distro/package/builder.h"
#include "engine/in_place/in_place.h"
#include "recipe/steps/bolt/profiles.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Each merge reads the sum so far again, so it waits for this much. */
enum { BATCH_BYTES = 256 << 20, BATCH_FILES = 64 };

const char *bolt_training_folder(const struct pipeline *pipeline, const struct source *toolchain)
{
    return path_join(build_folder(&pipeline->options, "toolchain", toolchain),
                     IN_PLACE_FOLDER "/gathered");
}

static const char *merged_folder(const struct training_package *package,
                                 const struct source *toolchain)
{
    return text_format("%s/layout/%s", package->job.folder, toolchain->label);
}

bool bolt_training_discard(const struct pipeline *pipeline)
{
    for (size_t i = 0; !pipeline->options.dry && i < pipeline->plan.toolchain.count; i++)
        if (!folder_renew(bolt_training_folder(pipeline, &pipeline->plan.toolchain.at[i])))
            return false;
    return true;
}

static const char *gate_path(const struct bolt_training *bolt)
{
    return path_join(bolt->package->job.folder, "gate");
}

const char *bolt_training_gate(const struct bolt_training *bolt)
{
    return shell_command(LIST("flock", "--shared", gate_path(bolt), "true"));
}

/* The files are named PROGRAM.fdata.PID-SERIAL.fdata. */
static bool is_being_written(const char *path)
{
    const char *number = strstr(path_name(path), ".fdata.");
    pid_t writer = number ? (pid_t)strtol(number + strlen(".fdata."), NULL, 10) : 0;
    return writer > 0 && kill(writer, 0) == 0;
}

/* Adds the files to the package's, and removes them. */
static bool merge(const struct bolt_training *bolt, const struct source *toolchain,
                  const struct strings *written)
{
    const struct job *job = &bolt->package->job;
    const char *batch = path_join(job->folder, "batch"),
               *merged = merged_folder(bolt->package, toolchain);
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
    return bolt_merge_profiles(&bolt->pipeline->plan.recipe.compiler, batch, merged) &&
           folder_remove(batch);
}

static bool keep_up_with(const struct bolt_training *bolt, const struct source *toolchain)
{
    struct strings all = {0}, finished = {0};
    off_t bytes = 0;
    if (!folder_files(bolt_training_folder(bolt->pipeline, toolchain), &all))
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
    int gate = file_lock(gate_path(bolt));
    bool ok = merge(bolt, toolchain, &finished);
    if (gate >= 0)
        close(gate);
    return ok;
}

bool bolt_training_keep_up(const void *context)
{
    const struct bolt_training *bolt = context;
    const sources *toolchain = &bolt->pipeline->plan.toolchain;
    for (size_t i = 0; i < toolchain->count; i++)
        if (!keep_up_with(bolt, &toolchain->at[i]))
            return false;
    return true;
}

bool bolt_training_finish(const struct bolt_training *bolt)
{
    const struct pipeline *pipeline = bolt->pipeline;
    bool any = pipeline->options.dry;
    for (size_t i = 0; !pipeline->options.dry && i < pipeline->plan.toolchain.count; i++) {
        const struct source *toolchain = &pipeline->plan.toolchain.at[i];
        struct strings files = {0};
        if (!folder_files(bolt_training_folder(pipeline, toolchain), &files) ||
            !merge(bolt, toolchain, &files))
            return false;
        any |= path_exists(merged_folder(bolt->package, toolchain));
    }
    return any || fail(NO_TRAINING);
}

static bool return_to(const struct pipeline *pipeline, const struct package_training *training,
                      const struct source *toolchain)
{
    const char *folder = bolt_training_folder(pipeline, toolchain);
    size_t returned = 0;
    for (const struct training_package *package = training->packages;
         package < training->packages + training->count; package++) {
        struct strings files = {0};
        if (package->job.result_id &&
            !job_find(&package->job, merged_folder(package, toolchain), "*.fdata", &files))
            return false;
        for (size_t i = 0; i < files.count; i++)
            if (!job_link(
                    &package->job, files.at[i],
                    text_format("%s/%s.%zu.fdata", folder, path_name(files.at[i]), returned++)))
                return false;
    }
    /* If no package has run this part of the toolchain, a profile of nothing leaves it as linked.
     */
    return returned ||
           file_write_text(path_join(folder, "(none).fdata"), "0 none 0 0 none 0 0 0\n");
}

bool bolt_training_return(const struct pipeline *pipeline, const struct package_training *training)
{
    if (!bolt_training_discard(pipeline))
        return false;
    for (size_t i = 0; !pipeline->options.dry && i < pipeline->plan.toolchain.count; i++)
        if (!return_to(pipeline, training, &pipeline->plan.toolchain.at[i]))
            return false;
    return true;
}
