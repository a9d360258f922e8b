#include "optimize/search/search.h"

#include "optimize/search/race.h"
#include "optimize/search/trial.h"

static bool meets_goal(const struct lab *lab, struct ratio gain)
{
    if (lab->options->fixed.count)
        return true;
    if (lab->options->goal != GOAL_SPEED)
        return saving_is_fast_enough(lab, gain);
    return ratio_verdict(gain) == VERDICT_FASTER && gain.value >= WORTHWHILE;
}

/* The leader wins if it passes the checks and holds up on fresh runs. */
static bool settle(struct lab *lab, struct candidate *leader, struct candidate **winner)
{
    bool for_speed = lab->options->goal == GOAL_SPEED;
    for (; leader && leader != baseline_of(lab);
         leader = for_speed ? search_fastest(lab) : saving_best(lab)) {
        if (!leader->out && !leader->vetted && !lab->work->vet(lab, leader))
            return false;
        if (may_win(leader) && !race_confirm(lab, leader))
            return false;
        if (!may_win(leader))
            continue;
        *winner = leader;
        if (meets_goal(lab, lab->report.gain))
            return true;
        if (for_speed)
            break; /* Trying the next best until one passes would be choosing noise. */
    }
    *winner = baseline_of(lab);
    return (*winner)->vetted || lab->work->vet(lab, *winner);
}

static bool build_fixed(struct lab *lab, struct candidate **leader)
{
    struct recipe recipe = lab->options->fixed;
    recipe.compiler = lab->compilers.at[0];
    *leader = lab_add(lab, &recipe);
    return lab->work->build(lab, *leader);
}

bool search(struct lab *lab, struct candidate **winner)
{
    struct candidate *leader = NULL;
    bool ok = lab->options->fixed.count          ? build_fixed(lab, &leader)
              : lab->options->goal == GOAL_SPEED ? search_speed(lab, &leader)
                                                 : search_saving(lab, &leader);
    return ok && settle(lab, leader, winner);
}
