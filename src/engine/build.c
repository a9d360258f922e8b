#include "engine/build.h"

#include "base/io/folder.h"
#include "base/io/path.h"
#include "base/units.h"
#include "engine/attempt.h"
#include "engine/bypass.h"
#include "engine/workspace/isolation.h"
#include "repo/counters.h"
#include "toolchain/runtime.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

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

static double seconds_saved(const struct workspace *workspace)
{
    if (!workspace->repo)
        return 0;
    return (double)counters_read(workspace->repo).of[COUNT_MICROSECONDS_SAVED] / 1e6;
}

/* A build that took its objects from a shelf would cost at least as much as the one that filled it.
 */
static double cost_alone(const struct build_attempt *attempt, double cpu_seconds)
{
    if (!attempt->shelf)
        return cpu_seconds;
    uint64_t *most =
        &map_put(&attempt->engine->shelf_costs, attempt->shelf, strlen(attempt->shelf))->number;
    if ((double)*most < cpu_seconds * 1e6)
        *most = (uint64_t)(cpu_seconds * 1e6);
    return (double)*most / 1e6;
}

static bool was_made_since(const char *path, struct timespec time)
{
    struct statx status;
    return statx(AT_FDCWD, path, 0, STATX_BTIME, &status) == 0 && status.stx_mask & STATX_BTIME &&
           !time_is_before((struct timespec){status.stx_btime.tv_sec, status.stx_btime.tv_nsec},
                           time);
}

/* The folders outside the slot in which the build has left code. */
static struct strings stray_folders(const struct build_attempt *attempt)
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

static bool record_build(const struct build_attempt *attempt, double saved)
{
    struct slot *slot = attempt->build->slot;
    double cpu_seconds =
        cost_alone(attempt, attempt->cpu_seconds + attempt->build->journal.seconds_saved + saved);
    record_add_fact(&slot->record, "seconds", text_format("%f", attempt->seconds));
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

static struct slot *find_slot(const struct build_attempt *attempt)
{
    struct work_key key = phase_key(attempt->phase, attempt->materials);
    work_key_add(&key, "survey", LIST(recipe_name(&attempt->surveyors)));
    work_key_add(&key, "facts",
                 LIST(attempt->engine->threads ? "threads" : "", attempt->engine->workspace.repo));
    return slot_find(&attempt->engine->workspace, attempt->build->name, &key);
}

static bool make_build(struct build_attempt *attempt, struct failure *failure)
{
    struct workspace *workspace = &attempt->engine->workspace;
    double saved_before = seconds_saved(workspace);
    if (!attempt_build(attempt, failure))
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
        if (!attempt_build(attempt, failure))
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
    struct build_attempt attempt = {engine, phase, materials, .build = build,
                                    .surveyors = phase_surveyors(engine, phase)};
    build->recipe = phase->recipe;
    build->name = phase_name(phase);
    build->log = text_format("%s/%s.log", engine->workspace.paths.logs, build->name);
    build->slot = find_slot(&attempt);
    bool is_new = !strings_has(&engine->builds_used, build->name);
    bool recorded = build->slot->record.result_id != NULL;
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
