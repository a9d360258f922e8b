#include "distro/package/builder.h"

#include "base/io/file.h"
#include "base/io/path.h"
#include "base/units.h"
#include "distro/package/subpackage.h"
#include "distro/package/tools.h"

#include <stdlib.h>
#include <string.h>

/* A build that cannot run twice in one tree fails early. A later failure would only come again. */
enum { UNRESUMABLE_SECONDS = 60 };

const char *build_folder(const struct distro_options *options, const char *role,
                         const struct source *source)
{
    return text_format("%s/work/%s/%s", options->out, role, source->label);
}

const char *parsed_folder(const struct distro_options *options)
{
    return path_join(options->out, "work/parsed");
}

static void add_options(struct strings *list, const struct strings *options, const char *root)
{
    for (size_t i = 0; i < options->count; i++)
        strings_add(list, root ? text_replace(options->at[i], "{root}", root) : options->at[i]);
}

static const char *spec_path(const char *tree, const struct source *source)
{
    return text_format("%s/%s.spec", tree, source->name);
}

/* The profile cannot be installed where specs look for it. */
static const char *spec_for_profile(const char *spec, const char *profile)
{
    const char *const *places = LIST("%{_libdir}", "%_libdir", "/usr/lib64", "/usr/lib");
    /* In two steps, since the profile's own path holds one of these. */
    for (; *places; places++)
        spec = text_replace(spec, text_format("%s/" PROFILE_PACKAGE "/", *places),
                            "%{__temper_profiles}/");
    return text_format("%%global __temper_profiles %s\n%s", path_folder(profile), spec);
}

static bool place_rpm_sources(const struct job *job, const struct source *source, const char *tree,
                              const char *spec)
{
    const char *sources = path_join(tree, "SOURCES");
    bool has_sources = source->kind == SOURCE_SPEC
                           ? job_link(job, path_folder(source->path), sources)
                           : job_unpack(job, LIST(source->path), sources);
    return has_sources && job_write(job, spec_path(tree, source), spec);
}

/* Each folder is named, in case the user's own macros move it out of _topdir. */
static void add_rpm_folders(struct strings *command, const struct job *job, const char *tree)
{
    strings_add(command, "--nodeps");
    rpm_define(command, "_topdir", tree);
    rpm_define(command, "_tmppath", tree);
    rpm_define(command, "_dbpath", path_join(tree, "database"));
    rpm_define(command, "_sourcedir", path_join(tree, "SOURCES"));
    rpm_define(command, "_specdir", tree);
    rpm_define(command, "_builddir", path_join(tree, "BUILD"));
    rpm_define(command, "_buildrootdir", path_join(tree, "BUILDROOT"));
    rpm_define(command, "_rpmdir", job->folder);
    rpm_define(command, "_srcrpmdir", job->folder);
}

static void add_rpm_options(struct strings *command, const struct job *job,
                            const struct package_build *build, const char *tree)
{
    add_rpm_folders(command, job, tree);
    if (build->conditional)
        strings_extend(command, LIST("--with", build->conditional));
    if (build->with_clang)
        rpm_define(command, "toolchain", "clang");
    if (build->unstripped)
        strings_extend(command,
                       LIST("--define", "__strip /bin/true", "--define", "debug_package %{nil}"));
    if (!build->with_profile_package)
        rpm_define(command, "__llvm_pgo_subpackage", "0");
    add_options(command, &build->source->arguments, build->root);
    strings_add(command, spec_path(tree, build->source));
}

/* What a variable will be after the changes in `env`. */
static const char *value_in(const struct strings *env, const char *name)
{
    const char *value = getenv(name), *prefix = text_format("%s=", name);
    for (size_t i = 0; i < env->count; i++)
        if (text_starts(env->at[i], prefix))
            value = env->at[i] + strlen(prefix);
    return value;
}

static const char *tools_folder(const struct package_build *build)
{
    return path_join(build->folder, "tools");
}

static void add_debian_variables(struct strings *env, const struct package_build *build)
{
    /* Each would fail a package once all is compiled: lists of symbols are written for gcc's
     * inlining, and dwz cannot read clang's DWARF 5. */
    if (build->with_clang) {
        const char *search = value_in(env, "PATH");
        strings_add(env, "DPKG_GENSYMBOLS_CHECK_LEVEL=0");
        strings_add(env,
                    text_format("PATH=%s:%s", tools_folder(build), search ? search : "/usr/bin"));
    }
    struct strings options = {0};
    strings_extend(&options, LIST(value_in(env, "DEB_BUILD_OPTIONS")));
    strings_extend(&options, LIST(build->conditional));
    strings_extend(&options, LIST(build->unstripped ? "nostrip" : NULL));
    if (build->conditional || build->unstripped)
        strings_add(env, text_format("DEB_BUILD_OPTIONS=%s", strings_join(&options, " ")));
}

