#include "engine/in_place/stages.h"

#include "base/io/folder.h"
#include "base/io/path.h"
#include "collect/gathered.h"
#include "engine/record.h"
#include "engine/workspace/listing.h"
#include "profile/read.h"
#include "recipe/materials.h"

/* The step that makes or uses the profile which the options speak of. */
static const struct step *implied_step(const struct in_place_options *options)
{
    if (options->profile)
        return recipe_step_for_profile(options->profile);
    return step_find(options->for_sampling ? "sample" : "pgo");
}

bool stages_compose(const struct in_place_options *options, struct recipe *recipe)
{
    const struct step *implied = implied_step(options);
    bool for_gcc = options->profile && path_is_folder(options->profile);
    const char *compiler = options->compiler ? options->compiler : for_gcc ? "gcc" : NULL;
    if (!implied || (options->steps && !recipe_parse_steps(recipe, options->steps)))
        return false;
    if (!(compiler ? compiler_find(compiler, &recipe->compiler)
                   : compiler_default(&recipe->compiler)))
        return false;
    if (!recipe_step_of(recipe, ROLE_PROFILE))
        recipe_add(recipe, implied, 0);
    const struct step *chosen = recipe_step_of(recipe, ROLE_PROFILE);
    const struct step *first = phases_first_trained(recipe);
    if (first != chosen)
        return fail("the step '%s' works only with 'temper optimize' and its recipes", first->name);
    if (options->profile)
        return recipe_fits_profile(recipe, options->profile);
    return chosen->training == implied->training ||
           fail("the step '%s' does not go with this kind of build, which is for the step '%s'",
                chosen->name, implied->name);
}

struct advance {
    const struct in_place_options *options;
    const struct step_context *context;
    const char *learned;
    enum profile_kind kind;  /* of --profile */
    const char *identity;    /* of that file, as it is now */
    const struct step *last; /* the last step that needs training */
};

static const char *planned_file(const struct advance *advance, const struct step *step,
                                const char *name)
{
    return text_format("%s/planned/%s/%s", advance->learned, step->name, name);
}

/* Whether --profile, or the training of the last --instrument build, has what a step needs. */
static bool is_trained(const struct advance *advance, const struct step *step)
{
    struct work_record record;
    if (step->training == TRAINING_FILES)
        return !advance->options->instrument;
    if (step->role == ROLE_PROFILE)
        return advance->options->profile != NULL;
    if (!step->retrains_profile)
        return advance->kind == KIND_CONTEXT_SENSITIVE;
    if (advance->options->instrument && step == advance->last)
        return false;
    /* Any other profile than the one that it was planned from is taken for its training's. */
    return record_find(planned_file(advance, step, "record"), step->name, &record) &&
           !text_equal(record_fact(&record, "profile"), advance->identity);
}

static bool keep_plan(const struct advance *advance, const struct step *step)
{
    struct work_record record = {.key = step->name};
    record_add_fact(&record, "profile", advance->identity);
    return folder_renew(planned_file(advance, step, "")) &&
           folder_copy(advance->context->materials, planned_file(advance, step, "materials")) &&
           record_write(&record, planned_file(advance, step, "record"));
}

static bool take_training(const struct advance *advance, const struct step *step)
{
    struct step_context context = *advance->context;
    if (step->training == TRAINING_FILES) {
        gathered_warn(context.gathered);
        return step->trained(&context);
    }
    if (!step->retrains_profile)
        return true; /* --profile has its counts. */
    context.gathered = path_join(context.scratch, "gathered");
    return folder_move(context.profile, context.gathered) && folder_remove(context.materials) &&
           folder_copy(planned_file(advance, step, "materials"), context.materials) &&
           step->trained(&context) && folder_remove(context.gathered);
}

static bool take_profile(struct advance *advance)
{
    const char *profile = advance->options->profile;
    if (!profile) /* The stages start again. */
        return folder_remove(path_join(advance->learned, "planned"));
    gathered_warn(profile);
    if (!materials_import_profile(advance->context, profile))
        return false;
    advance->identity = file_stamp(profile);
    return path_is_folder(profile) || profile_probe(profile, &advance->kind);
}

/* Does a phase whose work is temper's, or has been done by the user. */
static bool pass(const struct advance *advance, const struct phase *phase)
{
    const struct step *step = phase->step;
    bool ok = true;
    if (phase->kind == PHASE_TRAIN)
        ok = take_training(advance, step);
    else if (phase->kind == PHASE_PREPARE && !(step->retrains_profile && is_trained(advance, step)))
        ok = step->prepare(advance->context);
    return ok || fail_context("the step '%s' needs an --instrument build with the same --steps",
                              step->name);
}

bool stages_advance(const struct in_place_options *options, const struct recipe *recipe,
                    const struct step_context *context, const char *learned, struct phase *build)
{
    struct advance advance = {options, context, .learned = learned};
    for (size_t i = 0; i < recipe->count; i++)
        if (recipe->steps[i].step->training != TRAINING_NONE)
            advance.last = recipe->steps[i].step;
    if (!take_profile(&advance))
        return false;
    const struct phase *phase = recipe_phases(recipe).at;
    for (; phase->kind != PHASE_BUILD || (phase->step && is_trained(&advance, phase->step));
         phase++)
        if (!pass(&advance, phase))
            return false;
    *build = *phase;
    bool wants_training = options->instrument || options->for_sampling;
    if (!phase->step)
        return !wants_training ||
               fail("with '%s', no step is left to instrument for", options->profile);
    if (wants_training)
        return !phase->step->retrains_profile || keep_plan(&advance, phase->step);
    fail("'%s' has no counts for the step '%s'", options->profile, phase->step->name);
    return fail_hint("add --instrument, train that build, and %s",
                     phase->step->retrains_profile ? "give its profile" : "merge both profiles");
}
