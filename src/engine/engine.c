#include "engine/state.h"

#include "base/io/path.h"

struct engine *engine_open(const struct engine_options *options)
{
    struct engine *engine = forever_alloc(sizeof *engine);
    engine->options = *options;
    if (options->profile)
        engine->options.profile = path_real(options->profile);
    if (options->profile && !engine->options.profile)
        return NULL;
    if (workspace_prepare(&engine->workspace, options))
        return engine;
    engine_close(engine);
    return NULL;
}

void engine_close(struct engine *engine)
{
    struct saved_failure failure = failure_save();
    if (engine->trace)
        trace_end(engine->trace);
    if (engine->guard)
        trace_end(engine->guard);
    workspace_release(&engine->workspace, engine->published);
    failure_restore(failure);
}

const struct engine_paths *engine_paths(const struct engine *engine)
{
    return &engine->workspace.paths;
}

void engine_set_deadline(struct engine *engine, double deadline)
{
    engine->deadline = deadline;
}

void engine_warn(struct engine *engine, const char *text)
{
    if (!strings_has(&engine->warnings, text))
        strings_add(&engine->warnings, text);
}

const struct strings *engine_warnings(const struct engine *engine)
{
    return &engine->warnings;
}

struct failure engine_failure(const struct engine *engine, enum failure_kind kind, const char *log)
{
    return failure_classify(kind, log, engine->workspace.paths.out);
}

unsigned engine_builds_made(const struct engine *engine)
{
    return engine->builds_made;
}

unsigned engine_builds_used(const struct engine *engine)
{
    return (unsigned)engine->builds_used.count;
}

bool engine_sees_threads(const struct engine *engine)
{
    return engine->threads;
}

bool engine_runs_side_by_side(const struct engine *engine)
{
    return !workspace_uses_copies(&engine->workspace);
}

bool engine_enter(struct engine *engine, const struct build *build)
{
    return slot_enter(&engine->workspace, build ? build->slot : NULL);
}

struct step_context engine_recipe_context(const struct engine *engine, const struct recipe *recipe)
{
    const struct workspace *workspace = &engine->workspace;
    struct step_context context =
        recipe_context(recipe, workspace->paths.tree, path_join(workspace->bin, "materials"));
    context.threads = engine->threads;
    context.scratch = path_join(workspace->bin, "scratch");
    context.survey = path_join(workspace->bin, "survey");
    context.gathered = path_join(workspace->work, "gathered");
    return context;
}

struct step_context engine_context(const struct engine *engine, const struct build *build)
{
    return engine_recipe_context(engine, &build->recipe);
}

bool engine_written_files(struct engine *engine, const struct build *build, struct strings *files)
{
    return slot_files(&engine->workspace, build->slot, build->slot->started, files);
}

const char *engine_stored_path(const struct engine *engine, const struct build *build,
                               const char *path)
{
    const struct workspace *workspace = &engine->workspace;
    const char *stored = slot_stored_path(workspace, build->slot, path);
    if (!stored || workspace_uses_copies(workspace) || path_exists(stored))
        return stored ? stored : path;
    const char *name = path_inside(path, workspace->paths.tree);
    return name ? path_join(workspace->paths.project, name) : path;
}
