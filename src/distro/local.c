/* The engine that builds on this machine, one package after another. */
#include "base/folder.h"
#include "base/path.h"
#include "distro/builder.h"
#include "distro/merge_package.h"
#include "distro/root.h"
#include "recipe/in_place.h"
#include "toolchain/bolt.h"

/* Where the programs of a toolchain package write when BOLT has instrumented them. */
static const char *gathered_folder(const struct run *run, const struct source *source)
{
    return path_join(build_folder(&run->workspace, "toolchain", source),
                     IN_PLACE_FOLDER "/gathered");
}

static const char *layout_folder(const struct lesson *lesson, const struct source *source)
{
    return text_format("%s/layout/%s", lesson->job.folder, source->label);
}

/* Empties the folders that BOLT's programs write to. If `lesson` is given, it first gets what they
 * hold, merged: every process leaves a large file. */
static bool take_layouts(const struct run *run, const struct lesson *lesson)
{
    for (size_t i = 0; !run->workspace.dry && i < run->plan.toolchain.count; i++) {
        const struct source *source = &run->plan.toolchain.at[i];
        const char *gathered = gathered_folder(run, source);
        if ((lesson &&
             !bolt_merge_profiles(&run->plan.bootstrap, gathered, layout_folder(lesson, source))) ||
            !folder_renew(gathered))
            return false;
    }
    return true;
}

/* Hands the lessons' layouts back to `temper build`, under names such as the programs' own. */
static bool return_layouts(const struct run *run, const struct training *training)
{
    for (size_t i = 0; !run->workspace.dry && i < run->plan.toolchain.count; i++) {
        const struct source *source = &run->plan.toolchain.at[i];
        for (size_t number = 0; number < training->count; number++) {
            const struct lesson *lesson = &training->lessons[number];
            struct strings files = {0};
            if (lesson->job.token &&
                !job_find(&lesson->job, layout_folder(lesson, source), LIST("*.fdata"), &files))
                return false;
            for (size_t file = 0; file < files.count; file++)
                if (!job_link(&lesson->job, files.at[file],
                              text_format("%s/%s.%zu.fdata", gathered_folder(run, source),
                                          path_name(files.at[file]), number)))
                    return false;
        }
    }
    return true;
}

static struct build toolchain_build(const struct run *run, const struct toolchain_stage *stage,
                                    const struct source *source)
{
    struct build build = {
        .source = source,
        .folder = build_folder(&run->workspace, "toolchain", source),
        .root = root_folder(run, stage->name),
        .resumable = true,
    };
    const char *profile = stage->after ? stage->after->profile : NULL;
    if (!stage->training && !profile)
        return build;
    if (source->conditionals) {
        build.conditional = stage->training ? INSTRUMENTED_CONDITIONAL : OPTIMIZED_CONDITIONAL;
        build.profile = profile;
    } else {
        build.wrapper = plan_temper_build(&run->plan, path_self(), stage->training, profile).at;
        build.with_clang = true;
        /* strip would damage what BOLT has instrumented. */
        build.unstripped = stage->training && stage->training->training == TRAINING_FILES;
    }
    return build;
}

/* Each package can find those before it in the stage's root. */
static bool build_toolchain(const struct run *run, const struct toolchain_stage *stage,
                            struct product *product)
{
    for (size_t i = 0; i < run->plan.toolchain.count; i++) {
        const struct source *source = &run->plan.toolchain.at[i];
        struct build build = toolchain_build(run, stage, source);
        const char *const *inputs =
            LIST(source_identity(source), build.wrapper ? shell_command(build.wrapper + 1) : "");
        struct job job;
        if (!job_open(&job, &run->workspace, stage->name, source->label,
                      job_inputs(job_inputs(inputs, stage->after), product)))
            return false;
        if (!job_is_over(&job) &&
            !((i == 0 || root_unpack(run, stage->name, product)) && job_begin(&job, "building") &&
              build_package(&job, &build) && job_finish(&job)))
            return fail_context("cannot build the %s '%s'", stage->name, source->name);
        strings_add(&product->tokens, job.token);
        if (!built_packages(&job, source, &product->packages))
            return false;
    }
    return true;
}

static bool teach(const struct run *run, const struct root *root, const struct training *training,
                  struct lesson *lesson)
{
    struct job *job = &lesson->job;
    struct strings env = {0};
    struct build build = {
        .source = lesson->source,
        .folder = build_folder(&run->workspace, "training", lesson->source),
        .root = root->folder,
        .with_clang = plan_trains_clang(&run->plan),
        .with_profile_package = training->step->training == TRAINING_COUNTERS,
    };
    if (!job_begin(job, "building") || (!build.with_profile_package && !take_layouts(run, NULL)) ||
        !root_intercept(job, root, path_join(build.folder, "bin"), NULL, &env))
        return false;
    build.env = env.at;
    if (!build_package(job, &build) ||
        !(build.with_profile_package ? lesson_unpack(lesson) : take_layouts(run, lesson)))
        return job_give_up(job);
    return job_remove(job, build.folder) && job_finish(job);
}

static bool train(const struct run *run, const struct product *toolchain, struct training *training)
{
    const struct plan *plan = &run->plan;
    struct root root = {0};
    for (struct lesson *lesson = training->lessons; lesson < training->lessons + training->count;
         lesson++) {
        const char *const *inputs =
            LIST(source_identity(lesson->source), shell_command(plan->cc.at),
                 plan->cxx.count ? shell_command(plan->cxx.at) : "");
        if (!job_open(&lesson->job, &run->workspace, training->name, lesson->source->label,
                      job_inputs(inputs, toolchain)))
            return false;
        if (job_is_over(&lesson->job))
            continue;
        if ((!root.folder && !root_open(run, training->toolchain, toolchain, &root)) ||
            !teach(run, &root, training, lesson))
            return false;
    }
    return training->step->training != TRAINING_FILES ||
           (take_layouts(run, NULL) && return_layouts(run, training));
}

static bool merge(const struct run *run, const struct training *training,
                  const struct product *earlier, struct job *job)
{
    const char *inputs = path_join(job->folder, "inputs"), *bin = path_join(job->folder, "bin");
    struct source source;
    if (!job_begin(job, "building") || !job_link(job, path_self(), path_join(bin, "temper")) ||
        (earlier && !job_link(job, earlier->profile, merge_input_path(inputs, EARLIER_LABEL))))
        return false;
    for (size_t i = 0; i < training->count; i++) {
        const struct lesson *lesson = &training->lessons[i];
        if (lesson->profile &&
            !job_link(job, lesson->profile, merge_input_path(inputs, lesson->source->label)))
            return false;
    }
    struct build build = {
        .source = &source,
        .folder = path_join(job->folder, "work"),
        .env = LIST(text_format("LLVM_PGO_INPUTS=%s", inputs), search_path("PATH", bin)),
    };
    return merge_package_write(job, training, earlier, source_is_rpm(run->plan.toolchain.at),
                               &source) &&
           build_package(job, &build) && job_remove(job, build.folder) && job_remove(job, inputs) &&
           job_remove(job, bin);
}

const struct engine local_engine = {build_toolchain, train, merge};
