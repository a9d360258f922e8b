/* Walks through a recipe's phases. A phase's key has the content of the materials before it, so
 * recipes that start alike share their slots. */
#include "engine/build.h"

#include "base/io/folder.h"
#include "base/io/path.h"
#include "engine/training/training.h"

struct walk {
    struct engine *engine;
    struct failure *failure;
    struct materials materials;
    struct build *build;          /* of the last PHASE_BUILD; NULL if it was not needed */
    const struct build *surveyed; /* the first instrumented one, or NULL */
    const char *counts;
};

static bool give_up(struct walk *walk, enum failure_kind kind)
{
    *walk->failure = engine_failure(walk->engine, kind, NULL);
    return false;
}

/* Empties the slot, and gives it the materials so far. */
static bool begin_materials(struct walk *walk, struct slot *slot)
{
    const char *folder = slot_file(slot, "materials"), *before = walk->materials.folder;
    return (slot_empty(&walk->engine->workspace, slot) && folder_make(folder) &&
            (!before || folder_copy(before, folder))) ||
           give_up(walk, FAILURE_MACHINE);
}

static bool record_materials(struct walk *walk, struct slot *slot)
{
    struct work_key content = {0};
    bool ok = work_key_add_content(&content, "file", slot_file(slot, "materials"));
    record_add_fact(&slot->record, "materials", work_key_finish(&content));
    return (ok && slot_record(slot)) || give_up(walk, FAILURE_MACHINE);
}

/* `step` made them, or is NULL. */
static void take_materials(struct walk *walk, const struct slot *slot, const struct step *step)
{
    walk->materials.folder = slot_file(slot, "materials");
    walk->materials.digest = record_fact(&slot->record, "materials");
    if (step && !step->link_only)
        walk->materials.compiled = walk->materials.digest;
    struct strings warnings = record_facts(&slot->record, "warning");
    for (size_t i = 0; i < warnings.count; i++)
        engine_warn(walk->engine, warnings.at[i]);
}

static struct step_context context_in(const struct walk *walk, const struct phase *phase,
                                      const struct slot *slot)
{
    struct step_context context = engine_recipe_context(walk->engine, &phase->recipe);
    context.materials = slot_file(slot, "materials");
    context.profile = path_join(context.materials, path_name(context.profile));
    if (walk->surveyed)
        context.survey = slot_file(walk->surveyed->slot, "place/bin/survey");
    return context;
}

static bool prepare(struct walk *walk, const struct phase *phase)
{
    struct work_key key = phase_key(phase, &walk->materials);
    work_key_add(&key, "survey",
                 LIST(walk->surveyed ? walk->surveyed->slot->record.result_id : NULL));
    struct slot *slot = slot_find(&walk->engine->workspace, phase_name(phase), &key);
    if (!slot->record.result_id) {
        struct step_context context = context_in(walk, phase, slot);
        if (!begin_materials(walk, slot))
            return false;
        if (!phase->step->prepare(&context))
            return give_up(walk, FAILURE_CANDIDATE);
        if (!record_materials(walk, slot))
            return false;
    }
    take_materials(walk, slot, phase->step);
    return true;
}

static const char *steps_of(const struct phase *phase)
{
    struct strings names = recipe_step_names(&phase->recipe);
    return strings_join(&names, ",");
}

/* The slot of the phase's training, if that has been done with any compiler that may stand in. */
static const struct slot *shared_training(const struct engine *engine, const struct phase *phase)
{
    for (size_t i = 0; phase->step && i < engine->shared_trainings.count; i++)
        if (text_equal(engine->shared_trainings.at[i].steps, steps_of(phase)))
            return engine->shared_trainings.at[i].slot;
    return NULL;
}

