/* For each step that needs training: build the toolchain instrumented, build the training packages
 * with it, and merge their profiles. Then build it optimised, and time it. */
#include "distro/pipeline.h"

#include "base/io/folder.h"
#include "base/io/path.h"
#include "distro/backend/merge_package.h"
#include "distro/package/builder.h"
#include "distro/package/subpackage.h"
#include "distro/package/tools.h"
#include "distro/summary.h"
#include "profile/read.h"

#include <inttypes.h>
#include <string.h>

static const struct backend *backend_of(const struct pipeline *pipeline)
{
    return pipeline->plan.copr ? &copr_backend : &local_backend;
}

/* "training" for the profile's own step, and "training-cs" for a later one. */
static const char *phase_name_for(const char *phase, const struct step *step)
{
    return step->role == ROLE_PROFILE ? phase : text_format("%s-%s", phase, step->name);
}

static bool count_profile(const struct pipeline *pipeline, struct training_package *package)
{
    struct profile profile = {0};
    package->profile = unpacked_profile(&package->job);
    if (!package->profile)
        return fail_hint("remove '%s' to build it again", package->job.folder);
    bool ok = pipeline->options.dry || profile_read(&profile, package->profile);
    package->counts = profile_total(&profile);
    profile_free(&profile);
    return ok;
}

/* Gives the result ids of the packages that succeeded, with their weights. */
static bool add_results(const struct pipeline *pipeline, struct package_training *training,
                        struct strings *result_ids)
{
    size_t before = result_ids->count;
    for (struct training_package *package = training->packages;
         package < training->packages + training->count; package++) {
        if (package->job.failure)
            continue;
        if (training->step->training == TRAINING_COUNTERS && !count_profile(pipeline, package))
            return false;
        strings_add(result_ids,
                    text_format("%s*%" PRIu64, package->job.result_id, package->source->weight));
    }
    if (result_ids->count > before)
        return true;
    fail("every training package failed; the first: %s", training->packages[0].job.failure);
    return fail_hint("--retry builds them again");
}

static bool build_merge_package(const struct pipeline *pipeline,
                                const struct package_training *training,
                                const struct package_set *earlier, struct job *job)
{
    struct strings packages = {0};
    if (!backend_of(pipeline)->merge(pipeline, training, earlier, job) ||
        !built_packages(job, &pipeline->plan.toolchain.at[0], &packages))
        return false;
    return job_unpack(job, packages.at, path_join(job->folder, "files")) && job_finish(job);
}

/* `merged` has the inputs' result ids and any earlier profile, and becomes the merge package. */
static bool merge(const struct pipeline *pipeline, const struct package_training *training,
                  struct package_set *merged)
{
    struct job job;
    struct package_set result = {0};
    if (!job_open(&job, &pipeline->options, phase_name_for("merge", training->step),
                  PROFILE_PACKAGE, merged->result_ids.at))
        return false;
    if (!job_is_over(&job) &&
        !build_merge_package(pipeline, training, merged->profile ? merged : NULL, &job))
        return fail_context("cannot build '" PROFILE_PACKAGE "'");
    strings_add(&result.result_ids, job.result_id);
    result.profile = pipeline->options.dry
                         ? path_join(job.folder, "files/LIBDIR/" PROFILE_PACKAGE "/" MERGED_PROFILE)
                         : unpacked_profile(&job);
    *merged = result;
    return result.profile != NULL;
}

