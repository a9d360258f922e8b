#include "optimize/search/climb.h"

#include "base/units.h"
#include "engine/progress.h"
#include "optimize/search/race.h"
#include "optimize/search/trial.h"

#include <math.h>

/* What the builds of all slight moves may take at normal effort, unless there is a budget. */
static const double SLIGHT_SECONDS = 45;

void show_outlook(const struct lab *lab, size_t recipes_left)
{
    double each = (clock_seconds() - lab->started) / (double)lab->candidates.count;
    progress_outlook(text_format("%zu trial%s and about %s left", recipes_left + 1,
                                 recipes_left ? "s" : "",
                                 format_duration((double)(long)(each * (recipes_left + 1) + 1))));
}

/* From the times of builds on record, so that a second run comes to the same choice. */
static double expected_seconds(struct lab *lab, const struct candidate *leader,
                               const struct recipe *recipe)
{
    double longest = 0;
    for (; leader; leader = leader->parent)
        longest = fmax(longest, leader->entry.build_seconds);
    return longest * (lab->work->builds_with(lab, recipe) - lab->work->builds_with(lab, NULL));
}

static bool take_time_for_slight_move(struct lab *lab, const struct candidate *leader,
                                      const struct recipe *recipe)
{
    if (lab->options->effort == EFFORT_MAX || lab->options->budget > 0 ||
        !lab->work->can_build(lab, recipe))
        return true;
    double seconds = expected_seconds(lab, leader, recipe);
    if (lab->slight_seconds + seconds > SLIGHT_SECONDS)
        return fail("it would build for %s and seldom gains 2%%; --budget makes time for it",
                    format_duration(ceil(seconds)));
    lab->slight_seconds += seconds;
    return true;
}

static const char *lacking_permission(const struct lab *lab, const struct recipe *recipe)
{
    for (size_t i = 0; i < recipe->count; i++) {
        const struct step *step = recipe->steps[i].step;
        if (step->needs_permission && !strings_has(&lab->options->allowed, step->name))
            return step->name;
    }
    return NULL;
}

bool climb_by(struct lab *lab, struct candidate **leader, struct move move)
{
    if (move.is_slight && !take_time_for_slight_move(lab, *leader, &move.recipe)) {
        lab_skip(lab, recipe_name(&move.recipe));
        return true;
    }
    struct candidate *challenger;
    if (!trial_build(lab, &move.recipe, trial_most_builds(lab) + move.extra_builds, &challenger))
        return false;
    if (!challenger)
        return true;
    const char *lacks = lacking_permission(lab, &move.recipe);
    challenger->parent = *leader;
    challenger->lacks = lacks ? lacks : challenger->lacks;
    if (challenger->entry.text_bytes && challenger->text_digest == (*leader)->text_digest) {
        challenger->entry.reason = text_format("the same code as %s", (*leader)->entry.name);
        return true;
    }
    bool won;
    if (!race_duel(lab, *leader, challenger, &won))
        return false;
    if (won && !lab->work->compare_trainings(lab, challenger))
        return false;
    *leader = won && may_win(challenger) ? challenger : *leader;
    return true;
}

static bool climb_with_extra_builds(struct lab *lab, struct candidate **leader,
                                    const step_list *list, unsigned extra_builds,
                                    size_t later_steps)
{
    for (size_t i = 0; i < list->count && !(*leader)->out; i++) {
        struct move move = {with_steps((*leader)->recipe, &list->at[i], 1), extra_builds,
                            list->at[i]->is_slight};
        show_outlook(lab, list->count - i + later_steps);
        if (!climb_by(lab, leader, move))
            return false;
    }
    return true;
}

bool climb(struct lab *lab, struct candidate **leader, const step_list *list, size_t later_steps)
{
    return climb_with_extra_builds(lab, leader, list, 0, later_steps);
}

/* How many of the first steps must share a build, for all to be tried within the effort. */
static size_t steps_to_bundle(struct lab *lab, size_t count)
{
    unsigned used = lab->work->builds_with(lab, NULL), most = trial_most_builds(lab);
    size_t left = most > used ? most - used : 0;
    return left && left < count ? count - left + 1 : 1;
}

static bool climb_by_bundles(struct lab *lab, struct candidate **leader, const step_list *list,
                             size_t later_steps)
{
    size_t next = 0, bundled = steps_to_bundle(lab, list->count);
    unsigned extra_builds = 0;
    if (bundled > 1) {
        struct move move = {.recipe = with_steps((*leader)->recipe, list->at, bundled)};
        show_outlook(lab, list->count - bundled + 1 + later_steps);
        if (!climb_by(lab, leader, move))
            return false;
        /* If one of them is at fault, each but the last still gets its turn. */
        const struct candidate *bundle = lab->candidates.at[lab->candidates.count - 1];
        if (!may_win(bundle) || ratio_verdict(bundle->over_parent) == VERDICT_SLOWER)
            extra_builds = (unsigned)bundled - 1;
        next = extra_builds ? 0 : bundled;
    }
    step_list rest = {list->at + next, list->count - next, 0};
    return climb_with_extra_builds(lab, leader, &rest, extra_builds, later_steps);
}

bool climb_within_effort(struct lab *lab, struct candidate **leader, const step_list *list,
                         size_t later_steps)
{
    step_list possible = {0}; /* One that is not would spoil its bundle. */
    for (size_t i = 0; i < list->count; i++) {
        struct recipe recipe = with_steps((*leader)->recipe, &list->at[i], 1);
        if (lab->work->can_build(lab, &recipe))
            vec_push(&possible, list->at[i]);
        else
            lab_skip(lab, recipe_name(&recipe));
    }
    bool ok = climb_by_bundles(lab, leader, &possible, later_steps);
    vec_free(&possible);
    return ok;
}