static bool train(struct walk *walk, const struct phase *phase)
{
    struct engine *engine = walk->engine;
    const struct slot *shared = shared_training(engine, phase);
    if (shared) {
        take_materials(walk, shared, phase->step);
        return true;
    }
    struct work_key key = phase_key(phase, &walk->materials);
    work_key_add(&key, "build", LIST(walk->build ? walk->build->slot->record.result_id : NULL));
    if (!training_add_to_key(engine, phase, &key))
        return give_up(walk, FAILURE_COMMAND);
    struct slot *slot = slot_find(&engine->workspace, phase_name(phase), &key);
    if (slot->failure) {
        *walk->failure =
            (struct failure){FAILURE_CANDIDATE,
                             text_format("the training of %s failed", recipe_name(&phase->recipe)),
                             slot->failure->log, 0};
        return fail("%s", walk->failure->text);
    }
    struct step_context context = context_in(walk, phase, slot);
    context.training = phase->step;
    if (!slot->record.result_id) {
        if (!begin_materials(walk, slot))
            return false;
        if (!training_run(engine, phase, walk->build, &context, slot, walk->failure)) {
            slot_fail(slot, walk->failure);
            return false;
        }
        if (!record_materials(walk, slot))
            return false;
    }
    take_materials(walk, slot, phase->step);
    if (phase->step->trains_for_all_compilers)
        vec_push(&engine->shared_trainings, (struct shared_training){steps_of(phase), slot});
    engine->trained |= engine->options.training_count > 0;
    if (!walk->counts && phase->step->training == TRAINING_COUNTERS &&
        phase->recipe.compiler.kind == COMPILER_CLANG)
        walk->counts = context.profile;
    return true;
}

static bool add_extra(struct walk *walk, const struct phase *phase, const char *extra)
{
    struct work_key key = phase_key(phase, &walk->materials);
    if (!work_key_add_content(&key, "extra", extra))
        return give_up(walk, FAILURE_MACHINE);
    struct slot *slot = slot_find(&walk->engine->workspace, "extra", &key);
    if (!slot->record.result_id) {
        if (!begin_materials(walk, slot))
            return false;
        if (!folder_copy(extra, slot_file(slot, "materials")))
            return give_up(walk, FAILURE_MACHINE);
        if (!record_materials(walk, slot))
            return false;
    }
    take_materials(walk, slot, NULL);
    return true;
}

/* With no training to run, a step's build is of use only for its survey. */
static bool needs_build(const struct engine *engine, const struct phase *phase)
{
    if (shared_training(engine, phase))
        return false;
    return !phase->step || engine->options.training_count || phase_surveyors(engine, phase).count;
}

static bool build(struct walk *walk, const struct phase *phase)
{
    walk->build = NULL;
    if (phase->step && !training_is_possible(walk->engine, phase))
        return give_up(walk, FAILURE_CANDIDATE);
    if (!needs_build(walk->engine, phase))
        return true;
    walk->build = phase_build(walk->engine, phase, &walk->materials, walk->failure);
    if (phase->step && phase->step->role == ROLE_PROFILE)
        walk->surveyed = walk->build;
    return walk->build != NULL;
}

const struct build *engine_build(struct engine *engine, const struct recipe *recipe,
                                 const char *extra, struct failure *failure)
{
    static bool (*const perform[])(struct walk *, const struct phase *) = {
        [PHASE_PREPARE] = prepare, [PHASE_BUILD] = build, [PHASE_TRAIN] = train};
    struct walk walk = {.engine = engine, .failure = failure};
    struct phases phases = recipe_phases(recipe);
    for (const struct phase *phase = phases.at; phase < phases.at + phases.count; phase++) {
        if (!phase->step && extra && !add_extra(&walk, phase, extra))
            return NULL;
        if (!perform[phase->kind](&walk, phase))
            return NULL;
    }
    if (walk.build)
        walk.build->counts = walk.counts;
    return walk.build;
}

unsigned engine_builds_needed(const struct engine *engine, const struct recipe *recipe)
{
    struct phases phases = recipe_phases(recipe);
    unsigned builds = 0;
    for (const struct phase *phase = phases.at; phase < phases.at + phases.count; phase++)
        builds += phase->kind == PHASE_BUILD && needs_build(engine, phase) &&
                  !strings_has(&engine->builds_used, phase_name(phase));
    return builds;
}
