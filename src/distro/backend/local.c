/* The backend that builds on this machine, one package after another. */
#include "base/io/path.h"
#include "distro/backend/bolt.h"
#include "distro/backend/merge_package.h"
#include "distro/backend/root.h"
#include "distro/package/builder.h"
#include "distro/package/tools.h"

static bool is_bolt(const struct step *step)
{
    return step && step->training == TRAINING_FILES;
}

static bool any_step_surveys(const struct recipe *recipe)
{
    for (size_t i = 0; i < recipe->count; i++)
        if (recipe->steps[i].step->survey)
            return true;
    return false;
}

/* The options of `temper build` for a toolchain package; none if it is built as it is. */
static struct strings build_options(const struct pipeline *pipeline,
                                    const struct toolchain_phase *phase,
                                    const struct source *source)
{
    const char *profile = phase->after ? phase->after->profile : NULL;
    struct strings options = {0};
    if (source->conditionals || (!phase->training && !profile))
        return options;
    /* Each phase has a fresh tree, so the first one's survey is kept elsewhere. */
    if (any_step_surveys(&pipeline->plan.recipe))
        strings_extend(
            &options,
            LIST("--learned", text_format("%s/learned/%s", pipeline->options.out, source->label)));
    strings_extend(&options, plan_build_options(&pipeline->plan, phase->training, profile).at);
    return options;
}

/* The phases compile the same sources in the same place, so one parse can serve them all. */
static struct strings with_shared_parsing(const struct pipeline *pipeline,
                                          const struct source *source,
                                          const struct strings *options)
{
    const struct compiler *compiler = &pipeline->plan.recipe.compiler;
    if (source->conditionals || compiler->kind != COMPILER_CLANG)
        return *options;
    struct strings all = {0};
    strings_extend(&all,
                   LIST("--parsed", path_join(parsed_folder(&pipeline->options), source->digest)));
    strings_extend(&all, options->count ? options->at : LIST("--compiler", compiler->cc));
    return all;
}

/* `temper build` up to its "--", or NULL if there are no options. `temper` may be NULL. */
static const char *const *temper_build(const char *temper, const struct strings *options)
{
    struct strings command = {0};
    if (!options->count)
        return NULL;
    strings_extend(&command, LIST(temper));
    strings_add(&command, "build");
    strings_extend(&command, options->at);
    strings_add(&command, "--");
    return command.at;
}

static struct package_build toolchain_build(const struct pipeline *pipeline,
                                            const struct toolchain_phase *phase,
                                            const struct source *source)
{
    struct package_build build = {
        .source = source,
        .folder = build_folder(&pipeline->options, "toolchain", source),
        .root = root_folder(pipeline, phase->name),
        .resumable = true,
        .keep_tree = pipeline->options.keep && phase->after && !phase->training,
    };
    const char *profile = phase->after ? phase->after->profile : NULL;
    if (!phase->training && !profile)
        return build;
    if (source->conditionals) {
        build.conditional = phase->training ? INSTRUMENTED_CONDITIONAL : OPTIMIZED_CONDITIONAL;
        build.profile = profile;
    } else {
        build.with_clang = true;
        /* strip would damage what BOLT has instrumented. */
        build.unstripped = build.hands_tree_on = is_bolt(phase->training);
        if (!phase->training &&
            is_bolt(pipeline->plan.trainings.at[pipeline->plan.trainings.count - 1]))
            build.instrumented_text = bolt_training_folder(pipeline, source);
    }
    return build;
}

/* `built` has the toolchain's packages before this one, which it finds in the phase's root. */
static bool build_toolchain_package(const struct pipeline *pipeline,
                                    const struct toolchain_phase *phase,
                                    const struct source *source, const struct package_set *built,
                                    struct job *job)
{
    struct strings options = build_options(pipeline, phase, source);
    /* Where temper is installed, and whether it shares parses, makes no difference to the result.
     */
    const char *identity = options.count ? shell_command(temper_build(NULL, &options)) : "";
    const char *const *inputs = job_inputs(LIST(source_identity(source), identity), phase->after);
    if (!job_open(job, &pipeline->options, phase->name, source->label, job_inputs(inputs, built)))
        return false;
    if (job_is_over(job))
        return true;
    if (built->packages.count && !root_unpack(pipeline, phase->name, built))
        return false;
    struct package_build build = toolchain_build(pipeline, phase, source);
    options = with_shared_parsing(pipeline, source, &options);
    build.wrapper = temper_build(path_self(), &options);
    return job_begin(job, "building") && build_package(job, &build) && job_finish(job);
}

