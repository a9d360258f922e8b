/* The search for less code or a cheaper build walks down a ladder of ever milder settings, until
 * one is fast enough. */
#include "optimize/search/race.h"
#include "optimize/search/trial.h"

static double cost(const struct lab *lab, const struct candidate *candidate)
{
    return lab->options->goal == GOAL_SIZE ? (double)candidate->entry.text_bytes
                                           : candidate->entry.build_cpu_seconds;
}

bool saving_is_fast_enough(const struct lab *lab, struct ratio gain)
{
    return gain.value >= (lab->options->goal == GOAL_SIZE ? 0.96 : 0.99);
}

struct candidate *saving_best(const struct lab *lab)
{
    struct candidate *best = baseline_of(lab);
    for (size_t i = 1; i < lab->candidates.count; i++) {
        struct candidate *candidate = lab->candidates.at[i];
        if (may_win(candidate) && saving_is_fast_enough(lab, candidate->entry.speedup) &&
            cost(lab, candidate) < cost(lab, best))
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

/* Times the recipe only if it saves more than the best so far. `*last` says that a milder setting
 * is of no use: this one is the best, or saves nothing. */
static bool weigh(struct lab *lab, const struct recipe *recipe, bool *last)
{
    struct candidate *candidate;
    *last = false;
    if (!trial_build(lab, recipe, trial_most_builds(lab), &candidate))
        return false;
    if (!candidate)
        return true;
    if (cost(lab, candidate) >= cost(lab, saving_best(lab))) {
        candidate->entry.reason = "it saves no more than the best so far";
        *last = true;
        return true;
    }
    bool ok = race_all(lab, &candidate, 1);
    *last = candidate == saving_best(lab);
    return ok;
}

bool search_saving(struct lab *lab, struct candidate **leader)
{
    bool last;
    for (size_t i = 0; i < lab->compilers.count; i++) {
        last = false;
        for (const char *const *rung = ladder(lab->options); *rung && !last; rung++) {
            struct recipe recipe = trial_recipe(lab, &lab->compilers.at[i], *rung);
            if (!weigh(lab, &recipe, &last))
                return false;
        }
    }
    const struct strings *allowed = &lab->options->allowed;
    for (size_t i = 0; i < allowed->count && saving_best(lab)->recipe.count; i++) {
        struct recipe recipe = saving_best(lab)->recipe;
        if (!step_find(allowed->at[i]))
            continue;
        recipe_add(&recipe, step_find(allowed->at[i]), 0);
        if (!weigh(lab, &recipe, &last))
            return false;
    }
    *leader = saving_best(lab);
    return true;
}
