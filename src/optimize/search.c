/* For speed, the search races a few plain recipes for each compiler, then adds one step at a time
 * to the leader and keeps those that promise a gain. Small gains can be told from noise only
 * together, so what the steps add up to must then clearly beat the best plain recipe, in other link
 * orders too. For size and build time the search walks down a ladder of ever milder settings until
 * one is fast enough. Either way the result must hold on runs that had no part in choosing it. */
#include "optimize/search.h"

#include "base/units.h"
#include "optimize/candidate.h"
#include "optimize/stages.h"
#include "optimize/timing.h"

#include <limits.h>

static const unsigned most_builds[] = {
    [EFFORT_QUICK] = 5, [EFFORT_NORMAL] = 20, [EFFORT_MAX] = UINT_MAX};

/* The least speed, over the baseline's, at which a goal other than speed is met. */
static const double speed_floor[] = {[GOAL_SIZE] = 0.96, [GOAL_BUILD_TIME] = 0.99};

static bool is_clearly_faster(struct ratio speedup)
{
    return ratio_verdict(speedup) == VERDICT_FASTER && speedup.value >= WORTHWHILE;
}

/* Whether there is time for so many builds, and then for the final timing. */
static bool has_time(struct session *session, unsigned builds)
{
    if (session->options->budget <= 0)
        return true;
    double longest = 0;
    for (size_t i = 0; i < session->candidates.count; i++)
        if (session->candidates.at[i]->build.seconds > longest)
            longest = session->candidates.at[i]->build.seconds;
    session->deadline = session->started + session->options->budget - timing_least_seconds(session);
    return clock_seconds() + longest * builds + timing_least_seconds(session) < session->deadline;
}

static bool was_tried(const struct session *session, const struct recipe *recipe)
{
    for (size_t i = 0; i < session->candidates.count; i++)
        if (text_equal(session->candidates.at[i]->entry.name, recipe_name(recipe)))
            return true;
    return false;
}

/* Builds the recipe if it is possible, new and affordable. `*built` is NULL unless that worked. */
static bool try_recipe(struct session *session, const struct recipe *recipe,
                       struct candidate **built)
{
    *built = NULL;
    if (was_tried(session, recipe))
        return true;
    unsigned builds = builds_needed(session, recipe), most = most_builds[session->options->effort];
    if (!recipe_check(recipe) ||
        (session->report.builds + builds > most && !fail("this effort allows %u builds", most)) ||
        (!has_time(session, builds) && !fail("the budget ran out"))) {
        note_skipped(session, recipe_name(recipe), failure_text());
        return true;
    }
    struct candidate *candidate;
    if (!candidate_build(session, recipe, &candidate))
        return false;
    *built = candidate->out ? NULL : candidate;
    return true;
}

static bool try_steps(struct session *session, const struct compiler *compiler, const char *list,
                      struct candidate **built)
{
    struct recipe recipe = candidate_recipe(session, (struct recipe){.compiler = *compiler});
    return recipe_parse_steps(&recipe, list) && try_recipe(session, &recipe, built);
}

static const char *const *plain_recipes(const struct session *session,
                                        const struct compiler *compiler)
{
    static const char *const quick[] = {"pgo,thin", NULL};
    static const char *const clang[] = {"pgo,thin", "pgo,full", NULL}, *const gcc[] = {"pgo,full",
                                                                                       NULL};
    static const char *const all[] = {"pgo", "pgo,thin", "pgo,full", NULL};
    return session->options->effort == EFFORT_QUICK ? quick
           : session->options->effort == EFFORT_MAX ? all
           : compiler->kind == COMPILER_CLANG       ? clang
                                                    : gcc;
}

static bool build_plain_recipes(struct session *session, candidate_list *built)
{
    for (size_t i = 0; i < session->compilers.count; i++) {
        const struct compiler *compiler = &session->compilers.at[i];
        struct candidate *candidate;
        size_t before = built->count;
        for (const char *const *list = plain_recipes(session, compiler); *list; list++) {
            if (!try_steps(session, compiler, *list, &candidate))
                return false;
            if (candidate)
                vec_push(built, candidate);
        }
        /* LTO may be what this project or this machine cannot do. */
        if (built->count == before && !session->broken.count) {
            if (!try_steps(session, compiler, "pgo", &candidate))
                return false;
            if (candidate)
                vec_push(built, candidate);
        }
    }
    return true;
}

/* The fastest of the list that is still in, other than `except`; NULL if there is none. With
 * `compiler`, only among that compiler's. Of two that are about equal, the earlier is simpler. */
static struct candidate *fastest(const candidate_list *list, const struct candidate *except,
                                 const struct compiler *compiler)
{
    struct candidate *best = NULL;
    for (size_t i = 0; i < list->count; i++) {
        struct candidate *candidate = list->at[i];
        if (candidate->recipe.count && !candidate->out && candidate != except &&
            (!compiler || text_equal(compiler->name, candidate->recipe.compiler.name)) &&
            (!best || candidate->entry.speedup.value > best->entry.speedup.value * WORTHWHILE))
            best = candidate;
    }
    return best;
}

