#include "engine/build.h"

#include "base/folder.h"
#include "base/path.h"
#include "engine/bypass.h"
#include "engine/isolation.h"
#include "repo/counters.h"
#include "toolchain/intercept.h"
#include "toolchain/plugin/plugin.h"
#include "toolchain/repository.h"
#include "toolchain/runtime.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

struct attempt {
    struct engine *engine;
    const struct phase *phase;
    const struct materials *materials;
    struct build *build;
    const char *shelf;
    struct process process;
    struct trace_result seen;
};

const char *phase_name(const struct phase *phase)
{
    const char *kind = phase->kind == PHASE_PREPARE ? "prepare"
                       : phase->kind == PHASE_TRAIN ? "train"
                       : phase->step                ? "instrument"
                                                    : "build";
    char *name = text_format("%s-%s", kind, recipe_name(&phase->recipe));
    for (char *gap; (gap = strpbrk(name, " ,"));)
        *gap = '-';
    return name;
}

struct work_key phase_key(const struct phase *phase, const struct materials *materials)
{
    const struct compiler *compiler = &phase->recipe.compiler;
    struct work_key key = {0};
    work_key_add(&key, "phase", LIST(phase_name(phase), phase->step ? phase->step->name : NULL));
    work_key_add(&key, "compiler",
                 phase->recipe.count ? LIST(compiler->cc, compiler->version) : NULL);
    work_key_add(&key, "materials", LIST(materials->digest));
    return key;
}

struct recipe phase_surveyors(const struct engine *engine, const struct phase *phase)
{
    struct recipe wanted = {.compiler = phase->recipe.compiler};
    if (!phase->step || phase->step->role != ROLE_PROFILE)
        return wanted;
    for (const struct step *const *step = engine->options.expected; step && *step; step++)
        if ((*step)->survey && step_available(*step, &wanted.compiler))
            recipe_add(&wanted, *step, 0);
    return wanted;
}

/* Candidates differ in few of their functions, and so do runs before and after an edit. */
static bool share_repository(const struct workspace *workspace, struct stage *stage)
{
    if (!workspace->repo || !plugin_check(&stage->compiler))
        return true;
    return repo_add_to_stage(workspace->repo, stage);
}

static double seconds_saved(const struct workspace *workspace)
{
    if (!workspace->repo)
        return 0;
    return (double)counters_read(workspace->repo).of[COUNT_MICROSECONDS_SAVED] / 1e6;
}