static bool build_toolchain(const struct pipeline *pipeline, const struct toolchain_phase *phase,
                            struct package_set *built)
{
    for (size_t i = 0; i < pipeline->plan.toolchain.count; i++) {
        const struct source *source = &pipeline->plan.toolchain.at[i];
        struct job job;
        if (!build_toolchain_package(pipeline, phase, source, built, &job))
            return fail_context("cannot build the %s '%s'", phase->name, source->name);
        strings_add(&built->result_ids, job.result_id);
        if (!built_packages(&job, source, &built->packages))
            return false;
    }
    return true;
}

static bool build_training_package(const struct pipeline *pipeline, const struct root *root,
                                   const struct package_training *training,
                                   struct training_package *package)
{
    struct job *job = &package->job;
    struct strings env = {0};
    struct bolt_training bolt = {pipeline, package};
    bool for_bolt = is_bolt(training->step);
    struct package_build build = {
        .source = package->source,
        .folder = build_folder(&pipeline->options, "training", package->source),
        .root = root->folder,
        .with_clang = plan_trains_clang(&pipeline->plan),
        .with_profile_package = !for_bolt,
        .task = for_bolt ? &(struct periodic_task){bolt_training_keep_up, &bolt} : NULL,
    };
    if (!job_begin(job, "building") || (for_bolt && !bolt_training_discard(pipeline)))
        return false;
    const char *prologue = for_bolt ? bolt_training_gate(&bolt) : "";
    if (!root_intercept(job, root, path_join(build.folder, "bin"), prologue, &env))
        return false;
    /* BOLT's programs write at exit(), which lld otherwise skips. */
    strings_extend(&env, LIST(for_bolt ? "LLD_IN_TEST=1" : NULL));
    build.env = env.at;
    if (!build_package(job, &build) ||
        !(for_bolt ? bolt_training_finish(&bolt) : unpack_profile_package(package)))
        return job_give_up(job);
    return job_remove(job, build.folder) && job_finish(job);
}

static bool train(const struct pipeline *pipeline, const struct package_set *toolchain,
                  struct package_training *training)
{
    const struct distro_plan *plan = &pipeline->plan;
    struct root root = {0};
    for (struct training_package *package = training->packages;
         package < training->packages + training->count; package++) {
        const char *const *inputs = LIST(source_identity(package->source),
                                         shell_command(plan->cc.at), plan_cxx_command(plan));
        if (!job_open(&package->job, &pipeline->options, training->name, package->source->label,
                      job_inputs(inputs, toolchain)))
            return false;
        if (job_is_over(&package->job))
            continue;
        if (!root.folder && !root_open(pipeline, training->toolchain, toolchain, &root))
            return false;
        if (!build_training_package(pipeline, &root, training, package))
            return false;
    }
    return !is_bolt(training->step) || bolt_training_return(pipeline, training);
}

static bool merge(const struct pipeline *pipeline, const struct package_training *training,
                  const struct package_set *earlier, struct job *job)
{
    const char *inputs = path_join(job->folder, "inputs"), *bin = path_join(job->folder, "bin");
    struct source source;
    if (!job_begin(job, "building") || !job_link(job, path_self(), path_join(bin, "temper")))
        return false;
    if (earlier && !job_link(job, earlier->profile, merge_input_path(inputs, EARLIER_LABEL)))
        return false;
    for (size_t i = 0; i < training->count; i++) {
        const struct training_package *package = &training->packages[i];
        if (package->profile &&
            !job_link(job, package->profile, merge_input_path(inputs, package->source->label)))
            return false;
    }
    struct package_build build = {
        .source = &source,
        .folder = path_join(job->folder, "work"),
        .env = LIST(text_format("LLVM_PGO_INPUTS=%s", inputs), search_path("PATH", bin)),
    };
    bool is_rpm = source_is_rpm(&pipeline->plan.toolchain.at[0]);
    if (!merge_package_write(job, training, earlier, is_rpm, &source) ||
        !build_package(job, &build))
        return false;
    return job_remove(job, build.folder) && job_remove(job, inputs) && job_remove(job, bin);
}

const struct backend local_backend = {build_toolchain, train, merge};
