#include "engine/attempt.h"

#include "base/io/folder.h"
#include "base/io/path.h"
#include "engine/script.h"
#include "engine/workspace/listing.h"
#include "toolchain/intercept/intercept.h"
#include "toolchain/plugin/plugin.h"
#include "toolchain/repository.h"

/* Runs before and after an edit differ in few of their functions. */
static bool share_repository(const struct workspace *workspace, struct stage *stage)
{
    if (!workspace->repo || !plugin_check(&stage->compiler))
        return true;
    return repo_add_to_stage(workspace->repo, stage);
}

/* The builds that gather or use a profile mostly differ only in what follows the parse. */
static bool share_parses(const struct build_attempt *attempt, struct stage *stage)
{
    const struct engine *engine = attempt->engine;
    if (engine->options.whole_cost || stage->compiler.kind != COMPILER_CLANG ||
        !recipe_step_of(&attempt->phase->recipe, ROLE_PROFILE))
        return true;
    stage->parsed = path_join(engine->workspace.paths.scratch, "parsed");
    stage->only_cxx_parsed = true;
    return folder_make(stage->parsed);
}

/* The folder that this build shares with those that differ from it only in their links, or NULL. */
static const char *shelf_for(const struct build_attempt *attempt)
{
    const struct phase *phase = attempt->phase;
    const struct step *cross_file = recipe_step_of(&phase->recipe, ROLE_CROSS_FILE);
    if (attempt->engine->options.whole_cost ||
        (cross_file && cross_file->compiles_see_each_other) ||
        (phase->step && !phase->step->link_only))
        return NULL;
    struct recipe compiled = phase->recipe;
    for (size_t i = 0; i < phase->recipe.count; i++)
        if (phase->recipe.steps[i].step->link_only)
            recipe_remove(&compiled, phase->recipe.steps[i].step);
    struct work_key key = {0};
    work_key_add(&key, "recipe", LIST(recipe_name(&compiled), attempt->materials->compiled));
    return text_format("%s/shelves/%s", attempt->engine->workspace.paths.scratch,
                       work_key_finish(&key));
}

static bool install_stage(struct build_attempt *attempt, struct stage *stage)
{
    const struct workspace *workspace = &attempt->engine->workspace;
    const struct recipe *recipe = &attempt->phase->recipe;
    struct step_context context = engine_recipe_context(attempt->engine, recipe);
    context.training = attempt->phase->step;
    if (!folder_make(context.materials) || !folder_make(context.scratch) ||
        !folder_make(context.survey))
        return false;
    if (attempt->materials->folder && !folder_copy(attempt->materials->folder, context.materials))
        return false;
    if (!recipe_stage(recipe, &context, stage))
        return false;
    recipe_survey(&attempt->surveyors, &context, stage);
    stage->shelf = attempt->shelf = shelf_for(attempt);
    if (stage->shelf && !folder_make(stage->shelf))
        return false;
    return share_parses(attempt, stage) && share_repository(workspace, stage) &&
           intercept_install(workspace->bin, stage);
}

/* `snapshot` may be NULL. */
static bool begin(struct build_attempt *attempt, const struct snapshot *snapshot,
                  struct stage *stage, struct failure *failure)
{
    struct engine *engine = attempt->engine;
    struct slot *slot = attempt->build->slot;
    if (!slot_begin_build(&engine->workspace, slot, snapshot ? snapshot->folder : NULL)) {
        *failure = engine_failure(engine, FAILURE_MACHINE, NULL);
        return false;
    }
    attempt->seen = snapshot ? snapshot->seen : (struct trace_result){.complete = true};
    attempt->cpu_seconds = snapshot ? snapshot->cpu_seconds : 0;
    if (snapshot)
        slot->started = snapshot->started;
    if (!attempt->build->recipe.count || install_stage(attempt, stage))
        return true;
    *failure = engine_failure(engine, FAILURE_CANDIDATE, NULL);
    return false;
}

static struct strings joined(const struct strings *first, const struct strings *second)
{
    struct strings both = {0};
    strings_extend(&both, first->at);
    strings_extend(&both, second->at);
    return both;
}

