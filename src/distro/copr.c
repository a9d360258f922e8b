/* The engine that builds in three Copr projects, each of which has the one before as a repository:
 *
 *     NAME-instrumented   the instrumented toolchain, and the macros
 *     NAME-collection     the training packages, and the merge package
 *     NAME-optimized      the result
 */
#include "base/folder.h"
#include "base/path.h"
#include "distro/builder.h"
#include "distro/copr_client.h"
#include "distro/merge_package.h"
#include "distro/subpackage.h"
#include "distro/tools.h"
#include "engine/instrumented.h"

#include <string.h>

#define MACROS "temper-rpm-macros"
/* The most that Copr allows. Its default is too short for clang. */
#define TIMEOUT_SECONDS "108000"

enum { DOWNLOAD_TRIES = 3 };

static const char *project_of(const struct run *run, const char *suffix)
{
    return text_format("%s-%s", run->plan.project, suffix);
}

/* `product` gets the token of the project's settings, on which all its builds depend. */
static bool set_up(const struct run *run, const char *suffix, const char *repo,
                   const char *const *chroot_options, struct product *product)
{
    const char *project = project_of(run, suffix);
    struct strings repos = {0}, inputs = {0};
    strings_extend(&repos, LIST(repo));
    strings_extend(&repos, run->plan.repos.at);
    strings_extend(&inputs, LIST(project, run->plan.chroot));
    strings_extend(&inputs, repos.at);
    strings_extend(&inputs, chroot_options);
    struct job job;
    if (!job_open(&job, &run->workspace, "projects", suffix, inputs.at) ||
        !(job_is_over(&job) ||
          (job_begin(&job, "setting up") &&
           copr_set_up(&job, project, run->plan.chroot, &repos, chroot_options) &&
           job_finish(&job))))
        return false;
    strings_add(&product->tokens, job.token);
    return true;
}

/* The branch of Fedora's dist-git for a chroot such as "fedora-43-x86_64" or "epel-9-aarch64". Any
 * other chroot gets the default, rawhide. */
static const char *distgit_branch(const char *chroot)
{
    struct strings parts = strings_split(chroot, "-");
    if (text_matches(chroot, LIST("fedora-[0-9]*")))
        return text_format("f%s", parts.at[1]);
    if (text_matches(chroot, LIST("epel-[0-9]*")))
        return text_format("epel%s", parts.at[1]);
    return "rawhide";
}

/* Copr has --with and --without only for a whole chroot, so the spec gets what they would define.
 */
static const char *with_switches(const struct source *source, const char *spec)
{
    for (size_t i = 0; i < source->arguments.count; i++) {
        struct strings parts = strings_split(source->arguments.at[i] + strlen("--"), "=");
        spec = text_format("%%global _%s_%s --%s-%s\n%s", parts.at[0], parts.at[1], parts.at[0],
                           parts.at[1], spec);
    }
    return spec;
}

static enum copr_answer submit(const struct run *run, struct job *job, const char *project,
                               const struct source *source, const char *spec)
{
    if (source->kind == SOURCE_DISTGIT)
        return copr_submit(job, project,
                           LIST("build-distgit", "--nowait", "--timeout", TIMEOUT_SECONDS,
                                "--commit", distgit_branch(run->plan.chroot), "--name",
                                source->name, project));
    const char *srpm = build_source_rpm(job, source, with_switches(source, spec));
    if (!srpm)
        return COPR_NO;
    return copr_submit(job, project,
                       LIST("build", "--nowait", "--timeout", TIMEOUT_SECONDS, project, srpm));
}

/* For a build that the run cannot do without. If it fails, the next run submits it again. */
static bool await_needed(const struct run *run, struct job *job)
{
    enum copr_answer answer = copr_wait(job, run->plan.poll_seconds);
    if (answer == COPR_NO) {
        job->build = NULL;
        job_save(job);
    }
    return answer == COPR_YES;
}

