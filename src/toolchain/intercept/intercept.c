#include "toolchain/intercept/intercept.h"

#include "base/io/file.h"
#include "base/io/folder.h"
#include "base/io/path.h"
#include "toolchain/intercept/handover.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const compiler_variables[] = {"CC", "CXX"};

/* The word of $CC or $CXX that gives a compiler by its path, which PATH cannot redirect. */
static const char **compiler_path_in(struct strings *words)
{
    for (size_t i = 0; i < words->count; i++)
        if (words->at[i][0] == '/' && is_compiler_name(path_name(words->at[i])))
            return &words->at[i];
    return NULL;
}

static struct strings variable_words(const char *variable)
{
    const char *value = getenv(variable);
    return strings_split(value ? value : "", " ");
}

static bool add_link(const char *folder, const char *name)
{
    const char *link = path_join(folder, name);
    unlink(link);
    return symlink(path_resource(LAUNCHER_PROGRAM), link) == 0 ||
           fail("cannot create '%s': %m", link);
}

bool intercept_install(const char *folder, struct stage *stage)
{
    if (strchr(folder, ':'))
        return fail("cannot put '%s' on PATH: it has a colon in it", folder);
    for (size_t i = 0; i < COUNT(compiler_variables); i++) {
        struct strings words = variable_words(compiler_variables[i]);
        const char **path = compiler_path_in(&words);
        if (path && path_find_program(*path))
            strings_extend(&stage->tools, LIST(path_name(*path), *path));
    }
    struct strings names = compiler_names();
    for (size_t i = 0; i < stage->tools.count; i += 2)
        strings_add(&names, stage->tools.at[i]);
    for (const char *const *wrapper = LIST("distcc", "sccache"); *wrapper; wrapper++)
        if (path_find_program(*wrapper))
            strings_add(&names, *wrapper);
    stage->distcc_hosts = getenv("DISTCC_HOSTS");
    if (stage->runtime.count)
        strings_extend(&names, linker_names().at); /* for other languages' drivers */
    for (size_t i = 0; i < names.count; i++)
        if (!add_link(folder, names.at[i]))
            return false;
    return stage_save(stage, folder);
}

struct strings intercept_environment(const char *folder)
{
    const char *search = getenv("PATH");
    struct strings env = {0};
    /* A compiler cache in front of the links cannot see the stage, so it would mix stages up.
     * A build farm there would pass them by. */
    strings_extend(&env,
                   LIST(text_format("PATH=%s:%s", folder, search ? search : "/usr/bin:/bin"),
                        "CCACHE_DISABLE=1", "SCCACHE_RECACHE=1", "ICECC=no",
                        text_format("DISTCC_HOSTS=localhost/%ld", sysconf(_SC_NPROCESSORS_ONLN))));
    for (size_t i = 0; i < COUNT(compiler_variables); i++) {
        struct strings words = variable_words(compiler_variables[i]);
        const char **path = compiler_path_in(&words);
        if (path) {
            *path = path_name(*path);
            strings_add(&env,
                        text_format("%s=%s", compiler_variables[i], strings_join(&words, " ")));
        }
    }
    return env;
}

bool intercept_build(const char *folder, struct process *build, struct journal *journal)
{
    struct strings env = intercept_environment(folder);
    /* Programs that the build itself runs are no training. gcc's complain if they cannot write
     * their counts, and Tcl's exec takes any complaint for a failure. */
    const char *discarded = path_join(folder, "discarded");
    strings_extend(&env, LIST("LLVM_PROFILE_FILE=/dev/null", "GCOV_ERROR_FILE=/dev/null",
                              text_format("GCOV_PREFIX=%s", discarded)));
    /* Go's cache cannot tell one stage's C objects from another's, or from the user's own. */
    strings_add(&env, text_format("GOCACHE=%s/go", discarded));
    strings_extend(&env, build->env);
    build->env = env.at;
    if (!journal_open(folder))
        return false;
    bool built = process_run(build);
    return journal_close(folder) && journal_read(folder, journal) && folder_remove(discarded) &&
           built && handover(folder, journal);
}

bool intercept_compiled_any(const struct journal *journal)
{
    if (journal->compiled)
        return true;
    if (journal->fallen_back)
        return fail("every source had to be compiled as typed: %s",
                    journal->fallbacks.at[0].reason);
    fail("the build compiled no C or C++ source through temper");
    if (journal->links.count || journal->fallbacks.count)
        return fail_hint("it only linked: either its objects were up to date, or its code is in "
                         "another language, which temper does not optimise");
    return fail_hint(
        "if it has such sources, start from a clean tree and let the command configure "
        "the project too, so that it finds its compiler on PATH");
}

void mark_outdated(const char *path)
{
    /* Not 0 or 1, which make and ninja take for a missing file. */
    utimensat(AT_FDCWD, path, (struct timespec[]){{0, UTIME_OMIT}, {86400, 0}}, 0);
}