static bool is_wanted(const struct session *session, const struct step *step)
{
    const struct optimize_options *options = session->options;
    return step->searched && options->effort >= step->effort &&
           (!step->needs_permission || strings_has(&options->allowed, step->name));
}

/* The gain is more than half of its margin of error. */
static bool is_promising(struct ratio speedup)
{
    return speedup.value >= WORTHWHILE && speedup.value * speedup.low >= 1;
}

/* `*leader` gives way if the challenger promises a gain. */
static bool challenge(struct session *session, struct candidate **leader,
                      struct candidate *challenger)
{
    if (challenger->entry.text_bytes && challenger->text_digest == (*leader)->text_digest) {
        challenger->entry.reason = text_format("the same code as %s", (*leader)->entry.name);
        return true;
    }
    struct ratio speedup;
    if (!timing_duel(session, *leader, challenger, &speedup))
        return false;
    if (is_promising(speedup))
        *leader = challenger;
    return true;
}

/* Tries each further step on `*leader`. */
static bool climb(struct session *session, struct candidate **leader)
{
    for (const struct step *const *step = steps; *step && !(*leader)->out; step++) {
        struct recipe recipe = (*leader)->recipe;
        if (!is_wanted(session, *step) || recipe_has(&recipe, *step))
            continue;
        if (!step_available(*step, &recipe.compiler)) {
            note_skipped(session, text_format("%s with %s", (*step)->name, recipe.compiler.name),
                         failure_text());
            continue;
        }
        recipe_add(&recipe, *step, 0);
        struct candidate *challenger;
        if (!try_recipe(session, &recipe, &challenger) ||
            (challenger && !challenge(session, leader, challenger)))
            return false;
    }
    return true;
}

/* Climbs from each compiler's best plain recipe, if that is within reach of the best of all, or may
 * only seem to be behind. */
static bool climb_each_compiler(struct session *session, const candidate_list *plain,
                                struct candidate **leader)
{
    static const double REACH = 1.04;
    double best_plain = (*leader)->entry.speedup.value;
    *leader = NULL;
    for (size_t i = 0; i < session->compilers.count; i++) {
        struct candidate *top = fastest(plain, NULL, &session->compilers.at[i]);
        if (!top ||
            (top->entry.speedup.value * REACH < best_plain && top->entry.speedup.high < best_plain))
            continue;
        if (!climb(session, &top))
            return false;
        if (!top->out && (!*leader || top->entry.speedup.value > (*leader)->entry.speedup.value))
            *leader = top;
    }
    return true;
}

/* Of the leader and the best other plain recipe, the one with more steps must prove itself in other
 * link orders too. */
static bool final_round(struct session *session, struct candidate **leader, struct candidate *rival)
{
    if (!*leader || !rival || rival->out || session->options->effort == EFFORT_QUICK)
        return true;
    if (!has_time(session, 4)) {
        note_skipped(session, "other link orders", "the budget ran out");
        return true;
    }
    bool rival_is_simpler = rival->recipe.count < (*leader)->recipe.count;
    struct candidate *simple = rival_is_simpler ? rival : *leader;
    struct candidate *other = rival_is_simpler ? *leader : rival;
    struct ratio speedup;
    if (!timing_across_orders(session, simple, other, &speedup))
        return false;
    *leader = is_clearly_faster(speedup) ? other : simple;
    return true;
}

static bool search_speed(struct session *session, struct candidate **leader)
{
    candidate_list plain = {0};
    if (!build_plain_recipes(session, &plain))
        return false;
    bool alone = plain.count == 1 && session->options->effort == EFFORT_QUICK &&
                 !session->options->allowed.count;
    if (plain.count && !alone && !timing_race(session, plain.at, plain.count))
        return false;
    /* Nothing is built on top of a recipe that breaks the program. */
    while ((*leader = fastest(&plain, NULL, NULL)) && !(*leader)->checked &&
           session->options->check)
        if (!candidate_check(session, *leader))
            return false;
    bool ok = !*leader || (climb_each_compiler(session, &plain, leader) &&
                           final_round(session, leader, fastest(&plain, *leader, NULL)));
    vec_free(&plain);
    return ok;
}

static double cost(const struct session *session, const struct candidate *candidate)
{
    return session->options->goal == GOAL_SIZE ? (double)candidate->entry.text_bytes
                                               : candidate->entry.build_cpu_seconds;
}

static bool is_fast_enough(const struct session *session, struct ratio speedup)
{
    return speedup.value >= speed_floor[session->options->goal];
}

