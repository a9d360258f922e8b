#include "distro/backend/root.h"

#include "base/io/path.h"
#include "distro/package/tools.h"

#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>

const char *root_folder(const struct pipeline *pipeline, const char *phase)
{
    return text_format("%s/toolchains/%s/root", pipeline->options.out, phase);
}

bool root_unpack(const struct pipeline *pipeline, const char *phase,
                 const struct package_set *packages)
{
    struct job job;
    if (!job_open(&job, &pipeline->options, "toolchains", phase, job_inputs(LIST(phase), packages)))
        return false;
    if (job_is_over(&job))
        return true;
    return job_begin(&job, "unpacking") &&
           job_unpack(&job, packages->packages.at, root_folder(pipeline, phase)) &&
           job_finish(&job);
}

static const char *machine(void)
{
    struct utsname system;
    uname(&system);
    return text_format("%s", system.machine);
}

/* A link to an absolute path would run this machine's own compiler. */
static bool is_in_root(const struct root *root, const char *path)
{
    const char *real = path_real(path);
    return real && path_is_file(real) && path_inside(real, path_real(root->folder));
}

static const char *library_search_path(const struct root *root)
{
    const char *usr = path_join(root->folder, "usr");
    return search_path("LD_LIBRARY_PATH", text_format("%s/lib64:%s/lib/%s-linux-gnu:%s/lib", usr,
                                                      usr, machine(), usr));
}

static bool find_compiler(const struct pipeline *pipeline, const struct root *root,
                          const struct strings *words, struct strings *command)
{
    const char *name = text_after(words->at[0], "{root}");
    name = name ? name : words->at[0];
    const char *path = text_format("%s/%s%s", root->folder, strchr(name, '/') ? "" : "usr/bin/",
                                   name + (name[0] == '/'));
    if (!pipeline->options.dry && !is_in_root(root, path)) {
        fail("the toolchain's packages have no compiler '%s'", path_inside(path, root->folder));
        return fail_hint("name it in the plan's 'cc' line; the packages are in '%s'", root->folder);
    }
    strings_add(command, path);
    for (size_t i = 1; i < words->count; i++)
        strings_add(command, text_replace(words->at[i], "{root}", root->folder));
    return true;
}

bool root_open(const struct pipeline *pipeline, const char *phase,
               const struct package_set *packages, struct root *root)
{
    const char *folder = root_folder(pipeline, phase);
    *root = (struct root){.folder = folder};
    if (!root_unpack(pipeline, phase, packages) ||
        !find_compiler(pipeline, root, &pipeline->plan.cc, &root->cc))
        return false;
    if (pipeline->plan.cxx.count && !find_compiler(pipeline, root, &pipeline->plan.cxx, &root->cxx))
        warn("%s, so C++ is left to this machine's compiler", failure_text());
    strings_add(&root->env, search_path("PATH", path_join(folder, "usr/bin")));
    strings_add(&root->env, library_search_path(root));
    return true;
}

struct compiler_names {
    const char *generic, *gcc, *clang;
};

static const struct compiler_names c_names = {"cc", "gcc", "clang"};
static const struct compiler_names cxx_names = {"c++", "g++", "clang++"};

/* temper's launcher would not do here. It falls back on the compiler that was typed, and a package
 * that this machine's gcc had compiled would train and time nothing. */
static bool write_aliases(const struct job *job, const char *bin, const char *prologue,
                          const struct strings *command, const struct compiler_names *names)
{
    if (!command->count || job->options->dry)
        return true;
    const char *script = path_join(bin, names->generic);
    if (!job_write(job, script,
                   text_format("#!/bin/sh\ntemper_language=%s\n%s\nexec %s \"$@\"\n",
                               names->generic, prologue, shell_command(command->at))))
        return false;
    if (chmod(script, 0755) != 0)
        return fail("cannot write '%s': %m", script);
    const char *const *links =
        LIST(names->gcc, names->clang, text_format("%s-linux-gnu-%s", machine(), names->gcc),
             text_format("%s-redhat-linux-%s", machine(), names->gcc), path_name(command->at[0]));
    for (; *links; links++)
        if (!path_exists(path_join(bin, *links)) &&
            !job_link(job, names->generic, path_join(bin, *links)))
            return false;
    return true;
}

bool root_intercept(const struct job *job, const struct root *root, const char *bin,
                    const char *prologue, struct strings *env)
{
    strings_extend(env, LIST("CC", "CXX", "CCACHE_DISABLE=1", library_search_path(root),
                             search_path("PATH", text_format("%s:%s/usr/bin", bin, root->folder))));
    return job_renew(job, bin) && write_aliases(job, bin, prologue, &root->cc, &c_names) &&
           write_aliases(job, bin, prologue, &root->cxx, &cxx_names);
}
