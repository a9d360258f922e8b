/* For each step that needs training: build the toolchain instrumented, build the training packages
 * with it, and merge their profiles. Then build it optimised, and time it. */
#include "distro/pipeline.h"

#include "base/folder.h"
#include "base/path.h"
#include "distro/builder.h"
#include "distro/merge_package.h"
#include "distro/subpackage.h"
#include "distro/summary.h"
#include "distro/tools.h"
#include "profile/read.h"

#include <inttypes.h>
#include <string.h>

static const struct engine *engine_of(const struct run *run)
{
    return run->plan.copr ? &copr_engine : &local_engine;
}

/* "training" for the profile's own step, and "training-cs" for a later one. */
static const char *stage_name(const char *stage, const struct step *step)
{
    return step->role == ROLE_PROFILE ? stage : text_format("%s-%s", stage, step->name);
}

static bool count_lesson(const struct run *run, struct lesson *lesson)
{
    struct profile profile = {0};
    if (!(lesson->profile = unpacked_profile(&lesson->job)))
        return fail_hint("remove '%s' to build it again", lesson->job.folder);
    bool ok = run->workspace.dry || profile_read(&profile, lesson->profile);
    lesson->counts = profile_total(&profile);
    profile_free(&profile);
    return ok;
}

/* Gives the tokens of the lessons that succeeded, with their weights. */
static bool review(const struct run *run, struct training *training, struct strings *tokens)
{
    size_t before = tokens->count;
    for (struct lesson *lesson = training->lessons; lesson < training->lessons + training->count;
         lesson++) {
        if (lesson->job.failure)
            continue;
        if (training->step->training == TRAINING_COUNTERS && !count_lesson(run, lesson))
            return false;
        strings_add(tokens, text_format("%s*%" PRIu64, lesson->job.token, lesson->source->weight));
    }
    return tokens->count > before ||
           fail("every training package failed; the first: %s", training->lessons->job.failure) ||
           fail_hint("--retry builds them again");
}

/* `merged` has the inputs' tokens and any earlier profile, and becomes the merge package. */
static bool merge(const struct run *run, const struct training *training, struct product *merged)
{
    struct job job;
    struct product result = {0};
    if (!job_open(&job, &run->workspace, stage_name("merge", training->step), PROFILE_PACKAGE,
                  merged->tokens.at))
        return false;
    if (!job_is_over(&job) &&
        !(engine_of(run)->merge(run, training, merged->profile ? merged : NULL, &job) &&
          built_packages(&job, run->plan.toolchain.at, &result.packages) &&
          job_unpack(&job, result.packages.at, path_join(job.folder, "files")) && job_finish(&job)))
        return fail_context("cannot build '" PROFILE_PACKAGE "'");
    strings_add(&result.tokens, job.token);
    result.profile = run->workspace.dry
                         ? path_join(job.folder, "files/LIBDIR/" PROFILE_PACKAGE "/" MERGED_PROFILE)
                         : unpacked_profile(&job);
    *merged = result;
    return result.profile != NULL;
}

static bool train(const struct run *run, const struct step *step, struct summary *summary)
{
    struct toolchain_stage stage = {stage_name("instrumented", step), step,
                                    summary->merged.profile ? &summary->merged : NULL};
    struct training training = {
        .name = stage_name("training", step),
        .toolchain = stage.name,
        .step = step,
        .lessons = forever_alloc(run->plan.training.count * sizeof *training.lessons),
    };
    for (size_t i = 0; i < run->plan.training.count; i++)
        if (source_trains(&run->plan.training.at[i], step))
            training.lessons[training.count++].source = &run->plan.training.at[i];
    struct product toolchain = {0};
    if (!engine_of(run)->build_toolchain(run, &stage, &toolchain) ||
        !engine_of(run)->train(run, &toolchain, &training) ||
        !review(run, &training, &summary->merged.tokens))
        return false;
    vec_push(&summary->trainings, training);
    if (step->retrains_profile) /* Its counts replace those before. */
        summary->merged.profile = NULL;
    return step->training != TRAINING_COUNTERS || merge(run, &training, &summary->merged);
}

static bool find_baseline(const struct run *run, struct product *baseline)
{
    if (!run->plan.baseline.count)
        return local_engine.build_toolchain(run, &(struct toolchain_stage){.name = "baseline"},
                                            baseline);
    baseline->packages = run->plan.baseline;
    for (size_t i = 0; i < baseline->packages.count; i++) {
        const char *digest = file_digest(baseline->packages.at[i]);
        if (!digest)
            return false;
        strings_add(&baseline->tokens, digest);
    }
    return true;
}

static bool time_toolchains(const struct run *run, struct summary *summary)
{
    struct product baseline = {0}, both = {0};
    struct root old, new;
    if (!find_baseline(run, &baseline) || !root_open(run, "baseline", &baseline, &old) ||
        !root_open(run, "optimized", &summary->optimized, &new))
        return false;
    strings_extend(&both.tokens, job_inputs(baseline.tokens.at, &summary->optimized));
    for (size_t i = 0; i < run->plan.held_out.count; i++) {
        struct timing timing = {.source = &run->plan.held_out.at[i]};
        if (!time_package(run, &both, &old, &new, &timing))
            return false;
        vec_push(&summary->timings, timing);
    }
    return true;
}

static bool run_stages(const struct run *run)
{
    struct summary summary = {0};
    for (size_t i = 0; i < run->plan.trainings.count; i++)
        if (!train(run, run->plan.trainings.at[i], &summary))
            return false;
    struct toolchain_stage last = {.name = "optimized", .after = &summary.merged};
    if (!engine_of(run)->build_toolchain(run, &last, &summary.optimized) ||
        (run->plan.held_out.count && !time_toolchains(run, &summary)))
        return false;
    if (run->workspace.dry)
        return true;
    if (!folder_remove(parsed_folder(&run->workspace)) || !summary_publish(run, &summary))
        return false;
    for (size_t i = 0; i < summary.timings.count; i++)
        if (summary.timings.at[i].failure)
            return fail("cannot time '%s': %s", summary.timings.at[i].source->label,
                        summary.timings.at[i].failure);
    return true;
}

static bool is_outside(const char *folder, const sources *list)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->at[i].kind == SOURCE_TREE && path_inside(folder, list->at[i].path))
            return fail("cannot work in '%s': it is inside the source of '%s'", folder,
                        list->at[i].name);
    return true;
}

static bool check_folder(const struct run *run)
{
    const char *folder = run->workspace.folder;
    const char *odd = strpbrk(folder, " \t\n:%$'\"`\\*?[]&;|<>()#");
    if (odd)
        return fail("cannot work in '%s': package builds fail on a path with '%c'", folder, *odd);
    return is_outside(folder, &run->plan.toolchain) && is_outside(folder, &run->plan.training) &&
           is_outside(folder, &run->plan.held_out);
}

/* Without links or "..", as far as it exists. */
static const char *resolve(const char *path)
{
    const char *real = path_real(path);
    if (real)
        return real;
    const char *folder = resolve(path_folder(path));
    return *path_name(path) ? path_join(folder, path_name(path)) : folder;
}

bool pipeline_run(const char *plan, struct workspace workspace)
{
    struct run run = {.workspace = workspace};
    run.workspace.folder = resolve(path_absolute(workspace.folder));
    if (!plan_read(plan, &run.plan))
        return false;
    if (!check_folder(&run))
        return fail_hint("choose another folder with --out");
    if (!workspace.dry && !tool_folder_claim(run.workspace.folder))
        return false;
    process_catch_signals();
    return run_stages(&run);
}