/* Runs the build command, or a part of it. */
static bool run(struct build_attempt *attempt, const char *command, const char *log_name,
                struct failure *failure)
{
    struct engine *engine = attempt->engine;
    struct build *build = attempt->build;
    struct process process;
    if (!engine_command(engine, build, COMMAND_COMPILES, command, log_name, &process)) {
        *failure = engine_failure(engine, FAILURE_CANDIDATE, NULL);
        return false;
    }
    process.deadline = engine->deadline;
    struct strings env = {0};
    strings_extend(&env, process.env);
    strings_add(&env, "CCACHE_DISABLE=1"); /* The baseline's cost is that of a whole build. */
    process.env = env.at;
    struct trace *trace = phase_trace_begin(engine);
    if (trace)
        trace_attach(trace, &process);
    bool built = build->recipe.count
                     ? intercept_build(engine->workspace.bin, &process, &build->journal)
                     : process_run(&process);
    struct trace_result seen, before = attempt->seen;
    bool stayed_in = phase_trace_end(engine, trace, "build", built, &seen);
    attempt->seen = (struct trace_result){
        joined(&before.run, &seen.run), joined(&before.read, &seen.read),
        joined(&before.changed, &seen.changed), .complete = before.complete && seen.complete};
    attempt->seconds = process.wall_seconds;
    attempt->cpu_seconds += process.user_seconds + process.system_seconds;
    if (!stayed_in)
        *failure = engine_failure(engine, FAILURE_COMMAND, NULL);
    else if (process.status)
        *failure = engine_command_failure(engine, &process, "build");
    else if (!built)
        *failure = engine_failure(engine, FAILURE_CANDIDATE, NULL);
    return stayed_in && built;
}

/* Configuring records the paths of the tools that it finds, and some stages have more links. */
static const char *links_of(const struct stage *stage)
{
    return text_format("%s %d", strings_join(&stage->tools, " "), stage->runtime.count > 0);
}

static const struct snapshot *find_snapshot(const struct engine *engine, const struct stage *stage)
{
    for (size_t i = 0; i < engine->snapshots.count; i++)
        if (text_equal(engine->snapshots.at[i].links, links_of(stage)))
            return &engine->snapshots.at[i];
    return NULL;
}

static bool take_snapshot(struct build_attempt *attempt, const struct stage *stage)
{
    struct engine *engine = attempt->engine;
    const struct journal *journal = &attempt->build->journal;
    if (journal->compiled || journal->links.count || journal->fallbacks.count)
        return false; /* It has built something with this recipe. */
    struct snapshot snapshot = {
        links_of(stage),
        text_format("%s/configured/%zu", engine->workspace.paths.scratch, engine->snapshots.count),
        attempt->build->slot->started, attempt->seen, attempt->cpu_seconds};
    if (!slot_snapshot(&engine->workspace, snapshot.folder))
        return false;
    vec_push(&engine->snapshots, snapshot);
    return true;
}

static bool build_in_parts(struct build_attempt *attempt, const struct script *script)
{
    struct stage stage;
    struct failure ignored;
    if (!begin(attempt, NULL, &stage, &ignored))
        return false;
    const struct snapshot *snapshot = find_snapshot(attempt->engine, &stage);
    bool configured = snapshot ? begin(attempt, snapshot, &stage, &ignored)
                               : run(attempt, script->configure, "configure", &ignored) &&
                                     take_snapshot(attempt, &stage);
    return configured && run(attempt, script->rest, attempt->build->name, &ignored);
}

/* If the parts fail, the whole command says why; or it shows that they do not add up to it. */
static bool build_somehow(struct build_attempt *attempt, struct failure *failure)
{
    struct engine *engine = attempt->engine;
    struct build *build = attempt->build;
    struct script script = script_split(engine->options.build);
    bool in_parts = script.configure && build->recipe.count && !engine->options.whole_cost &&
                    !engine->builds_whole;
    if (in_parts && build_in_parts(attempt, &script))
        return true;
    if (in_parts && process_interrupted()) {
        *failure = engine_failure(engine, FAILURE_CANDIDATE, NULL);
        return false;
    }
    struct stage stage;
    if (!begin(attempt, NULL, &stage, failure) ||
        !run(attempt, engine->options.build, build->name, failure))
        return false;
    engine->builds_whole |= in_parts;
    return true;
}

bool attempt_build(struct build_attempt *attempt, struct failure *failure)
{
    const struct build *build = attempt->build;
    attempt->engine->builds_made++;
    if (!build_somehow(attempt, failure)) {
        if (!build->recipe.count && failure->kind == FAILURE_CANDIDATE)
            failure->kind = FAILURE_COMMAND;
        return false;
    }
    if (!build->recipe.count || intercept_compiled_any(&build->journal))
        return true;
    *failure = engine_failure(
        attempt->engine, build->journal.fallen_back ? FAILURE_CANDIDATE : FAILURE_COMMAND, NULL);
    return false;
}
