#include "optimize/optimize.h"

#include "base/path.h"
#include "base/units.h"
#include "optimize/candidate.h"
#include "optimize/result.h"
#include "optimize/search.h"
#include "optimize/timing.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The newest of each kind, or all at the highest effort. Without a search, only the default. */
static bool choose_compilers(struct session *session)
{
    const struct optimize_options *options = session->options;
    struct compiler compiler;
    if (options->compiler || options->fixed.count || options->effort == EFFORT_QUICK) {
        if (!(options->compiler ? compiler_find(options->compiler, &compiler)
                                : compiler_default(&compiler)))
            return false;
        vec_push(&session->compilers, compiler);
        struct recipe fixed = options->fixed;
        fixed.compiler = compiler;
        return recipe_check(&fixed);
    }
    compiler_list installed = compilers_installed();
    for (size_t i = 0; i < installed.count; i++)
        if (i == 0 || installed.at[i].kind != installed.at[i - 1].kind ||
            options->effort == EFFORT_MAX)
            vec_push(&session->compilers, installed.at[i]);
    vec_free(&installed);
    return session->compilers.count || compiler_default(&compiler);
}

/* A build command that names the project by its full path would build there, not in the copy. */
static bool check_build_command(const char *command)
{
    const char *project = path_folder(path_absolute("."));
    for (const char *const *lead = LIST("cd ", "-C ", "-B ", "--build "); *lead; lead++)
        for (const char *const *quote = LIST("", "'", "\""); *quote; quote++) {
            const char *words = text_format("%s%s%s", *lead, *quote, project);
            const char *found = strstr(command, words);
            if (found && strchr("/'\" ;&", found[strlen(words)])) {
                fail("the build command names the project by its full path, '%s'", project);
                return fail_hint("it runs in a copy of the project; use relative paths");
            }
        }
    return true;
}

/* All that builds depend on, besides the project's files and their recipe. */
static const char *build_inputs(const struct optimize_options *options)
{
    struct buffer inputs = {0};
    struct stat self = {0};
    stat(path_self(), &self);
    buffer_printf(&inputs, "%s\n%lld\n%s\n", path_self(), (long long)self.st_mtime, options->build);
    for (char **variable = environ; *variable; variable++)
        if (text_matches(*variable,
                         LIST("CC=*", "CXX=*", "C*FLAGS=*", "LD*=*", "LIBS=*", "*PATH=*")))
            buffer_printf(&inputs, "%s\n", *variable);
    return buffer_finish(&inputs);
}

static bool run_stages(struct session *session)
{
    const struct optimize_options *options = session->options;
    struct candidate *baseline, *winner;
    session->deadline = options->budget > 0 ? session->started + options->budget : 0;
    return workspace_open(&session->workspace, options->out, build_inputs(options)) &&
           candidate_build(session, &(struct recipe){0}, &baseline) &&
           (!(options->bench || options->budget > 0) || timing_try(session)) &&
           search(session, &winner) && publish_result(session, winner);
}

bool optimize(const struct optimize_options *options)
{
    struct session session = {.options = options, .started = clock_seconds()};
    if (!check_build_command(options->build) || !choose_compilers(&session))
        return false;
    process_catch_signals();
    if (run_stages(&session))
        return true;
    if (disk_is_full(&session))
        fail_hint("the disk that holds '%s' is full; with more room, the same command goes on",
                  options->out);
    print_failed_log(&session);
    workspace_abandon(&session.workspace);
    return false;
}