/* The best at the goal of those that are still in and fast enough, the baseline included. */
static struct candidate *cheapest(const struct session *session)
{
    struct candidate *best = baseline_of(session);
    for (size_t i = 1; i < session->candidates.count; i++) {
        struct candidate *candidate = session->candidates.at[i];
        if (!candidate->out && is_fast_enough(session, candidate->entry.speedup) &&
            cost(session, candidate) < cost(session, best))
            best = candidate;
    }
    return best;
}

static const char *const *ladder(const struct optimize_options *options)
{
    static const char *const size[] = {"os,pgo,full,size=100", "pgo,full,size=30",
                                       "pgo,full,size=10",     "pgo,full,size=3",
                                       "pgo,full,size=0",      NULL};
    static const char *const quick_size[] = {"os,pgo,full,size=100", "pgo,full,size=3", NULL};
    static const char *const build_time[] = {"pgo,cold=75", "pgo,cold=50", "pgo,cold=0", "pgo",
                                             NULL};
    if (options->goal == GOAL_BUILD_TIME)
        return build_time;
    return options->effort == EFFORT_QUICK ? quick_size : size;
}

/* Times the candidate only if it saves more than the best so far; `*saves` tells. */
static bool weigh(struct session *session, struct candidate *candidate, bool *saves)
{
    *saves = cost(session, candidate) < cost(session, cheapest(session));
    if (!*saves)
        candidate->entry.reason = "it saves no more than the best so far";
    return !*saves || timing_race(session, &candidate, 1);
}

/* A milder setting saves less, so the first that is fast enough, or saves nothing, is the last. */
static bool descend(struct session *session, const struct compiler *compiler)
{
    bool saves = true;
    for (const char *const *rung = ladder(session->options); *rung && saves; rung++) {
        struct candidate *candidate;
        if (!try_steps(session, compiler, *rung, &candidate) ||
            (candidate && !weigh(session, candidate, &saves)))
            return false;
        if (candidate == cheapest(session))
            break;
    }
    return true;
}

static bool search_ladder(struct session *session, struct candidate **leader)
{
    for (size_t i = 0; i < session->compilers.count; i++)
        if (!descend(session, &session->compilers.at[i]))
            return false;
    const struct strings *allowed = &session->options->allowed;
    for (size_t i = 0; i < allowed->count && cheapest(session)->recipe.count; i++) {
        struct recipe recipe = cheapest(session)->recipe;
        struct candidate *candidate;
        bool saves;
        recipe_add(&recipe, step_find(allowed->at[i]), 0);
        if (!try_recipe(session, &recipe, &candidate) ||
            (candidate && !weigh(session, candidate, &saves)))
            return false;
    }
    *leader = cheapest(session);
    return true;
}

static bool any_was_built(const struct session *session)
{
    for (size_t i = 1; i < session->candidates.count; i++)
        if (session->candidates.at[i]->entry.status != CANDIDATE_FAILED_BUILD)
            return true;
    return false;
}

/* A run that could try nothing has failed, unless time was the cause. */
static bool explain_empty_search(struct session *session)
{
    if (any_was_built(session) || !has_time(session, 2))
        return true;
    if (session->candidates.count == 1)
        return fail("%s", session->report.skipped.at[0].why);
    const struct report_candidate *first = &session->candidates.at[1]->entry;
    session->failed_log =
        first->log ? text_format("%s/%s", session->workspace.out, first->log) : NULL;
    return fail("%s: %s", first->name, first->reason);
}

/* The leader wins if it passes the check and holds up on fresh runs. */
static bool settle(struct session *session, struct candidate *leader, struct candidate **winner)
{
    bool for_speed = session->options->goal == GOAL_SPEED;
    for (; leader && leader != baseline_of(session);
         leader = for_speed ? fastest(&session->candidates, NULL, NULL) : cheapest(session)) {
        if (!candidate_check(session, leader) || (!leader->out && !timing_confirm(session, leader)))
            return false;
        if (leader->out)
            continue;
        struct ratio gain = session->report.gain;
        if (session->options->fixed.count ||
            (for_speed ? ratio_verdict(gain) == VERDICT_FASTER : is_fast_enough(session, gain))) {
            *winner = leader;
            return true;
        }
        if (for_speed)
            break; /* Trying the next best until one passes would be choosing noise. */
    }
    *winner = baseline_of(session);
    return candidate_check(session, *winner);
}

bool search(struct session *session, struct candidate **winner)
{
    struct candidate *leader = NULL;
    struct recipe fixed = session->options->fixed;
    fixed.compiler = session->compilers.at[0];
    if (fixed.count)
        fixed = candidate_recipe(session, fixed);
    bool ok = fixed.count                            ? candidate_build(session, &fixed, &leader)
              : session->options->goal == GOAL_SPEED ? search_speed(session, &leader)
                                                     : search_ladder(session, &leader);
    return ok && explain_empty_search(session) && settle(session, leader, winner);
}
