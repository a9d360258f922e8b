/* The search for speed has three parts.
 *
 * 1. It races the plain recipes, those that an expert would build by hand. A promising step that
 *    changes the code before it is trained is in them from the start, as adding it later would mean
 *    training again. If none gives the same program, it goes on with ever more careful ones.
 * 2. It adds the steps that gain most, which are those of the lowest effort, one at a time to the
 *    leader. A rival that may yet overtake then gets all that stayed, in one build.
 * 3. It tries the other steps on those that are still within reach, and the best of them without
 *    the first steps. */
#include "optimize/search/again.h"
#include "optimize/search/climb.h"
#include "optimize/search/race.h"
#include "optimize/search/search.h"
#include "optimize/search/trial.h"

#include <limits.h>

/* How far behind the leader a rival may be, before the second part and before the third. */
static const double FAR_REACH = 1.10, NEAR_REACH = 1.03;
static const double MOSTLY = 0.5;

static struct candidate *fastest_of(const candidate_list *list, const struct compiler *compiler)
{
    struct candidate *best = NULL;
    for (size_t i = 0; i < list->count; i++) {
        struct candidate *candidate = list->at[i];
        if (!candidate->recipe.count || !may_win(candidate) ||
            (compiler && !text_equal(compiler->name, candidate->recipe.compiler.name)))
            continue;
        /* Of two that are about equal, the earlier is simpler. */
        if (!best || candidate->entry.speedup.value > best->entry.speedup.value * WORTHWHILE)
            best = candidate;
    }
    return best;
}

struct candidate *search_fastest(const struct lab *lab)
{
    return fastest_of(&lab->candidates, NULL);
}

static const char *const *plain_lists(const struct lab *lab, const struct compiler *compiler)
{
    static const char *const quick[] = {"pgo,thin", NULL}, *const gcc[] = {"pgo,full", NULL};
    static const char *const clang[] = {"pgo", "pgo,thin", NULL};
    static const char *const all[] = {"pgo",         "pgo,thin",    "pgo,full", "pgo,lipo",
                                      "fe-pgo,full", "sample,full", NULL};
    if (lab->options->effort != EFFORT_NORMAL)
        return lab->options->effort == EFFORT_QUICK ? quick : all;
    return compiler->kind == COMPILER_CLANG ? clang : gcc;
}

struct tier {
    const compiler_list *compilers;
    const char *const *lists; /* NULL: those of the effort */
    step_list added;
};

/* Builds and races a tier's recipes, and adds them to `plain`. */
static bool try_tier(struct lab *lab, struct tier tier, size_t later_steps, candidate_list *plain)
{
    size_t first = plain->count;
    for (size_t i = 0; i < tier.compilers->count; i++) {
        const struct compiler *compiler = &tier.compilers->at[i];
        struct strings lists = {0};
        strings_extend(&lists, tier.lists ? tier.lists : plain_lists(lab, compiler));
        for (size_t k = 0; k < lists.count; k++) {
            struct recipe recipe = with_steps(trial_recipe(lab, compiler, lists.at[k]),
                                              tier.added.at, tier.added.count);
            struct candidate *candidate;
            show_outlook(lab, lists.count - k + (tier.compilers->count - i - 1) + later_steps);
            /* A right result matters more than the number of builds. */
            if (!trial_build(lab, &recipe, UINT_MAX, &candidate))
                return false;
            if (candidate)
                vec_push(plain, candidate);
        }
    }
    bool unopposed = plain->count == 1 && !later_steps;
    return plain->count == first || unopposed ||
           race_all(lab, plain->at + first, plain->count - first);
}

/* Nothing is built on top of a recipe that breaks the program. */
static bool vet_fastest(struct lab *lab, const candidate_list *plain,
                        const struct compiler *compiler, struct candidate **fastest)
{
    while ((*fastest = fastest_of(plain, compiler)) && !(*fastest)->vetted)
        if (!lab->work->vet(lab, *fastest))
            return false;
    return true;
}