static bool train(const struct pipeline *pipeline, const struct step *step,
                  struct distro_summary *summary)
{
    struct toolchain_phase phase = {phase_name_for("instrumented", step), step,
                                    summary->merged.profile ? &summary->merged : NULL};
    struct package_training training = {
        .name = phase_name_for("training", step),
        .toolchain = phase.name,
        .step = step,
        .packages = forever_alloc(pipeline->plan.training.count * sizeof *training.packages),
    };
    for (size_t i = 0; i < pipeline->plan.training.count; i++)
        if (source_trains(&pipeline->plan.training.at[i], step))
            training.packages[training.count++].source = &pipeline->plan.training.at[i];
    struct package_set toolchain = {0};
    if (!backend_of(pipeline)->build_toolchain(pipeline, &phase, &toolchain) ||
        !backend_of(pipeline)->train(pipeline, &toolchain, &training) ||
        !add_results(pipeline, &training, &summary->merged.result_ids))
        return false;
    vec_push(&summary->trainings, training);
    if (step->retrains_profile) /* Its counts replace those before. */
        summary->merged.profile = NULL;
    return step->training != TRAINING_COUNTERS || merge(pipeline, &training, &summary->merged);
}

static bool find_baseline(const struct pipeline *pipeline, struct package_set *baseline)
{
    if (!pipeline->plan.baseline.count)
        return local_backend.build_toolchain(
            pipeline, &(struct toolchain_phase){.name = "baseline"}, baseline);
    baseline->packages = pipeline->plan.baseline;
    for (size_t i = 0; i < baseline->packages.count; i++) {
        const char *digest = file_digest(baseline->packages.at[i]);
        if (!digest)
            return false;
        strings_add(&baseline->result_ids, digest);
    }
    return true;
}

static bool time_toolchains(const struct pipeline *pipeline, const struct package_set *baseline,
                            struct distro_summary *summary)
{
    struct package_set both = {0};
    struct root old, new;
    if (!root_open(pipeline, "baseline", baseline, &old) ||
        !root_open(pipeline, "optimized", &summary->optimized, &new))
        return false;
    strings_extend(&both.result_ids, job_inputs(baseline->result_ids.at, &summary->optimized));
    for (size_t i = 0; i < pipeline->plan.held_out.count; i++) {
        struct timing timing = {.source = &pipeline->plan.held_out.at[i]};
        if (!time_package(pipeline, &both, &old, &new, &timing))
            return false;
        vec_push(&summary->timings, timing);
    }
    return true;
}

static bool run_phases(const struct pipeline *pipeline)
{
    struct distro_summary summary = {0};
    struct package_set baseline = {0};
    bool is_timed = pipeline->plan.held_out.count > 0;
    for (size_t i = 0; i < pipeline->plan.trainings.count; i++) {
        if (!train(pipeline, pipeline->plan.trainings.at[i], &summary))
            return false;
        /* All builds use one folder. The later ones may go on in each other's tree. */
        if (i == 0 && is_timed && !find_baseline(pipeline, &baseline))
            return false;
    }
    struct toolchain_phase last = {.name = "optimized", .after = &summary.merged};
    if (!backend_of(pipeline)->build_toolchain(pipeline, &last, &summary.optimized) ||
        (is_timed && !time_toolchains(pipeline, &baseline, &summary)))
        return false;
    if (pipeline->options.dry)
        return true;
    if (!pipeline->options.keep && !folder_remove(parsed_folder(&pipeline->options)))
        return false;
    if (!summary_publish(pipeline, &summary))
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

static bool check_folder(const struct pipeline *pipeline)
{
    const char *folder = pipeline->options.out;
    const char *odd = strpbrk(folder, " \t\n:%$'\"`\\*?[]&;|<>()#");
    if (odd)
        return fail("cannot work in '%s': package builds fail on a path with '%c'", folder, *odd);
    return is_outside(folder, &pipeline->plan.toolchain) &&
           is_outside(folder, &pipeline->plan.training) &&
           is_outside(folder, &pipeline->plan.held_out);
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

bool pipeline_run(const char *plan, struct distro_options options)
{
    struct pipeline pipeline = {.options = options};
    pipeline.options.out = resolve(path_absolute(options.out));
    if (!plan_read(plan, &pipeline.plan))
        return false;
    if (!check_folder(&pipeline))
        return fail_hint("choose another folder with --out");
    if (!options.dry && !tool_folder_claim(pipeline.options.out))
        return false;
    process_catch_signals();
    return run_phases(&pipeline);
}
