/* The user's commands: where they run, what they use, and why they fail. */
#include "engine/state.h"

#include "base/io/path.h"
#include "base/map.h"
#include "base/units.h"
#include "engine/workspace/isolation.h"
#include "toolchain/intercept/intercept.h"

#include <netinet/in.h>
#include <string.h>
#include <unistd.h>

enum { MOST_NAMED = 5 };

/* A compile by sccache runs in its server, which must therefore be the command's own: any other
 * would see other files. Meson uses it unasked. */
static void keep_sccache_private(struct strings *env)
{
    if (!path_find_program("sccache"))
        return;
    struct sockaddr_in address = {AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (probe < 0)
        return;
    if (bind(probe, &address, size) == 0 && getsockname(probe, &address, &size) == 0)
        strings_extend(env, LIST(text_format("SCCACHE_SERVER_PORT=%u", ntohs(address.sin_port)),
                                 "SCCACHE_SERVER_UDS", "SCCACHE_RECACHE=1"));
    close(probe);
}

bool engine_command(struct engine *engine, const struct build *build, enum command_kind kind,
                    const char *command, const char *log_name, struct process *process)
{
    struct workspace *workspace = &engine->workspace;
    struct strings argv = {0};
    strings_extend(&argv, LIST("/bin/sh", "-c", command));
    *process = (struct process){
        .argv = argv.at,
        .log = text_format("%s/%s.log", workspace->paths.logs, log_name),
        .supervised = true,
    };
    unlink(process->log);
    bool redirected = kind == COMMAND_COMPILES && build->recipe.count;
    struct strings env = redirected ? intercept_environment(workspace->bin) : (struct strings){0};
    /* The tree is a mount point, where git would stop looking for its data. */
    if (workspace->project.in_checkout && !workspace_uses_copies(workspace))
        strings_add(&env, "GIT_DISCOVERY_ACROSS_FILESYSTEM=1");
    if (kind == COMMAND_COMPILES)
        keep_sccache_private(&env);
    process->env = env.at;
    if (kind == COMMAND_COMPILES && workspace_uses_copies(workspace) && !engine->guard)
        engine->guard = phase_trace_begin(engine);
    struct trace *trace = engine->trace              ? engine->trace
                          : kind == COMMAND_COMPILES ? engine->guard
                                                     : NULL;
    if (trace)
        trace_attach(trace, process);
    return slot_enter(workspace, build->slot) && slot_host(workspace, process, redirected);
}

struct failure engine_command_failure(const struct engine *engine, const struct process *process,
                                      const char *role)
{
    const char *command = process->argv[2];
    fail("the %s command %s: %s", role, process_outcome(process), command);
    fail_hint("all its output is in '%s'", process->log);
    if (strstr(command, "../"))
        fail_hint("it runs in '%s', so give outside files by their full path", process->folder);
    struct failure failure = engine_failure(engine, FAILURE_CANDIDATE, process->log);
    failure.status = process->status;
    return failure;
}

struct trace *phase_trace_begin(const struct engine *engine)
{
    const struct workspace *workspace = &engine->workspace;
    return workspace->traces
               ? trace_begin(workspace_uses_copies(workspace) ? &workspace->fence : NULL)
               : NULL;
}

bool phase_trace_end(const struct engine *engine, struct trace *trace, const char *role,
                     bool succeeded, struct trace_result *seen)
{
    *seen = trace ? trace_end(trace) : (struct trace_result){0};
    /* "git status" would like to refresh the index, and does without. */
    if (!seen->refused || (succeeded && text_ends(seen->refused, "/index.lock")))
        return true;
    return isolation_refuse(&engine->workspace, text_format("the %s command tried to change", role),
                            seen->refused);
}

/* With its links resolved, if it exists. */
static const char *resolved(const char *path)
{
    const char *real = path_real(path);
    return real ? real : path;
}

/* The path by which the user sees a file that a command has read; NULL if it is not an input, or
 * the workspace's key covers it. */
static const char *input_path(const struct workspace *workspace, const char *path, const char *real)
{
    const struct engine_paths *paths = &workspace->paths;
    if (text_matches(path, LIST("/proc/*", "/sys/*", "/dev/*", "/run/*")) ||
        text_matches(real, LIST("/proc/*", "/sys/*", "/dev/*", "/run/*", "/tmp", "/var/tmp")))
        return NULL;
    const char *name = path_inside(real, paths->tree);
    if (!name && path_inside(real, paths->out))
        return NULL;
    name = name ? name : path_inside(real, paths->project);
    if (name)
        return project_ignores(path_name(name)) ? path_join(paths->project, name) : NULL;
    size_t area = project_area_of(&workspace->project, real);
    if (area < workspace->project.areas.count &&
        workspace->project.areas.at[area].kind == AREA_CACHE)
        return NULL;
    if (path_inside(paths->project, real) || path_inside(paths->out, real))
        return NULL; /* A folder on the way there. */
    if (strstr(real, "/.git/") && !text_matches(real, LIST("*HEAD", "*/refs/*")))
        return NULL;
    return path_inside(path, paths->out) ? real : path;
}

static void add_name(struct map *names, const char *name)
{
    map_put(names, name, strlen(name));
}

bool phase_note_inputs(struct engine *engine, struct slot *slot, const struct trace_result *seen)
{
    struct strings used = {0}, inputs = {0};
    struct map passed = {0}; /* outputs, their folders, and the inputs so far */
    for (size_t i = 0; i < seen->changed.count; i++) {
        add_name(&passed, resolved(seen->changed.at[i]));
        add_name(&passed, resolved(path_folder(seen->changed.at[i])));
    }
    strings_extend(&used, seen->run.at);
    strings_extend(&used, seen->read.at);
    for (size_t i = 0; i < used.count; i++) {
        const char *real = resolved(used.at[i]);
        const char *input = input_path(&engine->workspace, used.at[i], real);
        if (input && !map_get(&passed, real, strlen(real)))
            strings_add(&inputs, input);
    }
    map_free(&passed);
    if (!slot_enter(&engine->workspace, NULL))
        return false;
    for (size_t i = 0; i < inputs.count; i++)
        record_add_input(&slot->record, inputs.at[i], slot->started);
    if (!seen->complete) /* No file has this stamp, so the record is for this run alone. */
        strings_extend(&slot->record.inputs, LIST("/", "unknown"));
    return true;
}

void engine_watch_begin(struct engine *engine)
{
    engine->trace = phase_trace_begin(engine);
}

static bool uses_own_code(const struct engine *engine, const struct build *build,
                          const struct strings *paths)
{
    for (size_t i = 0; i < paths->count; i++) {
        const char *stored =
            slot_stored_path(&engine->workspace, build->slot, resolved(paths->at[i]));
        struct stat file;
        if (stored && stat(stored, &file) == 0 && S_ISREG(file.st_mode) &&
            !time_is_before(file.st_mtim, build->slot->started) && file_has_code(stored))
            return true;
    }
    return false;
}

bool engine_watch_end(struct engine *engine, const struct build *build)
{
    struct trace_result seen;
    struct trace *trace = engine->trace;
    engine->trace = NULL;
    if (!phase_trace_end(engine, trace, "benchmark", true, &seen) || !engine_enter(engine, build))
        return false;
    if (!seen.complete || uses_own_code(engine, build, &seen.run) ||
        uses_own_code(engine, build, &seen.read))
        return true;
    struct strings programs = {0};
    for (size_t i = 0; i < seen.run.count && programs.count < MOST_NAMED; i++) {
        const char *path = seen.run.at[i];
        bool only_starts_it =
            text_equal(path, "/bin/sh") || path_inside(path, path_folder(path_self()));
        if (path_is_file(path) && !only_starts_it)
            strings_add(&programs, text_format("'%s'", path));
    }
    fail("the benchmark uses no program or library that the build made; it ran %s",
         programs.count ? strings_join(&programs, ", ") : "only the shell");
    return fail_hint("every build would be timed against itself; start what was built, by a "
                     "relative path such as ./app");
}