static bool choose_plain(struct lab *lab, const struct agenda *agenda, candidate_list *plain,
                         struct candidate **leader)
{
    const struct tier tiers[] = {{&lab->compilers, NULL, agenda->first},
                                 {&lab->spares, LIST("pgo,full"), agenda->first},
                                 {&lab->compilers, NULL, {0}},
                                 {&lab->compilers, LIST("pgo"), {0}},
                                 {&lab->spares, LIST("pgo"), {0}}};
    size_t later_steps = agenda->quick.count + agenda->others.count;
    *leader = NULL;
    unsigned at_first = lab->work->builds_with(lab, NULL);
    for (size_t i = 0; !*leader && i < COUNT(tiers); i++) {
        lab->builds_in_vain = lab->work->builds_with(lab, NULL) - at_first;
        if (!try_tier(lab, tiers[i], later_steps, plain) || !vet_fastest(lab, plain, NULL, leader))
            return false;
    }
    return true;
}

static bool is_within(const struct candidate *candidate, const struct candidate *leader,
                      double reach)
{
    struct ratio own = candidate->entry.speedup;
    double best = leader->entry.speedup.value;
    return own.value * reach >= best || own.high >= best;
}

static bool can_take(struct lab *lab, const struct candidate *candidate, const struct step *step)
{
    struct recipe recipe = with_steps(candidate->recipe, &step, 1);
    return lab->work->can_build(lab, &recipe);
}

/* Whether one of the steps is open to the candidate, and not to the leader. */
static bool has_own_step(struct lab *lab, const struct candidate *candidate,
                         const struct candidate *leader, const step_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        if (can_take(lab, candidate, list->at[i]) && !can_take(lab, leader, list->at[i]))
            return true;
    return false;
}

/* The steps that both can take gain about as much with either. Only the highest effort checks that.
 */
static bool may_overtake(struct lab *lab, const struct candidate *candidate,
                         const struct candidate *leader, const struct agenda *agenda)
{
    if (has_own_step(lab, candidate, leader, &agenda->quick))
        return true;
    if (lab->options->effort == EFFORT_MAX)
        return !text_equal(candidate->recipe.compiler.name, leader->recipe.compiler.name) &&
               is_within(candidate, leader, FAR_REACH);
    return is_within(candidate, leader, NEAR_REACH) &&
           has_own_step(lab, candidate, leader, &agenda->others);
}

/* Gives the rival the steps that `leader` has gained since `start`, and tries its own ones. */
static bool catch_up(struct lab *lab, struct candidate **rival, const struct candidate *start,
                     const struct candidate *leader, const struct agenda *agenda)
{
    step_list gained = {0}, own = {0};
    for (size_t i = 0; i < agenda->quick.count; i++) {
        const struct step *step = agenda->quick.at[i];
        if (can_take(lab, *rival, step) && recipe_has(&leader->recipe, step))
            vec_push(&gained, step);
        else if (!can_take(lab, start, step))
            vec_push(&own, step);
    }
    struct move move = {.recipe = with_steps((*rival)->recipe, gained.at, gained.count)};
    bool ok = climb_by(lab, rival, move) && climb(lab, rival, &own, agenda->others.count);
    vec_free(&gained);
    vec_free(&own);
    return ok;
}

/* Adds to `tops` each compiler's fastest that may overtake, once it has caught up. */
static bool add_rivals(struct lab *lab, const candidate_list *plain, const struct candidate *start,
                       const struct agenda *agenda, candidate_list *tops)
{
    candidate_list hopeful = {0};
    for (size_t i = 0; i < plain->count; i++)
        if (plain->at[i] != start && may_overtake(lab, plain->at[i], start, agenda))
            vec_push(&hopeful, plain->at[i]);
    bool ok = true;
    for (size_t i = 0; ok && i < lab->compilers.count; i++) {
        struct candidate *rival = fastest_of(&hopeful, &lab->compilers.at[i]);
        if (!rival)
            continue;
        ok = catch_up(lab, &rival, start, tops->at[0], agenda);
        vec_push(tops, rival);
    }
    vec_free(&hopeful);
    return ok;
}

/* Ratios that were reached through different chains of races are too rough to choose by. */
static bool play_off(struct lab *lab, struct candidate **leader, struct candidate *rival)
{
    bool won = (*leader)->out;
    bool raced_together = !rival->parent && !(*leader)->parent;
    bool is_open =
        !won && !raced_together && may_win(rival) && is_within(rival, *leader, NEAR_REACH);
    if (is_open && !race_duel(lab, *leader, rival, &won))
        return false;
    *leader = won ? rival : *leader;
    return true;
}

