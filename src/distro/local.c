/* The engine that builds on this machine, one package after another. */
#include "base/path.h"
#include "distro/builder.h"
#include "distro/layouts.h"
#include "distro/merge_package.h"
#include "distro/root.h"
#include "distro/tools.h"

static bool is_layout(const struct step *step)
{
    return step && step->training == TRAINING_FILES;
}

/* Each stage has a fresh tree, so what steps plan from the first one's survey is kept elsewhere. */
static const char *const *with_learned_folder(const struct run *run, const struct source *source,
                                              const char *const *wrapper)
{
    bool plans = false;
    for (size_t i = 0; i < run->plan.recipe.count; i++)
        plans |= run->plan.recipe.steps[i].step->survey != NULL;
    if (!plans)
        return wrapper;
    struct strings command = {0};
    strings_extend(&command,
                   LIST(wrapper[0], wrapper[1], "--learned",
                        text_format("%s/learned/%s", run->workspace.folder, source->label)));
    strings_extend(&command, wrapper + 2);
    return command.at;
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
        build.wrapper = with_learned_folder(
            run, source, plan_temper_build(&run->plan, path_self(), stage->training, profile).at);
        build.with_clang = true;
        /* strip would damage what BOLT has instrumented. */
        build.unstripped = build.hands_tree_on = is_layout(stage->training);
        if (!stage->training && is_layout(run->plan.trainings.at[run->plan.trainings.count - 1]))
            build.instrumented_text = layouts_folder(run, source);
    }
    return build;
}

/* The stages compile the same sources in the same place, so one parse can serve them all. */
static void share_parsed_sources(const struct run *run, struct build *build)
{
    const struct compiler *compiler = &run->plan.recipe.compiler;
    if (build->source->conditionals || compiler->kind != COMPILER_CLANG)
        return;
    struct strings command = {0};
    strings_extend(&command,
                   LIST(path_self(), "build", "--parsed",
                        path_join(parsed_folder(&run->workspace), build->source->digest)));
    strings_extend(&command,
                   build->wrapper ? build->wrapper + 2 : LIST("--compiler", compiler->cc, "--"));
    build->wrapper = command.at;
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
        share_parsed_sources(run, &build);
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
    struct layouts layouts = {run, lesson};
    bool layout = is_layout(training->step);
    struct build build = {
        .source = lesson->source,
        .folder = build_folder(&run->workspace, "training", lesson->source),
        .root = root->folder,
        .with_clang = plan_trains_clang(&run->plan),
        .with_profile_package = !layout,
        .chore = layout ? &(struct chore){layouts_keep_up, &layouts} : NULL,
    };
    if (!job_begin(job, "building") || (layout && !layouts_discard(run)) ||
        !root_intercept(job, root, path_join(build.folder, "bin"),
                        layout ? layouts_gate(&layouts) : "", &env))
        return false;
    /* BOLT's programs write at exit(), which lld otherwise skips. */
    strings_extend(&env, LIST(layout ? "LLD_IN_TEST=1" : NULL));
    build.env = env.at;
    if (!build_package(job, &build) || !(layout ? layouts_finish(&layouts) : lesson_unpack(lesson)))
        return job_give_up(job);
    return job_remove(job, build.folder) && job_finish(job);
}

static bool train(const struct run *run, const struct product *toolchain, struct training *training)
{
    const struct plan *plan = &run->plan;
    struct root root = {0};
    for (struct lesson *lesson = training->lessons; lesson < training->lessons + training->count;
         lesson++) {
        const char *const *inputs = LIST(source_identity(lesson->source),
                                         shell_command(plan->cc.at), plan_cxx_command(plan));
        if (!job_open(&lesson->job, &run->workspace, training->name, lesson->source->label,
                      job_inputs(inputs, toolchain)))
            return false;
        if (job_is_over(&lesson->job))
            continue;
        if ((!root.folder && !root_open(run, training->toolchain, toolchain, &root)) ||
            !teach(run, &root, training, lesson))
            return false;
    }
    return !is_layout(training->step) || layouts_return(run, training);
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