static struct strings environment(const struct package_build *build)
{
    struct strings env = {0};
    strings_add(&env, "LLVM_PROFILE_FILE=/dev/null");
    strings_extend(&env, build->env);
    add_options(&env, &build->source->env, build->root);
    if (build->profile)
        strings_add(&env, text_format("LLVM_PGO_PROFDATA=%s", build->profile));
    if (!source_is_rpm(build->source))
        add_debian_variables(&env, build);
    return env;
}

/* Unpacks and patches the source. */
static bool prepare(const struct job *job, const struct package_build *build, const char *tree)
{
    const struct source *source = build->source;
    if (!job_renew(job, tree))
        return false;
    if (source->kind == SOURCE_DSC)
        return job_run(job, LIST("dpkg-source", "-x", source->path, "source"), tree, NULL);
    if (source->kind == SOURCE_TREE)
        return job_run(job, LIST("cp", "-a", "--reflink=auto", source->path, "source"), tree, NULL);
    if (!place_rpm_sources(job, source, tree,
                           build->profile ? spec_for_profile(source->spec, build->profile)
                                          : source->spec))
        return false;
    if (!build->resumable)
        return true;
    struct strings command = {0};
    strings_extend(&command, LIST("rpmbuild", "-bp"));
    add_rpm_options(&command, job, build, tree);
    return job_run(job, command.at, build->folder, environment(build).at);
}

static void add_tool(struct strings *command, const struct package_build *build, const char *plain,
                     const char *through_temper)
{
    strings_extend(command, build->with_profile_package
                                ? LIST(path_self(), "distro", through_temper)
                                : LIST(plain));
}

static bool keeps_tree(const struct package_build *build)
{
    return build->keep_tree || build->hands_tree_on;
}

static bool run_rpmbuild(const struct job *job, const struct package_build *build, const char *tree)
{
    struct strings command = {0};
    strings_extend(&command, build->wrapper);
    add_tool(&command, build, "rpmbuild", "rpmbuild");
    strings_extend(&command, LIST("-bb", build->resumable ? "--noprep" : NULL));
    strings_extend(&command, LIST(keeps_tree(build) ? "--noclean" : NULL));
    add_rpm_options(&command, job, build, tree);
    return job_run_build(job, command.at, build->folder, environment(build).at, build->task);
}

static bool run_dpkg(const struct job *job, const struct package_build *build, const char *tree,
                     bool resumed)
{
    struct strings command = {0};
    bool typed = false; /* dpkg-buildpackage refuses a second type of build */
    for (size_t i = 0; i < build->source->arguments.count; i++)
        typed |= text_matches(build->source->arguments.at[i], LIST("-[bB]", "--build=*"));
    strings_extend(&command, build->wrapper);
    strings_extend(&command, LIST("env", "-C", path_join(tree, "source")));
    add_tool(&command, build, "dpkg-buildpackage", "debuild");
    strings_extend(&command, LIST("-us", "-uc", "-d", typed ? NULL : "-b"));
    strings_extend(&command, LIST(resumed ? "-nc" : NULL));
    add_options(&command, &build->source->arguments, build->root);
    if (!job_remove(job, tools_folder(build)) ||
        !job_link(job, "/bin/true", path_join(tools_folder(build), "dwz")))
        return false;
    if (!job_run_build(job, command.at, build->folder, environment(build).at, build->task))
        return false;
    const char *const *move_packages = LIST("find", tree, "-maxdepth", "1", "-name", "*.deb",
                                            "-exec", "mv", "-t", job->folder, "{}", "+");
    return job_run(job, move_packages, NULL, NULL);
}

static bool run_tool(const struct job *job, const struct package_build *build, const char *tree,
                     bool resumed)
{
    return source_is_rpm(build->source) ? run_rpmbuild(job, build, tree)
                                        : run_dpkg(job, build, tree, resumed);
}

static bool has_no_instrumented_file(const struct job *job, const struct package_build *build,
                                     const char *tree)
{
    const char *unpacked = path_join(tree, "unpacked");
    struct strings packages = {0};
    if (!built_packages(job, build->source, &packages) || !job_unpack(job, packages.at, unpacked))
        return false;
    const char *const *search =
        LIST("sh", "-c", "! grep -rlF -- \"$0\" \"$1\"", build->instrumented_text, unpacked);
    return job_run(job, search, NULL, NULL);
}

/* The mark is a file that says whose the tree is: an unfinished or failed job's, or handed on. */
static const char *mark_path(const struct package_build *build)
{
    return path_join(build->folder, "prepared");
}

