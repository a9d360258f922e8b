#include "engine/training/training.h"

#include "base/io/folder.h"
#include "base/io/path.h"
#include "engine/steady.h"
#include "engine/training/gather.h"
#include "engine/training/weights.h"
#include "recipe/materials.h"

static bool takes_outside_profile(const struct engine *engine, const struct phase *phase)
{
    return engine->options.profile && phase->step->role == ROLE_PROFILE &&
           recipe_fits_profile(&phase->recipe, engine->options.profile);
}

bool training_is_possible(const struct engine *engine, const struct phase *phase)
{
    const struct engine_options *options = &engine->options;
    if (options->profile && phase->step->retrains_profile)
        return fail("the step '%s' would replace the counts of '%s'", phase->step->name,
                    options->profile);
    if (options->training_count)
        return true;
    if (options->profile && phase->step->role == ROLE_PROFILE)
        return recipe_fits_profile(&phase->recipe, options->profile);
    return fail("the step '%s' needs a training command", phase->step->name);
}

void training_add_commands_to_key(const struct engine *engine, struct work_key *key)
{
    const struct engine_options *options = &engine->options;
    for (size_t i = 0; i < options->training_count; i++)
        work_key_add(
            key, "training",
            LIST(options->trainings[i].command, text_format("%a", options->trainings[i].weight)));
}

bool training_add_to_key(const struct engine *engine, const struct phase *phase,
                         struct work_key *key)
{
    training_add_commands_to_key(engine, key);
    return !takes_outside_profile(engine, phase) ||
           work_key_add_content(key, "profile", engine->options.profile);
}

struct training_phase {
    struct engine *engine;
    const struct phase *phase;
    const struct build *build;
    const struct step_context *context;
    struct slot *slot;
    const char *parts_folder;
    weighted_parts parts;
};

static bool run_command(struct training_phase *training, size_t index, struct failure *failure)
{
    struct engine *engine = training->engine;
    const char *suffix = engine->options.training_count > 1 ? text_format("-%zu", index + 1) : "";
    struct process process;
    /* A command such as "make check" builds programs of its own. */
    if (!engine_command(engine, training->build, COMMAND_COMPILES,
                        engine->options.trainings[index].command,
                        text_format("%s%s", phase_name(training->phase), suffix), &process)) {
        *failure = engine_failure(engine, FAILURE_MACHINE, NULL);
        return false;
    }
    struct strings env = {0}, warnings = {0};
    strings_extend(&env, process.env);
    strings_add(&env, "GCOV_PREFIX");
    process.env = env.at;
    process.deadline = engine->deadline;
    struct trace_result seen;
    struct trace *trace = phase_trace_begin(engine);
    if (trace)
        trace_attach(trace, &process);
    bool gathered = gather(&process, training->context, &warnings);
    bool stayed_in = phase_trace_end(engine, trace, "training", gathered, &seen);
    for (size_t i = 0; i < warnings.count; i++)
        record_add_fact(&training->slot->record, "warning", warnings.at[i]);
    if (stayed_in && gathered && phase_note_inputs(engine, training->slot, &seen))
        return true;
    const struct journal *journal = &training->build->journal;
    if (stayed_in && !gathered && journal->fallbacks.count)
        fail_hint("some of the build fell back, and so may count nothing: %s",
                  journal->fallbacks.at[0].reason);
    *failure = stayed_in && process.status ? engine_command_failure(engine, &process, "training")
                                           : engine_failure(engine, FAILURE_CANDIDATE, NULL);
    if (failure->kind == FAILURE_CANDIDATE && !engine->trained && !process.late)
        failure->kind = FAILURE_COMMAND;
    return false;
}

static const char *add_part(struct training_phase *training, double weight)
{
    const char *path = text_format("%s/%zu", training->parts_folder, training->parts.count);
    vec_push(&training->parts, (struct weighted_part){path, weight});
    return path;
}

static bool run_commands(struct training_phase *training, struct failure *failure)
{
    const struct engine_options *options = &training->engine->options;
    const struct step_context *context = training->context;
    bool ok = folder_remove(context->gathered) && folder_renew(training->parts_folder);
    for (size_t i = 0; ok && i < options->training_count; i++) {
        if (!run_command(training, i, failure))
            return false;
        /* Files of a kind that only the step knows pile up without weights. */
        if (context->training->training != TRAINING_FILES)
            ok = folder_move(context->gathered, add_part(training, options->trainings[i].weight));
    }
    if (ok && takes_outside_profile(training->engine, training->phase)) {
        struct step_context import = *context;
        import.profile = add_part(training, 1);
        ok = materials_import_profile(&import, options->profile);
    }
    ok = ok && (!training->parts.count || weights_add_up(&training->parts, context));
    ok = ok && steady_counts(training->engine, context);
    /* The step may look at the programs that ran. */
    ok = ok && engine_enter(training->engine, training->build) &&
         context->training->trained(context);
    if (ok && folder_remove(training->parts_folder) && folder_remove(context->gathered))
        return true;
    *failure = engine_failure(training->engine, FAILURE_CANDIDATE, NULL);
    return false;
}

bool training_run(struct engine *engine, const struct phase *phase, const struct build *build,
                  const struct step_context *context, struct slot *slot, struct failure *failure)
{
    struct training_phase training = {
        engine,  phase, build,
        context, slot,  .parts_folder = path_join(engine->workspace.work, "parts")};
    progress_begin("training %s", recipe_name(&phase->recipe));
    bool ok = run_commands(&training, failure);
    progress_end(ok ? NULL : "failed");
    vec_free(&training.parts);
    return ok;
}