/* The steps that were there from the start have yet to show what they give. */
static bool question(struct lab *lab, struct candidate **leader, const step_list *first)
{
    for (size_t i = 0; lab->options->effort > EFFORT_QUICK && i < first->count; i++) {
        struct move move = {(*leader)->recipe, .is_slight = true};
        recipe_remove(&move.recipe, first->at[i]);
        if (!(*leader)->out && !climb_by(lab, leader, move))
            return false;
    }
    return true;
}

static bool was_timed(const struct lab *lab, const struct step *step)
{
    for (size_t i = 0; i < lab->candidates.count; i++)
        if (lab->candidates.at[i]->gains && recipe_has(&lab->candidates.at[i]->recipe, step))
            return true;
    return false;
}

/* Measures what a permission that the user has not given would gain. direct-calls gets most of that
 * without it. */
static bool foresee(struct lab *lab, struct candidate *leader)
{
    const struct optimize_options *options = lab->options;
    const struct step *step = step_find("no-interposition");
    double least_share = options->effort == EFFORT_QUICK ? MOSTLY : MUCH_IN_LIBRARIES;
    if (leader->out || lab->facts.own_library_share < least_share ||
        strings_has(&options->allowed, step->name) || strings_has(&options->excluded, step->name))
        return true;
    struct move move = {with_steps(leader->recipe, &step, 1), .extra_builds = 4,
                        .is_slight = was_timed(lab, step_find("direct-calls"))};
    return climb_by(lab, &leader, move);
}

static bool refine(struct lab *lab, candidate_list *tops, const struct agenda *agenda,
                   struct candidate **leader)
{
    const struct candidate *best = fastest_of(tops, NULL);
    for (size_t i = 0; best && i < tops->count; i++)
        if (is_within(tops->at[i], best, NEAR_REACH) &&
            !climb(lab, &tops->at[i], &agenda->others, 0))
            return false;
    *leader = tops->at[0];
    for (size_t i = 1; i < tops->count; i++)
        if (!play_off(lab, leader, tops->at[i]))
            return false;
    return question(lab, leader, &agenda->first) && foresee(lab, *leader);
}

static bool improve(struct lab *lab, const candidate_list *plain, const struct agenda *agenda,
                    struct candidate **leader)
{
    struct candidate *start = *leader;
    if (!climb_within_effort(lab, leader, &agenda->quick, agenda->others.count))
        return false;
    candidate_list tops = {0};
    vec_push(&tops, *leader);
    bool ok = add_rivals(lab, plain, start, agenda, &tops) && refine(lab, &tops, agenda, leader);
    vec_free(&tops);
    return ok;
}

/* Races the builds of an earlier run again. Leaves no leader if none of its plain ones will do. */
static bool repeat(struct lab *lab, const struct earlier_search *earlier, candidate_list *plain,
                   struct candidate **leader)
{
    for (size_t i = 0; i < earlier->plain.count; i++) {
        struct candidate *candidate;
        if (!trial_build(lab, &earlier->plain.at[i], UINT_MAX, &candidate))
            return false;
        if (candidate)
            vec_push(plain, candidate);
    }
    if (plain->count && !race_all(lab, plain->at, plain->count))
        return false;
    if (!vet_fastest(lab, plain, NULL, leader))
        return false;
    const recipe_list *variants = &earlier->variants;
    for (size_t i = 0; *leader && (*leader)->gains && !(*leader)->out && i < variants->count; i++) {
        show_outlook(lab, variants->count - i);
        if (!climb_by(lab, leader, (struct move){variants->at[i], .extra_builds = INT_MAX}))
            return false;
    }
    return true;
}

static bool search_afresh(struct lab *lab, const struct agenda *agenda, candidate_list *plain,
                          struct candidate **leader)
{
    if (!choose_plain(lab, agenda, plain, leader))
        return false;
    bool is_timed = *leader && (*leader)->gains;
    if (is_timed && !improve(lab, plain, agenda, leader))
        return false;
    return !is_timed || search_remember(lab, agenda, plain);
}

bool search_speed(struct lab *lab, struct candidate **leader)
{
    struct agenda agenda = agenda_of(lab);
    struct earlier_search earlier = search_recall(lab, &agenda);
    candidate_list plain = {0};
    bool ok = repeat(lab, &earlier, &plain, leader);
    if (ok && !*leader)
        ok = search_afresh(lab, &agenda, &plain, leader);
    show_outlook(lab, 0);
    vec_free(&plain);
    vec_free(&earlier.plain);
    vec_free(&earlier.variants);
    agenda_free(&agenda);
    return ok;
}