static const char *unfinished_mark(const struct job *job)
{
    return text_format("%s %s\n", job->phase, job->key);
}

static const char *failed_mark(const struct job *job)
{
    return text_format("failed %s", unfinished_mark(job));
}

static const char *handed_on_mark(const struct package_build *build)
{
    return text_format("finished %s\n", source_identity(build->source));
}

static bool is_marked(const struct package_build *build, const char *mark)
{
    const char *found = file_text(mark_path(build));
    return found && text_equal(found, mark);
}

/* The next run goes on in the tree, and never starts this job again by itself. */
static bool keep_failed_tree(const struct job *job, const struct package_build *build)
{
    if (!build->resumable || !job_is_to_blame(job))
        return false;
    if (is_marked(build, unfinished_mark(job)) &&
        !job_write(job, mark_path(build), failed_mark(job)))
        return false;
    return fail_hint("the same command goes on in '%s'; remove that folder to build from the start",
                     build->folder);
}

static bool build_afresh(const struct job *job, const struct package_build *build, const char *tree)
{
    if (!job_remove(job, mark_path(build)) || !prepare(job, build, tree))
        return false;
    if (build->resumable && !job_write(job, mark_path(build), unfinished_mark(job)))
        return false;
    return run_tool(job, build, tree, false) || keep_failed_tree(job, build);
}

/* Goes on in the tree of an earlier build if it can. */
static bool build_in_tree(const struct job *job, const struct package_build *build,
                          const char *tree)
{
    bool dry = job->options->dry;
    bool has_failed = build->resumable && is_marked(build, failed_mark(job));
    bool resumes = has_failed || (build->resumable && is_marked(build, unfinished_mark(job)));
    bool relinks = build->instrumented_text && (dry || is_marked(build, handed_on_mark(build)));
    if (!resumes && !relinks)
        return build_afresh(job, build, tree);
    if (!dry)
        note("%s: going on with the %s build of %s", job->phase,
             resumes ? "unfinished" : "previous", job->label);
    if (relinks && !job_remove(job, path_join(tree, "source/debian/debhelper-build-stamp")))
        return false;
    double started = clock_seconds();
    bool built = run_tool(job, build, tree, true);
    if (built && (resumes || has_no_instrumented_file(job, build, tree)))
        return true;
    if (!built && (has_failed || clock_seconds() - started > UNRESUMABLE_SECONDS))
        return keep_failed_tree(job, build);
    if (!job_is_to_blame(job))
        return false;
    note("%s: that failed, so %s is built from the start", job->phase, job->label);
    return build_afresh(job, build, tree);
}

bool build_package(const struct job *job, const struct package_build *build)
{
    const char *tree = path_join(build->folder, "tree");
    if (!build_in_tree(job, build, tree))
        return false;
    if (build->hands_tree_on)
        return job_write(job, mark_path(build), handed_on_mark(build));
    return job_remove(job, mark_path(build)) && (build->keep_tree || job_remove(job, tree));
}

bool built_packages(const struct job *job, const struct source *source, struct strings *packages)
{
    static const char *const unwanted[] = {"*.src.rpm", "*-debuginfo-*", "*-debugsource-*",
                                           "*-dbgsym_*", NULL};
    struct strings all = {0};
    if (!job_find(job, job->folder, source_is_rpm(source) ? "*.rpm" : "*.deb", &all))
        return false;
    size_t before = packages->count;
    for (size_t i = 0; i < all.count; i++)
        if (!text_matches(path_name(all.at[i]), unwanted))
            strings_add(packages, all.at[i]);
    if (packages->count > before)
        return true;
    fail("there is no binary package in '%s'", job->folder);
    return fail_hint("remove that folder to build it again");
}

const char *build_source_rpm(const struct job *job, const struct source *source, const char *spec)
{
    if (source->kind == SOURCE_SRPM && text_equal(spec, source->spec))
        return source->path;
    const char *tree = path_join(job->folder, "tree");
    struct strings command = {0}, made = {0};
    strings_extend(&command, LIST("rpmbuild", "-bs"));
    add_rpm_folders(&command, job, tree);
    strings_add(&command, spec_path(tree, source));
    if (!job_renew(job, tree) || !place_rpm_sources(job, source, tree, spec))
        return NULL;
    if (!job_run(job, command.at, NULL, NULL) || !job_remove(job, tree))
        return NULL;
    if (!job_find(job, job->folder, "*.src.rpm", &made))
        return NULL;
    if (!made.count)
        fail("rpmbuild made no source package; see '%s'", job->log);
    return made.count ? made.at[0] : NULL;
}
