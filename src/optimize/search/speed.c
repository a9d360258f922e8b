/* The search for speed has three parts.
 *
 * 1. It races the plain recipes, those that an expert would build by hand. A promising step that
 *    changes the code before it is trained is in them from the start, as adding it later would mean
 *    training again. If none gives the same program, it goes on with ever more careful ones.
 * 2. It adds the steps that gain most, which are those of the lowest effort, one at a time to the
 *    leader. Another compiler that was not far behind then gets all that stayed, in one build.
 * 3. It tries each compiler's best that is still within reach without those first steps, and with
 *    each of the others. */
#include "base/units.h"
#include "engine/progress.h"
#include "optimize/search/race.h"
#include "optimize/search/search.h"
#include "optimize/search/trial.h"

#include <limits.h>

/* How far behind the leader a compiler may be, before the second part and before the third. */
static const double FAR_REACH = 1.10, NEAR_REACH = 1.03;
static const double MOSTLY = 0.5;

typedef VEC(const struct step *) step_list;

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

static void show_outlook(const struct lab *lab, size_t recipes_left)
{
    double each = (clock_seconds() - lab->started) / (double)lab->candidates.count;
    progress_outlook(text_format("%zu step%s and about %s left", recipes_left + 1,
                                 recipes_left ? "s" : "",
                                 format_duration((double)(long)(each * (recipes_left + 1) + 1))));
}

static bool is_worth_trying(struct lab *lab, const struct step *step)
{
    if (!options_permit_step(lab->options, step))
        return false;
    if (lab->options->effort == EFFORT_MAX || !step->may_pay || step->may_pay(&lab->facts))
        return true;
    lab_skip(lab, step->name);
    return false;
}

/* The steps to try, by the part of the search that adds them. */
struct agenda {
    step_list first, quick, others;
};

static struct agenda agenda_of(struct lab *lab)
{
    struct agenda agenda = {0};
    step_list permitted = {0};
    bool before_profile = true;
    for (const struct step *const *row = steps; *row; row++) {
        const struct step *step = *row;
        before_profile &= step->role != ROLE_PROFILE;
        /* A profile from elsewhere describes the code as it is. */
        if ((before_profile && lab->options->profile && !step->needs_permission) ||
            !is_worth_trying(lab, step))
            continue;
        step_list *list = step->needs_permission        ? &permitted
                          : step->effort > EFFORT_QUICK ? &agenda.others
                          : before_profile              ? &agenda.first
                                                        : &agenda.quick;
        vec_push(list, step);
    }
    for (size_t i = 0; i < permitted.count; i++)
        vec_push(&agenda.quick, permitted.at[i]);
    vec_free(&permitted);
    return agenda;
}

static const char *const *plain_lists(const struct lab *lab, const struct compiler *compiler)
{
    static const char *const quick[] = {"pgo,thin", NULL}, *const gcc[] = {"pgo,full", NULL};
    static const char *const clang[] = {"pgo", "pgo,thin", "pgo,full", NULL};
    static const char *const all[] = {"pgo",         "pgo,thin",    "pgo,full", "pgo,lipo",
                                      "fe-pgo,full", "sample,full", NULL};
    if (lab->options->effort != EFFORT_NORMAL)
        return lab->options->effort == EFFORT_QUICK ? quick : all;
    return compiler->kind == COMPILER_CLANG ? clang : gcc;
}

static struct recipe with_steps(struct recipe recipe, const struct step *const *added, size_t count)
{
    for (size_t i = 0; i < count; i++)
        recipe_add(&recipe, added[i], 0);
    return recipe;
}

