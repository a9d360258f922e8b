/* The backend that builds in three Copr projects, each of which has the one before as a repository:
 *
 *     NAME-instrumented   the instrumented toolchain, and the macros
 *     NAME-collection     the training packages, and the merge package
 *     NAME-optimized      the result
 */
#include "base/io/folder.h"
#include "base/io/path.h"
#include "distro/backend/copr_client.h"
#include "distro/backend/merge_package.h"
#include "distro/package/builder.h"
#include "distro/package/subpackage.h"
#include "distro/package/tools.h"
#include "engine/in_place/instrumented.h"

#include <string.h>

#define MACROS "temper-rpm-macros"
/* The most that Copr allows. Its default is too short for clang. */
#define TIMEOUT_SECONDS "108000"

enum { DOWNLOAD_TRIES = 3 };

static const char *project_of(const struct pipeline *pipeline, const char *suffix)
{
    return text_format("%s-%s", pipeline->plan.project, suffix);
}

/* `built` gets the result id of the project's settings, on which all its builds depend. */
static bool set_up(const struct pipeline *pipeline, const char *suffix, const char *repo,
                   const char *const *chroot_options, struct package_set *built)
{
    const char *project = project_of(pipeline, suffix);
    struct strings repos = {0}, inputs = {0};
    strings_extend(&repos, LIST(repo));
    strings_extend(&repos, pipeline->plan.repos.at);
    strings_extend(&inputs, LIST(project, pipeline->plan.chroot));
    strings_extend(&inputs, repos.at);
    strings_extend(&inputs, chroot_options);
    struct job job;
    if (!job_open(&job, &pipeline->options, "projects", suffix, inputs.at))
        return false;
    if (!job_is_over(&job)) {
        if (!job_begin(&job, "setting up") ||
            !copr_set_up(&job, project, pipeline->plan.chroot, &repos, chroot_options))
            return false;
        if (!job_finish(&job))
            return false;
    }
    strings_add(&built->result_ids, job.result_id);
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

static enum copr_answer submit(const struct pipeline *pipeline, struct job *job,
                               const char *project, const struct source *source, const char *spec)
{
    if (source->kind == SOURCE_DISTGIT)
        return copr_submit(job, project,
                           LIST("build-distgit", "--nowait", "--timeout", TIMEOUT_SECONDS,
                                "--commit", distgit_branch(pipeline->plan.chroot), "--name",
                                source->name, project));
    const char *srpm = build_source_rpm(job, source, with_switches(source, spec));
    if (!srpm)
        return COPR_NO;
    return copr_submit(job, project,
                       LIST("build", "--nowait", "--timeout", TIMEOUT_SECONDS, project, srpm));
}

/* For a build that the run cannot do without. If it fails, the next run submits it again. */
static bool await_needed(const struct pipeline *pipeline, struct job *job)
{
    enum copr_answer answer = copr_wait(job, pipeline->plan.poll_seconds);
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
static bool download(const struct pipeline *pipeline, const struct job *job,
                     const struct source *source, const char *wanted)
{
    bool whole = false;
    for (unsigned try = 0; try < DOWNLOAD_TRIES; try++) {
        struct strings packages = {0}, found = {0};
        if (!copr_download(job, pipeline->plan.chroot))
            return false;
        whole = built_packages(job, source, &packages) && are_whole(job, &packages);
        if (whole && job_find(job, job->folder, wanted, &found) && found.count)
            break;
    }
    return whole || fail_context("cannot download Copr's build %s", job->build);
}

/* Goes on with the build that an earlier run submitted, if there is one. */
static bool build_needed(const struct pipeline *pipeline, struct job *job, const char *project,
                         const struct source *source, const char *spec)
{
    if (!job->build && !job_begin(job, "building"))
        return false;
    if (!job->build && submit(pipeline, job, project, source, spec) != COPR_YES)
        return false;
    return await_needed(pipeline, job);
}

/* Builds after all that `built` names, and adds to it. Unless `packages` is NULL, they are
 * downloaded and added to that. */
static bool build_in_turn(const struct pipeline *pipeline, const char *phase,
                          const struct source *source, const char *spec, struct package_set *built,
                          struct strings *packages)
{
    struct job job;
    if (!job_open(&job, &pipeline->options, phase, source->label,
                  job_inputs(LIST(source_identity(source), spec), built)))
        return false;
    if (!job_is_over(&job)) {
        bool ok = build_needed(pipeline, &job, project_of(pipeline, phase), source, spec);
        if (!ok || (packages && !download(pipeline, &job, source, "*.rpm")) || !job_finish(&job))
            return fail_context("cannot build the %s '%s'", phase, source->name);
    }
    strings_add(&built->result_ids, job.result_id);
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
static bool check_instrumented(const struct pipeline *pipeline, const struct package_set *toolchain,
                               const struct strings *packages)
{
    struct job job;
    if (pipeline->options.dry)
        return true;
    if (!job_open(&job, &pipeline->options, "checks", "instrumented", toolchain->result_ids.at))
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
static const char *wrapped_spec(const struct distro_plan *plan, const struct source *source,
                                const struct step *training)
{
    /* The profile's path has a macro, so it goes in after the rest has been quoted. */
    static const char placeholder[] = "@PROFILE@";
    struct strings command = {0};
    strings_extend(&command, LIST("temper", "build"));
    strings_extend(&command, plan_build_options(plan, training, training ? NULL : placeholder).at);
    strings_extend(&command, LIST("--allow-empty", "--"));
    const char *words = text_replace(shell_command(command.at), "%", "%%");
    words = text_replace(words, placeholder, "%{_libdir}/" PROFILE_PACKAGE "/" MERGED_PROFILE);
    return text_format(
        "%%global toolchain clang\n"
        "%%define __spec_build_cmd env -C %%{shescape:%%{_builddir}} %s %%{___build_cmd}\n"
        "BuildRequires: temper clang lld llvm compiler-rt%s\n%s",
        words, training ? "" : " " PROFILE_PACKAGE, source->spec);
}

static bool build_macros(const struct pipeline *pipeline, const char *phase,
                         struct package_set *built)
{
    struct source macros = {.label = MACROS};
    return source_inspect(path_resource("packaging/rpm/" MACROS ".spec"), &macros) &&
           build_in_turn(pipeline, phase, &macros, macros.spec, built, NULL);
}

static bool build_toolchain(const struct pipeline *pipeline, const struct toolchain_phase *phase,
                            struct package_set *built)
{
    const struct distro_plan *plan = &pipeline->plan;
    bool instrument = phase->training;
    const char *repo =
        instrument ? NULL : text_format("copr://%s", project_of(pipeline, "collection"));
    if (!set_up(
            pipeline, phase->name, repo,
            LIST("--rpmbuild-with", instrument ? INSTRUMENTED_CONDITIONAL : OPTIMIZED_CONDITIONAL),
            built))
        return false;
    /* The optimised build must not see the instrumented project, so it gets its own temper. */
    if (plan->temper && (instrument || plan_uses_temper_build(plan)) &&
        !build_in_turn(pipeline, phase->name, plan->temper, plan->temper->spec, built, NULL))
        return false;
    strings_extend(&built->result_ids, phase->after ? phase->after->result_ids.at : NULL);
    struct strings *packages = instrument ? &(struct strings){0} : &built->packages;
    for (size_t i = 0; i < plan->toolchain.count; i++) {
        const struct source *source = &plan->toolchain.at[i];
        const char *spec =
            source->conditionals ? source->spec : wrapped_spec(plan, source, phase->training);
        if (!build_in_turn(pipeline, phase->name, source, spec, built, packages))
            return false;
    }
    if (!instrument)
        return true;
    return check_instrumented(pipeline, built, packages) &&
           build_macros(pipeline, phase->name, built);
}

static bool finish_package(const struct pipeline *pipeline, struct training_package *package)
{
    struct job *job = &package->job;
    enum copr_answer answer = copr_wait(job, pipeline->plan.poll_seconds);
    if (answer != COPR_YES)
        return answer == COPR_NO && job_give_up(job);
    if (!download(pipeline, job, package->source, "*-" PROFILE_PACKAGE "-*.rpm"))
        return false;
    return unpack_profile_package(package) ? job_finish(job) : job_give_up(job);
}

static bool train(const struct pipeline *pipeline, const struct package_set *toolchain,
                  struct package_training *training)
{
    const char *project = project_of(pipeline, "collection");
    struct package_set before = {0};
    /* The priority keeps a newer compiler of the distribution's from displacing this one. */
    const char *repo = text_format("copr://%s?priority=1", project_of(pipeline, "instrumented"));
    if (!set_up(pipeline, "collection", repo,
                LIST("--packages", plan_trains_clang(&pipeline->plan) ? MACROS "-clang" : MACROS),
                &before))
        return false;
    strings_extend(&before.result_ids, toolchain->result_ids.at);
    for (size_t i = 0; i < training->count; i++) {
        const struct source *source = training->packages[i].source;
        struct job *job = &training->packages[i].job;
        if (!job_open(job, &pipeline->options, training->name, source->label,
                      job_inputs(LIST(source_identity(source)), &before)))
            return false;
        if (job_is_over(job) || job->build)
            continue;
        enum copr_answer answer = job_begin(job, "building")
                                      ? submit(pipeline, job, project, source, source->spec)
                                      : COPR_TROUBLE;
        if (answer == COPR_TROUBLE || (answer == COPR_NO && !job_give_up(job)))
            return false;
    }
    for (size_t i = 0; i < training->count; i++)
        if (!job_is_over(&training->packages[i].job) &&
            !finish_package(pipeline, &training->packages[i]))
            return false;
    return true;
}

static bool merge(const struct pipeline *pipeline, const struct package_training *training,
                  const struct package_set *earlier, struct job *job)
{
    struct source source = {.kind = SOURCE_SPEC};
    if (!job->build) {
        if (!job_begin(job, "building") ||
            !merge_package_write(job, training, earlier, true, &source))
            return false;
        if (submit(pipeline, job, project_of(pipeline, "collection"), &source, source.spec) !=
            COPR_YES)
            return false;
    }
    return await_needed(pipeline, job) && download(pipeline, job, &source, "*.rpm");
}

const struct backend copr_backend = {build_toolchain, train, merge};
