#include "distro/root.h"

#include "base/path.h"
#include "distro/tools.h"

#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>

const char *root_folder(const struct run *run, const char *stage)
{
    return text_format("%s/toolchains/%s/root", run->workspace.folder, stage);
}

bool root_unpack(const struct run *run, const char *stage, const struct product *packages)
{
    struct job job;
    return job_open(&job, &run->workspace, "toolchains", stage,
                    job_inputs(LIST(stage), packages)) &&
           (job_is_over(&job) ||
            (job_begin(&job, "unpacking") &&
             job_unpack(&job, packages->packages.at, root_folder(run, stage)) && job_finish(&job)));
}

static const char *machine(void)
{
    struct utsname system;
    uname(&system);
    return text_format("%s", system.machine);
}

static bool find_compiler(const struct run *run, const struct root *root,
                          const struct strings *words, struct strings *command)
{
    const char *name = text_after(words->at[0], "{root}");
    name = name ? name : words->at[0];
    const char *path = text_format("%s/%s%s", root->folder, strchr(name, '/') ? "" : "usr/bin/",
                                   name + (name[0] == '/'));
    const char *real = run->workspace.dry ? NULL : path_real(path);
    /* A link to an absolute path would run this machine's own compiler. */
    if (!run->workspace.dry &&
        !(real && path_is_file(real) && path_inside(real, path_real(root->folder))))
        return fail("the toolchain's packages have no compiler '%s'",
                    path_inside(path, root->folder)) ||
               fail_hint("name it in the plan's 'cc' line; the packages are in '%s'", root->folder);
    strings_add(command, path);
    for (size_t i = 1; i < words->count; i++)
        strings_add(command, text_replace(words->at[i], "{root}", root->folder));
    return true;
}

bool root_open(const struct run *run, const char *stage, const struct product *packages,
               struct root *root)
{
    const char *folder = root_folder(run, stage);
    *root = (struct root){.folder = folder};
    if (!root_unpack(run, stage, packages) || !find_compiler(run, root, &run->plan.cc, &root->cc))
        return false;
    if (run->plan.cxx.count && !find_compiler(run, root, &run->plan.cxx, &root->cxx))
        warn("%s, so C++ is left to this machine's compiler", failure_text());
    strings_add(&root->env, search_path("PATH", path_join(folder, "usr/bin")));
    strings_add(&root->env,
                search_path("LD_LIBRARY_PATH",
                            text_format("%s/usr/lib64:%s/usr/lib/%s-linux-gnu:%s/usr/lib", folder,
                                        folder, machine(), folder)));
    return true;
}

/* `names` are those of the generic command, of gcc's and of clang's. */
static bool write_launchers(const struct job *job, const char *bin, const char *prologue,
                            const struct strings *command, const char *const names[3])
{
    if (!command->count || job->workspace->dry)
        return true;
    const char *script = path_join(bin, names[0]);
    if (!job_write(job, script,
                   text_format("#!/bin/sh\ntemper_language=%s\n%s\nexec %s \"$@\"\n", names[0],
                               prologue, shell_command(command->at))))
        return false;
    if (chmod(script, 0755) != 0)
        return fail("cannot write '%s': %m", script);
    const char *const *links =
        LIST(names[1], names[2], text_format("%s-linux-gnu-%s", machine(), names[1]),
             text_format("%s-redhat-linux-%s", machine(), names[1]), path_name(command->at[0]));
    for (; *links; links++)
        if (!path_exists(path_join(bin, *links)) &&
            !job_link(job, names[0], path_join(bin, *links)))
            return false;
    return true;
}

bool root_intercept(const struct job *job, const struct root *root, const char *bin,
                    const char *prologue, struct strings *env)
{
    strings_extend(env, LIST("CC", "CXX", "CCACHE_DISABLE=1", root->env.at[1],
                             search_path("PATH", text_format("%s:%s/usr/bin", bin, root->folder))));
    return job_renew(job, bin) &&
           write_launchers(job, bin, prologue, &root->cc, LIST("cc", "gcc", "clang")) &&
           write_launchers(job, bin, prologue, &root->cxx, LIST("c++", "g++", "clang++"));
}