static bool are_whole(const struct job *job, const struct strings *packages)
{
    struct strings check = {0};
    strings_extend(&check, LIST("rpmkeys", "--dbpath", "/dev/null", "--checksig", "--nosignature"));
    strings_extend(&check, packages->at);
    return job_run(job, check.at, NULL, NULL);
}

/* Tries again while there is no package that matches `wanted`, but may end without one. */
static bool download(const struct run *run, const struct job *job, const struct source *source,
                     const char *wanted)
{
    bool whole = false;
    for (unsigned try = 0; try < DOWNLOAD_TRIES; try++) {
        struct strings packages = {0}, found = {0};
        if (!copr_download(job, run->plan.chroot))
            return false;
        whole = built_packages(job, source, &packages) && are_whole(job, &packages);
        if (whole && job_find(job, job->folder, wanted, &found) && found.count)
            break;
    }
    return whole || fail_context("cannot download Copr's build %s", job->build);
}

/* Goes on with the build that an earlier run submitted, if there is one. */
static bool build_needed(const struct run *run, struct job *job, const char *project,
                         const struct source *source, const char *spec)
{
    if (!job->build && !job_begin(job, "building"))
        return false;
    if (!job->build && submit(run, job, project, source, spec) != COPR_YES)
        return false;
    return await_needed(run, job);
}

/* Builds after all that `product` names, and adds to it. Unless `packages` is NULL, they are
 * downloaded and added to that. */
static bool build_in_turn(const struct run *run, const char *stage, const struct source *source,
                          const char *spec, struct product *product, struct strings *packages)
{
    struct job job;
    if (!job_open(&job, &run->workspace, stage, source->label,
                  job_inputs(LIST(source_identity(source), spec), product)))
        return false;
    if (!job_is_over(&job)) {
        bool built = build_needed(run, &job, project_of(run, stage), source, spec);
        if (!built || (packages && !download(run, &job, source, "*.rpm")) || !job_finish(&job))
            return fail_context("cannot build the %s '%s'", stage, source->name);
    }
    strings_add(&product->tokens, job.token);
    return !packages || built_packages(&job, source, packages);
}

static bool holds_instrumented_file(const char *folder)
{
    struct strings files = {0};
    folder_files(folder, &files);
    for (size_t i = 0; i < files.count; i++)
        if (file_is_instrumented(files.at[i]))
            return true;
    fail("the toolchain came out without instrumentation, so no training could give a profile");
    return fail_hint("a spec that does its own PGO, as Fedora's llvm does, needs --without=pgo on "
                     "its line");
}

/* Otherwise only the end of all the training builds would tell. */
static bool check_instrumented(const struct run *run, const struct product *toolchain,
                               const struct strings *packages)
{
    struct job job;
    if (run->workspace.dry)
        return true;
    if (!job_open(&job, &run->workspace, "checks", "instrumented", toolchain->tokens.at))
        return false;
    if (job_is_over(&job))
        return true;
    const char *files = path_join(job.folder, "files");
    if (!job_begin(&job, "unpacking") || !job_unpack(&job, packages->at, files))
        return false;
    return holds_instrumented_file(files) && job_remove(&job, files) && job_finish(&job);
}

/* Has the spec run its %conf and %build sections through `temper build`. mock starts rpmbuild
 * in a folder that it cannot write to, and the first section may compile nothing. */
static const char *wrapped_spec(const struct plan *plan, const struct source *source,
                                const struct step *training)
{
    struct strings command = plan_temper_build(plan, "temper", training, training ? NULL : "@");
    command.at[command.count - 1] = "--allow-empty";
    strings_add(&command, "--");
    const char *words = text_replace(text_replace(shell_command(command.at), "%", "%%"), " @ ",
                                     " %{_libdir}/" PROFILE_PACKAGE "/" MERGED_PROFILE " ");
    return text_format(
        "%%global toolchain clang\n"
        "%%define __spec_build_cmd env -C %%{shescape:%%{_builddir}} %s %%{___build_cmd}\n"
        "BuildRequires: temper clang lld llvm compiler-rt%s\n%s",
        words, training ? "" : " " PROFILE_PACKAGE, source->spec);
}

