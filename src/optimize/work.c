#include "optimize/work.h"

#include "base/io/elf.h"
#include "base/io/path.h"
#include "base/units.h"
#include "optimize/search/race.h"
#include "optimize/workloads/gate.h"
#include "optimize/workloads/rounds.h"

#include <math.h>

/* About the least that the last timing takes. */
static double confirming_seconds(const struct session *session)
{
    double round = 0;
    for (size_t i = 0; i < session->benchmarks; i++)
        round += 2 * session->tasks.at[i].baseline.wall_seconds;
    return round * CONFIRMING_ROUNDS;
}

/* Builds must end by this time, for the last timing to fit in the budget; 0 if there is none. */
static double build_deadline(const struct session *session)
{
    double budget = session->lab.options->budget;
    return budget > 0 ? session->lab.started + budget - confirming_seconds(session) : 0;
}

static bool fits_budget(struct session *session, const struct recipe *recipe)
{
    const struct lab *lab = &session->lab;
    double longest = 0;
    for (size_t i = 0; i < lab->candidates.count; i++)
        longest = fmax(longest, lab->candidates.at[i]->entry.build_seconds);
    double needed =
        longest * engine_builds_needed(session->engine, recipe) + confirming_seconds(session);
    if (lab->options->budget <= 0 || clock_seconds() + needed < build_deadline(session))
        return true;
    session->out_of_time = true;
    return fail("the budget ran out");
}

/* Without a training, only the profile from elsewhere is there to build from. */
static bool has_training_for(const struct optimize_options *options, const struct recipe *recipe)
{
    for (size_t i = 0; !options->trainings.count && i < recipe->count; i++) {
        const struct step *step = recipe->steps[i].step;
        if (step->training != TRAINING_NONE && step->role != ROLE_PROFILE)
            return fail("the step '%s' needs --train", step->name);
    }
    return !options->profile || recipe_fits_profile(recipe, options->profile);
}

static bool can_build(struct lab *lab, const struct recipe *recipe)
{
    return recipe_check(recipe) && has_training_for(lab->options, recipe) &&
           fits_budget(session_of(lab), recipe);
}

static unsigned builds_with(struct lab *lab, const struct recipe *recipe)
{
    const struct engine *engine = session_of(lab)->engine;
    return engine_builds_used(engine) + (recipe ? engine_builds_needed(engine, recipe) : 0);
}

/* Of the programs and shared libraries that the build made, or else of its objects. */
static struct elf_text text_of(const struct session *session, const struct build *build)
{
    struct elf_text linked = {0}, objects = {0};
    for (size_t i = 0; i < build->made.count; i++) {
        const char *path = build->made.at[i];
        if (text_matches(path, LIST("*/CMakeFiles/[0-9]*", "*/meson-private/*")))
            continue;
        if (!text_ends(path, ".o"))
            elf_text_add(&linked, engine_stored_path(session->engine, build, path));
    }
    for (size_t i = 0; !linked.bytes && i < build->made.count; i++)
        if (text_ends(build->made.at[i], ".o"))
            elf_text_add(&objects, engine_stored_path(session->engine, build, build->made.at[i]));
    return linked.bytes ? linked : objects;
}

static void describe_build(const struct session *session, struct candidate *candidate)
{
    const struct build *build = candidate->build;
    struct elf_text text = text_of(session, build);
    candidate->text_digest = text.digest;
    candidate->entry.text_bytes = text.bytes;
    candidate->entry.log = path_inside(build->log, engine_paths(session->engine)->out);
    candidate->entry.build_seconds = build->seconds;
    candidate->entry.build_cpu_seconds = build->cpu_seconds;
}

static bool build_candidate(struct session *session, struct candidate *candidate)
{
    struct failure failure;
    candidate->build = engine_build(session->engine, &candidate->recipe, session->mends, &failure);
    if (candidate->build) {
        describe_build(session, candidate);
        return true;
    }
    session->out_of_time |=
        build_deadline(session) > 0 && clock_seconds() > build_deadline(session);
    /* A training that fails is the user's mistake, unless it works with the baseline. */
    if (failure.kind == FAILURE_COMMAND && failure.status && candidate->recipe.count &&
        !session->lab.options->fixed.count) {
        if (!gate_study_trainings(session))
            return false;
        failure.kind = FAILURE_CANDIDATE;
    }
    return session_blame(session, candidate, failure, CANDIDATE_FAILED_BUILD);
}

static bool build(struct lab *lab, struct candidate *candidate)
{
    struct session *session = session_of(lab);
    engine_set_deadline(session->engine, build_deadline(session));
    return build_candidate(session, candidate) &&
           (candidate->out || gate_admit(session, candidate));
}

static bool compare_trainings(struct lab *lab, struct candidate *candidate)
{
    return gate_compare_trainings(session_of(lab), candidate);
}

static bool vet(struct lab *lab, struct candidate *candidate)
{
    return gate_vet(session_of(lab), candidate);
}

/* A search that the budget cut short can get further next time, since its builds are on record. */
static bool remember(struct lab *lab, const struct strings *key, const struct strings *notes)
{
    struct session *session = session_of(lab);
    return engine_remember(session->engine, baseline_of(lab)->build, key,
                           session->out_of_time ? &(struct strings){0} : notes);
}

static struct strings recall(struct lab *lab, const struct strings *key)
{
    return engine_recall(session_of(lab)->engine, baseline_of(lab)->build, key);
}

const struct lab_work real_work = {can_build, builds_with, build,    compare_trainings,
                                   vet,       rounds_run,  remember, recall};

bool work_build_baseline(struct session *session)
{
    engine_set_deadline(session->engine, build_deadline(session));
    return build_candidate(session, lab_add(&session->lab, &(struct recipe){0}));
}