static struct recipe without_step(const struct recipe *recipe, const struct step *step)
{
    struct recipe rest = {.compiler = recipe->compiler};
    for (size_t i = 0; i < recipe->count; i++)
        if (recipe->steps[i].step != step)
            rest.steps[rest.count++] = recipe->steps[i];
    return rest;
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

struct move {
    struct recipe recipe;
    unsigned extra_builds; /* beyond what the effort allows */
    const char *lacks;
};

/* Builds a variant of `*leader`, and lets that take its place if it is faster. */
static bool challenge(struct lab *lab, struct candidate **leader, struct move move)
{
    struct candidate *challenger;
    if (!trial_build(lab, &move.recipe, trial_most_builds(lab) + move.extra_builds, &challenger))
        return false;
    if (!challenger)
        return true;
    challenger->parent = *leader;
    challenger->lacks = move.lacks ? move.lacks : challenger->lacks;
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

static bool climb(struct lab *lab, struct candidate **leader, const step_list *list,
                  unsigned extra_builds, size_t later_steps)
{
    for (size_t i = 0; i < list->count && !(*leader)->out; i++) {
        struct recipe recipe = with_steps((*leader)->recipe, &list->at[i], 1);
        show_outlook(lab, list->count - i + later_steps);
        if (!challenge(lab, leader, (struct move){recipe, .extra_builds = extra_builds}))
            return false;
    }
    return true;
}

/* How many of the first steps must share a build, for all to be tried within the effort. */
static size_t steps_to_bundle(struct lab *lab, size_t count)
{
    unsigned used = lab->work->builds_with(lab, NULL), most = trial_most_builds(lab);
    size_t left = most > used ? most - used : 0;
    return left && left < count ? count - left + 1 : 1;
}

static bool climb_within_effort(struct lab *lab, struct candidate **leader, const step_list *list,
                                size_t later_steps)
{
    size_t next = 0, bundled = steps_to_bundle(lab, list->count);
    unsigned extra_builds = 0;
    if (bundled > 1) {
        struct candidate *before = *leader;
        show_outlook(lab, list->count - bundled + 1 + later_steps);
        if (!challenge(lab, leader,
                       (struct move){.recipe = with_steps(before->recipe, list->at, bundled)}))
            return false;
        /* If one of them is at fault, the first still gets its turn. */
        const struct candidate *bundle = lab->candidates.at[lab->candidates.count - 1];
        extra_builds = !may_win(bundle) || ratio_verdict(bundle->over_parent) == VERDICT_SLOWER;
        next = extra_builds ? 0 : bundled;
    }
    step_list rest = {list->at + next, list->count - next, 0};
    return climb(lab, leader, &rest, extra_builds, later_steps);
}

/* The steps that were there from the start have yet to show that they do no harm. */
static bool question(struct lab *lab, struct candidate **leader, const step_list *first)
{
    for (size_t i = 0; lab->options->effort > EFFORT_QUICK && i < first->count; i++)
        if (!(*leader)->out &&
            !challenge(lab, leader,
                       (struct move){.recipe = without_step(&(*leader)->recipe, first->at[i])}))
            return false;
    return true;
}

static bool is_within(const struct candidate *candidate, const struct candidate *leader,
                      double reach)
{
    struct ratio own = candidate->entry.speedup;
    double best = leader->entry.speedup.value;
    return own.value * reach >= best || own.high >= best;
}

/* Fills `tops` with the best of each other compiler, given the steps that the leader has gained. */
static bool catch_up(struct lab *lab, const candidate_list *plain, const struct candidate *start,
                     const struct candidate *leader, candidate_list *tops)
{
    step_list gained = {0};
    for (size_t i = 0; i < leader->recipe.count; i++)
        if (!recipe_has(&start->recipe, leader->recipe.steps[i].step))
            vec_push(&gained, leader->recipe.steps[i].step);
    bool ok = true;
    for (size_t i = 0; ok && i < lab->compilers.count; i++) {
        struct candidate *top = fastest_of(plain, &lab->compilers.at[i]);
        if (!top || top == start || !is_within(top, start, FAR_REACH))
            continue;
        ok = challenge(lab, &top,
                       (struct move){.recipe = with_steps(top->recipe, gained.at, gained.count)});
        vec_push(tops, top);
    }
    vec_free(&gained);
    return ok;
}

/* Ratios that were reached through different chains of races are too rough to choose by. */
static bool play_off(struct lab *lab, struct candidate **leader, struct candidate *rival)
{
    bool won = (*leader)->out;
    bool raced_together = !rival->parent && !(*leader)->parent;
    if (!won && !raced_together && may_win(rival) && is_within(rival, *leader, NEAR_REACH) &&
        !race_duel(lab, *leader, rival, &won))
        return false;
    *leader = won ? rival : *leader;
    return true;
}

/* Measures what a permission that the user has not given would gain. */
static bool foresee(struct lab *lab, struct candidate *leader)
{
    const struct step *step = step_find("no-interposition");
    double least_share = lab->options->effort == EFFORT_QUICK ? MOSTLY : MUCH_IN_LIBRARIES;
    if (lab->facts.own_library_share < least_share ||
        strings_has(&lab->options->allowed, step->name) ||
        strings_has(&lab->options->excluded, step->name))
        return true;
    return challenge(lab, &leader,
                     (struct move){with_steps(leader->recipe, &step, 1), 4, step->name});
}

static bool improve(struct lab *lab, const candidate_list *plain, const struct agenda *agenda,
                    struct candidate **leader)
{
    struct candidate *start = *leader;
    candidate_list tops = {0};
    if (!climb_within_effort(lab, leader, &agenda->quick, agenda->others.count))
        return false;
    vec_push(&tops, *leader);
    bool ok = catch_up(lab, plain, start, *leader, &tops);
    const struct candidate *best = fastest_of(&tops, NULL);
    for (size_t i = 0; ok && best && i < tops.count; i++)
        if (is_within(tops.at[i], best, NEAR_REACH))
            ok = (tops.at[i] != best || question(lab, &tops.at[i], &agenda->first)) &&
                 climb(lab, &tops.at[i], &agenda->others, 0, 0);
    *leader = tops.at[0];
    for (size_t i = 1; ok && i < tops.count; i++)
        ok = play_off(lab, leader, tops.at[i]);
    vec_free(&tops);
    return ok && ((*leader)->out || foresee(lab, *leader));
}

bool search_speed(struct lab *lab, struct candidate **leader)
{
    struct agenda agenda = agenda_of(lab);
    candidate_list plain = {0};
    bool ok = choose_plain(lab, &agenda, &plain, leader);
    if (ok && *leader && (*leader)->gains)
        ok = improve(lab, &plain, &agenda, leader);
    show_outlook(lab, 0);
    vec_free(&plain);
    vec_free(&agenda.first);
    vec_free(&agenda.quick);
    vec_free(&agenda.others);
    return ok;
}