static bool build_macros(const struct run *run, const char *stage, struct product *product)
{
    struct source macros = {.label = MACROS};
    return source_inspect(path_resource("packaging/rpm/" MACROS ".spec"), &macros) &&
           build_in_turn(run, stage, &macros, macros.spec, product, NULL);
}

static bool build_toolchain(const struct run *run, const struct toolchain_stage *stage,
                            struct product *product)
{
    const struct plan *plan = &run->plan;
    bool instrument = stage->training;
    const char *repo = instrument ? NULL : text_format("copr://%s", project_of(run, "collection"));
    if (!set_up(
            run, stage->name, repo,
            LIST("--rpmbuild-with", instrument ? INSTRUMENTED_CONDITIONAL : OPTIMIZED_CONDITIONAL),
            product))
        return false;
    /* The optimised build must not see the instrumented project, so it gets its own temper. */
    if (plan->temper && (instrument || plan_uses_temper_build(plan)) &&
        !build_in_turn(run, stage->name, plan->temper, plan->temper->spec, product, NULL))
        return false;
    strings_extend(&product->tokens, stage->after ? stage->after->tokens.at : NULL);
    struct strings *packages = instrument ? &(struct strings){0} : &product->packages;
    for (size_t i = 0; i < plan->toolchain.count; i++) {
        const struct source *source = &plan->toolchain.at[i];
        const char *spec =
            source->conditionals ? source->spec : wrapped_spec(plan, source, stage->training);
        if (!build_in_turn(run, stage->name, source, spec, product, packages))
            return false;
    }
    if (!instrument)
        return true;
    return check_instrumented(run, product, packages) && build_macros(run, stage->name, product);
}

static bool finish_lesson(const struct run *run, struct lesson *lesson)
{
    struct job *job = &lesson->job;
    enum copr_answer answer = copr_wait(job, run->plan.poll_seconds);
    if (answer != COPR_YES)
        return answer == COPR_NO && job_give_up(job);
    if (!download(run, job, lesson->source, "*-" PROFILE_PACKAGE "-*.rpm"))
        return false;
    return lesson_unpack(lesson) ? job_finish(job) : job_give_up(job);
}

static bool train(const struct run *run, const struct product *toolchain, struct training *training)
{
    const char *project = project_of(run, "collection");
    struct product before = {0};
    /* The priority keeps a newer compiler of the distribution's from displacing this one. */
    const char *repo = text_format("copr://%s?priority=1", project_of(run, "instrumented"));
    if (!set_up(run, "collection", repo,
                LIST("--packages", plan_trains_clang(&run->plan) ? MACROS "-clang" : MACROS),
                &before))
        return false;
    strings_extend(&before.tokens, toolchain->tokens.at);
    for (size_t i = 0; i < training->count; i++) {
        const struct source *source = training->lessons[i].source;
        struct job *job = &training->lessons[i].job;
        if (!job_open(job, &run->workspace, training->name, source->label,
                      job_inputs(LIST(source_identity(source)), &before)))
            return false;
        if (job_is_over(job) || job->build)
            continue;
        enum copr_answer answer = job_begin(job, "building")
                                      ? submit(run, job, project, source, source->spec)
                                      : COPR_TROUBLE;
        if (answer == COPR_TROUBLE || (answer == COPR_NO && !job_give_up(job)))
            return false;
    }
    for (size_t i = 0; i < training->count; i++)
        if (!job_is_over(&training->lessons[i].job) && !finish_lesson(run, &training->lessons[i]))
            return false;
    return true;
}

static bool merge(const struct run *run, const struct training *training,
                  const struct product *earlier, struct job *job)
{
    struct source source = {.kind = SOURCE_SPEC};
    return (job->build ||
            (job_begin(job, "building") &&
             merge_package_write(job, training, earlier, true, &source) &&
             submit(run, job, project_of(run, "collection"), &source, source.spec) == COPR_YES)) &&
           await_needed(run, job) && download(run, job, &source, "*.rpm");
}

const struct engine copr_engine = {build_toolchain, train, merge};