/* The folder that this build shares with those that differ from it only in their links, or NULL. */
static const char *shelf_for(const struct attempt *attempt, const struct stage *stage)
{
    const struct phase *phase = attempt->phase;
    bool compiles_see_each_other = !stage->lto && recipe_step_of(&phase->recipe, ROLE_CROSS_FILE);
    if (attempt->engine->options.whole_cost || compiles_see_each_other ||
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

/* A build that took its objects from a shelf would cost at least as much as the one that filled it.
 */
static double cost_alone(const struct attempt *attempt, double cpu_seconds)
{
    if (!attempt->shelf)
        return cpu_seconds;
    uint64_t *most =
        &map_put(&attempt->engine->shelf_costs, attempt->shelf, strlen(attempt->shelf))->number;
    if ((double)*most < cpu_seconds * 1e6)
        *most = (uint64_t)(cpu_seconds * 1e6);
    return (double)*most / 1e6;
}

static bool install_stage(struct attempt *attempt, struct stage *stage)
{
    const struct workspace *workspace = &attempt->engine->workspace;
    const struct recipe *recipe = &attempt->phase->recipe;
    struct step_context context = engine_recipe_context(attempt->engine, recipe);
    struct recipe surveyors = phase_surveyors(attempt->engine, attempt->phase);
    context.training = attempt->phase->step;
    if (!folder_make(context.materials) || !folder_make(context.scratch) ||
        !folder_make(context.survey))
        return false;
    if (attempt->materials->folder && !folder_copy(attempt->materials->folder, context.materials))
        return false;
    if (!recipe_stage(recipe, &context, stage))
        return false;
    recipe_survey(&surveyors, &context, stage);
    stage->shelf = attempt->shelf = shelf_for(attempt, stage);
    if (stage->shelf && !folder_make(stage->shelf))
        return false;
    return share_repository(workspace, stage) && intercept_install(workspace->bin, stage);
}

/* Runs the command in a fresh slot, which stays entered. */
static bool run_command(struct attempt *attempt, struct failure *failure)
{
    struct engine *engine = attempt->engine;
    struct workspace *workspace = &engine->workspace;
    struct build *build = attempt->build;
    struct process *process = &attempt->process;
    bool staged = build->recipe.count > 0;
    struct stage stage;
    if (!slot_begin_build(workspace, build->slot)) {
        *failure = engine_failure(engine, FAILURE_MACHINE, NULL);
        return false;
    }
    if ((staged && !install_stage(attempt, &stage)) ||
        !engine_command(engine, build, COMMAND_COMPILES, engine->options.build, build->name,
                        process)) {
        *failure = engine_failure(engine, FAILURE_CANDIDATE, NULL);
        return false;
    }
    process->deadline = engine->deadline;
    struct strings env = {0};
    strings_extend(&env, process->env);
    strings_add(&env, "CCACHE_DISABLE=1"); /* The baseline's cost is that of a whole build. */
    process->env = env.at;
    struct trace *trace = phase_trace_begin(engine);
    if (trace)
        trace_attach(trace, process);
    engine->builds_made++;
    bool built =
        staged ? intercept_build(workspace->bin, process, &build->journal) : process_run(process);
    if (!phase_trace_end(engine, trace, "build", built, &attempt->seen))
        *failure = engine_failure(engine, FAILURE_COMMAND, NULL);
    else if (process->status)
        *failure = engine_command_failure(engine, process, "build");
    else if (!built)
        *failure = engine_failure(engine, FAILURE_CANDIDATE, NULL);
    else if (staged && !intercept_compiled_any(&build->journal))
        *failure = engine_failure(
            engine, build->journal.fallen_back ? FAILURE_CANDIDATE : FAILURE_COMMAND, NULL);
    else
        return true;
    if (!staged && failure->kind == FAILURE_CANDIDATE)
        failure->kind = FAILURE_COMMAND;
    return false;
}

static bool was_made_since(const char *path, struct timespec time)
{
    struct statx status;
    return statx(AT_FDCWD, path, 0, STATX_BTIME, &status) == 0 && status.stx_mask & STATX_BTIME &&
           !time_is_before((struct timespec){status.stx_btime.tv_sec, status.stx_btime.tv_nsec},
                           time);
}

/* The folders outside the slot in which the build has left code. */
static struct strings stray_folders(const struct attempt *attempt)
{
    const struct project *project = &attempt->engine->workspace.project;
    struct strings folders = {0};
    for (size_t i = 0; i < attempt->seen.changed.count; i++) {
        const char *path = path_real(attempt->seen.changed.at[i]);
        if (!path || !project_could_add(project, path_folder(path)) || !path_is_file(path) ||
            !file_has_code(path))
            continue;
        const char *folder = path_folder(path);
        while (was_made_since(path_folder(folder), attempt->build->slot->started) &&
               project_could_add(project, path_folder(folder)) &&
               !path_inside(project->out, path_folder(folder)))
            folder = path_folder(folder);
        if (!strings_has(&folders, folder) && !strings_has(&project->build_folders, folder))
            strings_add(&folders, folder);
    }
    strings_sort(&folders);
    return folders;
}

static bool record_build(const struct attempt *attempt, double saved)
{
    const struct process *process = &attempt->process;
    struct slot *slot = attempt->build->slot;
    double cpu_seconds =
        cost_alone(attempt, process->user_seconds + process->system_seconds + saved);
    record_add_fact(&slot->record, "seconds", text_format("%f", process->wall_seconds));
    record_add_fact(&slot->record, "cpu-seconds", text_format("%f", cpu_seconds));
    struct strings made = {0};
    if (!engine_written_files(attempt->engine, attempt->build, &made))
        return false;
    for (size_t i = 0; i < made.count; i++)
        record_add_fact(&slot->record, "made", made.at[i]);
    struct strings bypassed = {0};
    if (attempt->build->recipe.count)
        bypassed = objects_bypassed(&made, &attempt->build->journal);
    for (size_t i = 0; i < bypassed.count; i++)
        record_add_fact(&slot->record, "bypassed", bypassed.at[i]);
    return phase_note_inputs(attempt->engine, slot, &attempt->seen) &&
           slot_seal(&attempt->engine->workspace, slot) && slot_record(slot);
}

static struct slot *find_slot(const struct attempt *attempt)
{
    struct work_key key = phase_key(attempt->phase, attempt->materials);
    struct recipe surveyors = phase_surveyors(attempt->engine, attempt->phase);
    work_key_add(&key, "survey", LIST(recipe_name(&surveyors)));
    work_key_add(&key, "facts",
                 LIST(attempt->engine->threads ? "threads" : "", attempt->engine->workspace.repo));
    return slot_find(&attempt->engine->workspace, attempt->build->name, &key);
}

static bool make_build(struct attempt *attempt, struct failure *failure)
{
    struct workspace *workspace = &attempt->engine->workspace;
    double saved_before = seconds_saved(workspace);
    if (!run_command(attempt, failure))
        return false;
    /* The baseline, which is the user's own build, shows where else builds put their outputs. */
    struct strings stray =
        attempt->build->recipe.count ? (struct strings){0} : stray_folders(attempt);
    if (stray.count && workspace->obstacle) {
        isolation_refuse(workspace, "the build puts its outputs in", stray.at[0]);
        *failure = engine_failure(attempt->engine, FAILURE_COMMAND, NULL);
        return false;
    }
    bool ok = !stray.count || workspace_add_folders(workspace, &stray);
    if (ok && stray.count) {
        attempt->build->slot = find_slot(attempt);
        if (!run_command(attempt, failure))
            return false;
    }
    if (ok && record_build(attempt, seconds_saved(workspace) - saved_before))
        return true;
    *failure = engine_failure(attempt->engine, FAILURE_MACHINE, NULL);
    return false;
}

static bool read_build(struct engine *engine, struct build *build)
{
    const struct slot *slot = build->slot;
    build->seconds = strtod(record_fact(&slot->record, "seconds"), NULL);
    build->cpu_seconds = strtod(record_fact(&slot->record, "cpu-seconds"), NULL);
    struct strings bypassed = record_facts(&slot->record, "bypassed");
    build->made = record_facts(&slot->record, "made");
    if (bypassed.count)
        engine_warn(engine, bypass_warning(&bypassed, engine->workspace.paths.tree));
    if (build->recipe.count)
        return slot_enter(&engine->workspace, NULL) &&
               journal_read(slot_file(slot, "place/bin"), &build->journal);
    struct strings files = {0};
    if (!engine_enter(engine, build) ||
        !slot_files(&engine->workspace, slot, (struct timespec){0}, &files))
        return false;
    for (size_t i = 0; i < files.count && !engine->threads; i++)
        if (text_matches(path_name(files.at[i]), LIST("*.so*")) || access(files.at[i], X_OK) == 0)
            engine->threads = runtime_uses_threads(files.at[i]);
    return engine_enter(engine, NULL);
}

struct build *phase_build(struct engine *engine, const struct phase *phase,
                          const struct materials *materials, struct failure *failure)
{
    struct build *build = forever_alloc(sizeof *build);
    struct attempt attempt = {engine, phase, materials, .build = build};
    build->recipe = phase->recipe;
    build->name = phase_name(phase);
    build->log = text_format("%s/%s.log", engine->workspace.paths.logs, build->name);
    build->slot = find_slot(&attempt);
    bool is_new = !strings_has(&engine->builds_used, build->name);
    bool recorded = build->slot->record.token != NULL;
    if (is_new)
        strings_add(&engine->builds_used, build->name);
    if (build->slot->failure) {
        *failure = *build->slot->failure;
        fail("%s", failure->text);
        return NULL;
    }
    if (is_new || !recorded) {
        progress_begin("building %s%s", recipe_name(&phase->recipe),
                       phase->step ? " for training" : "");
        bool ok = recorded || make_build(&attempt, failure);
        progress_end(!ok ? "failed" : recorded ? "resumed" : NULL);
        if (!ok) {
            slot_fail(build->slot, failure);
            return NULL;
        }
    }
    if (read_build(engine, build))
        return build;
    *failure = engine_failure(engine, FAILURE_MACHINE, NULL);
    return NULL;
}
