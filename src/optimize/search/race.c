/* Choosing needs less certainty than claiming does: a wrong choice costs a little speed, a wrong
 * claim is a lie. So races stop as soon as their answer is likely, and only the last one, on runs
 * that chose nothing, keeps to the rules under which its interval holds. */
#include "optimize/search/race.h"

#include "base/units.h"
#include "engine/progress.h"
#include "measure/timer.h"

#include <math.h>

/* A difference below this is not worth more runs. */
static const double MATTERS = 1.01;
/* No benchmark may be clearly slower than this. */
static const double LEAST_GAIN = 1 / 1.02;
/* Sharing a processor hides what memory costs a program that has the machine to itself. */
static const double KERNEL_SHIFT = 0.02;

struct lane {
    struct candidate *candidate;
    series *values; /* for each gauge */
    series kernel_shares;
};

struct race {
    struct lab *lab;
    bool together;
    bool broken; /* the run must end */
    struct timer timer;
};

static struct lane *lane_of(const struct race *race, size_t index)
{
    return race->timer.contestants[index].data;
}

static double cost_of(const struct lab *lab, const double *values)
{
    double sum = 0, weights = 0;
    for (size_t i = 0; i < lab->gauges.count; i++) {
        const struct gauge *gauge = &lab->gauges.at[i];
        sum += gauge->weight * log(values[i]) * (gauge->higher ? -1 : 1);
        weights += gauge->weight;
    }
    return exp(sum / weights);
}

static void run_round(void *context, struct contestant *const *order, struct run_time *times,
                      size_t count)
{
    struct race *race = context;
    struct lab *lab = race->lab;
    struct reading *readings = xcalloc(count, sizeof *readings);
    double *values = xcalloc(count * lab->gauges.count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        readings[i] = (struct reading){((struct lane *)order[i]->data)->candidate,
                                       .values = values + i * lab->gauges.count};
    race->broken = !lab->work->run(lab, readings, count, race->together);
    for (size_t i = 0; i < count; i++) {
        struct lane *lane = order[i]->data;
        order[i]->retired = race->broken || lane->candidate->out;
        if (order[i]->retired)
            continue;
        times[i] = (struct run_time){readings[i].seconds, .cost = cost_of(lab, readings[i].values)};
        vec_push(&lane->kernel_shares, readings[i].kernel_share);
        for (size_t k = 0; k < lab->gauges.count; k++)
            vec_push(&lane->values[k], readings[i].values[k]);
    }
    free(values);
    free(readings);
}

/* The others are measured against `first`. */
static struct race race_of(struct lab *lab, struct candidate *first,
                           struct candidate *const *others, size_t count, bool together)
{
    struct race race = {lab, together, .timer = {.count = count + 1, .run_all = run_round}};
    race.timer.contestants = forever_alloc((count + 1) * sizeof *race.timer.contestants);
    for (size_t i = 0; i <= count; i++) {
        struct lane *lane = race.timer.contestants[i].data = forever_alloc(sizeof *lane);
        lane->candidate = i ? others[i - 1] : first;
        lane->values = forever_alloc(lab->gauges.count * sizeof *lane->values);
    }
    return race;
}

static unsigned fewest_rounds(const struct race *race)
{
    return race->together ? 4 : 6;
}

/* `seconds` is what each lane may take at normal effort. */
static bool run_rounds(struct race *race, unsigned least, double seconds, double precision)
{
    const struct optimize_options *options = race->lab->options;
    double patience = options->effort == EFFORT_MAX ? 3 : 1;
    struct timer_limits limits = {.min_rounds = least,
                                  .max_rounds =
                                      race->lab->nothing_to_time ? 0 : (unsigned)(200 * patience),
                                  .seconds = seconds * patience * (double)race->timer.count,
                                  .precision = precision};
    double left = (race->lab->started + options->budget - clock_seconds()) / 2;
    if (options->budget > 0 && left < limits.seconds)
        limits.seconds = fmax(left, 0.001);
    race->timer.context = race;
    return timer_run(&race->timer, &limits) && !race->broken;
}

static struct ratio gain_between(const struct race *race, size_t old, size_t new)
{
    return ratio_early(&race->timer.contestants[old].cost, &race->timer.contestants[new].cost);
}

static bool is_settled(struct ratio gain)
{
    return ratio_has_interval(gain) &&
           ((gain.low > 1 && gain.value >= WORTHWHILE) || gain.high < MATTERS);
}

static struct ratio gauge_gain(const struct race *race, size_t lane, size_t gauge)
{
    const series *old = &lane_of(race, 0)->values[gauge],
                 *new = &lane_of(race, lane)->values[gauge];
    return race->lab->gauges.at[gauge].higher ? ratio_early(new, old) : ratio_early(old, new);
}

static void record_values(const struct race *race, size_t lane)
{
    struct candidate *candidate = lane_of(race, lane)->candidate;
    size_t count = race->lab->gauges.count;
    candidate->entry.seconds = race->timer.contestants[lane].wall;
    candidate->values = forever_alloc(count * sizeof *candidate->values);
    for (size_t i = 0; i < count; i++)
        candidate->values[i] = series_median(&lane_of(race, lane)->values[i]);
}

static void rule_out_if_slower_anywhere(const struct lab *lab, struct candidate *candidate)
{
    size_t judged = 0, worst = 0;
    for (size_t i = 0; i < lab->gauges.count; i++)
        if (lab->gauges.at[i].weight > 0 &&
            (!judged++ || candidate->gains[i].high < candidate->gains[worst].high))
            worst = i;
    struct ratio gain = candidate->gains[worst];
    /* The other goals trade speed away, and with one gauge the mean already tells. */
    if (lab->options->goal != GOAL_SPEED || lab->options->fixed.count || judged < 2 ||
        !ratio_has_interval(gain) || gain.high >= LEAST_GAIN)
        return;
    const struct gauge *gauge = &lab->gauges.at[worst];
    fail("it makes benchmark %zu %.1f%% slower%s", gauge->benchmark + 1, 100 * (1 - gain.value),
         gauge->score ? text_format(" by '%s'", gauge->score) : "");
    lab_put_out(candidate, CANDIDATE_SLOWER);
}

/* Records a lane's gains over the baseline, which is the first lane or has been timed against it.
 */
static void record(const struct race *race, size_t lane)
{
    const struct lab *lab = race->lab;
    const struct candidate *first = lane_of(race, 0)->candidate;
    struct candidate *candidate = lane_of(race, lane)->candidate;
    if (candidate->out || !race->timer.contestants[lane].cost.count)
        return;
    bool direct = first == baseline_of(lab);
    struct ratio gain = gain_between(race, 0, lane);
    candidate->entry.speedup = direct ? gain : ratio_product(first->entry.speedup, gain);
    candidate->gains = forever_alloc(lab->gauges.count * sizeof *candidate->gains);
    for (size_t i = 0; i < lab->gauges.count; i++) {
        gain = gauge_gain(race, lane, i);
        candidate->gains[i] = direct ? gain : ratio_product(first->gains[i], gain);
    }
    record_values(race, lane);
    if (direct)
        record_values(race, 0);
    rule_out_if_slower_anywhere(lab, candidate);
}

static void end_race(struct timer *timer)
{
    for (size_t i = 0; i < timer->count; i++)
        timer->contestants[i].retired = true;
}

/* Retires each candidate that cannot be ahead of the best by enough to matter. */
static void retire_followers(void *context, struct timer *timer)
{
    const struct race *race = context;
    size_t best = 0, running = 0;
    for (size_t i = 1; i < timer->count; i++)
        if (!timer->contestants[i].retired && (!best || gain_between(race, best, i).value > 1))
            best = i;
    if (best && timer->rounds < fewest_rounds(race))
        return;
    for (size_t i = 1; i < timer->count; i++) {
        if (i == best || timer->contestants[i].retired)
            continue;
        timer->contestants[i].retired = gain_between(race, best, i).high < MATTERS;
        running += !timer->contestants[i].retired;
    }
    /* The other goals ask how near the baseline's speed a candidate comes. */
    struct ratio gain = best ? gain_between(race, 0, best) : (struct ratio){0};
    if (!running && (race->lab->options->goal == GOAL_SPEED || gain.high <= gain.low * MATTERS))
        end_race(timer);
}

static const char *outcome(const struct race *race, bool ok, struct ratio gain)
{
    return ok && !lane_of(race, 0)->candidate->out && gain.value > 0 ? format_ratio(gain)
                                                                     : "failed";
}

bool race_all(struct lab *lab, struct candidate *const *candidates, size_t count)
{
    struct race race = race_of(lab, baseline_of(lab), candidates, count, lab->side_by_side);
    race.timer.after_round = retire_followers;
    progress_begin("timing %s",
                   count > 1 ? text_format("%zu candidates", count) : candidates[0]->entry.name);
    bool ok = run_rounds(&race, fewest_rounds(&race), 6, 0);
    progress_end(count > 1 && ok ? NULL : outcome(&race, ok, gain_between(&race, 0, 1)));
    for (size_t i = 1; ok && i <= count; i++)
        record(&race, i);
    return ok;
}

static void end_if_settled(void *context, struct timer *timer)
{
    const struct race *race = context;
    if (timer->contestants[0].retired || timer->contestants[1].retired ||
        (timer->rounds >= fewest_rounds(race) && is_settled(gain_between(race, 0, 1))))
        end_race(timer);
}

static void end_if_one_failed(void *context, struct timer *timer)
{
    (void)context;
    if (timer->contestants[0].retired || timer->contestants[1].retired)
        end_race(timer);
}

static bool shifts_kernel_time(const struct race *race)
{
    return fabs(series_median(&lane_of(race, 0)->kernel_shares) -
                series_median(&lane_of(race, 1)->kernel_shares)) > KERNEL_SHIFT;
}

static bool recheck_alone(struct lab *lab, struct candidate *leader, struct candidate *challenger)
{
    struct race race = race_of(lab, leader, &challenger, 1, false);
    race.timer.after_round = end_if_one_failed;
    bool ok = run_rounds(&race, 4, 1, 0);
    struct ratio gain = gain_between(&race, 0, 1);
    if (ok && may_win(challenger) && ratio_verdict(gain) == VERDICT_SLOWER) {
        fail("it is %.1f%% slower than %s when it runs alone", 100 * (1 - gain.value),
             leader->entry.name);
        lab_put_out(challenger, CANDIDATE_SLOWER);
    }
    return ok;
}

bool race_duel(struct lab *lab, struct candidate *leader, struct candidate *challenger, bool *won)
{
    struct race race = race_of(lab, leader, &challenger, 1, lab->side_by_side);
    race.timer.after_round = end_if_settled;
    progress_begin("timing %s against %s", challenger->entry.name, leader->entry.name);
    bool ok = run_rounds(&race, fewest_rounds(&race), 8, 0);
    struct ratio gain = gain_between(&race, 0, 1);
    /* When time runs out, a gain of more than half its margin of error is still a good bet. */
    *won = gain.value >= WORTHWHILE && gain.value * gain.low >= 1;
    if (ok && *won && race.together && shifts_kernel_time(&race))
        ok = recheck_alone(lab, leader, challenger);
    progress_end(outcome(&race, ok, gain));
    if (ok && !leader->out)
        record(&race, 1);
    if (!challenger->over_parent.value && challenger->parent == leader)
        challenger->over_parent = gain;
    *won = *won && may_win(challenger) && challenger->gains;
    return ok;
}

static struct ratio claimable_gain(const struct race *race)
{
    return contestant_speedup(&race->timer.contestants[0], &race->timer.contestants[1]);
}

/* Runs alone may be too noisy to show a small gain, which runs side by side can. Those count if
 * the first do not speak against them. */
static bool sharpen(struct race *race)
{
    struct ratio alone = claimable_gain(race);
    if (!race->lab->side_by_side)
        return alone.value < WORTHWHILE || run_rounds(race, 1, 30, 0.005);
    struct race shared =
        race_of(race->lab, baseline_of(race->lab), &lane_of(race, 1)->candidate, 1, true);
    shared.timer.after_round = end_if_one_failed;
    if (!run_rounds(&shared, CONFIRMING_ROUNDS + 2, 12, 0.005))
        return false;
    if (claimable_gain(&shared).low <= alone.high)
        *race = shared;
    return true;
}

bool race_confirm(struct lab *lab, struct candidate *candidate)
{
    struct race race = race_of(lab, baseline_of(lab), &candidate, 1, false);
    struct report *report = &lab->report;
    race.timer.after_round = end_if_one_failed;
    progress_begin("timing %s against the baseline", candidate->entry.name);
    /* A large gain needs fewer digits. The earlier races say what to expect. */
    double expected = candidate->entry.speedup.value > 0 ? log(candidate->entry.speedup.value) : 0;
    bool ok = run_rounds(&race, CONFIRMING_ROUNDS, 6, fmax(0.005, expected / 15));
    if (ok && !candidate->out && ratio_verdict(claimable_gain(&race)) == VERDICT_UNCLEAR)
        ok = sharpen(&race);
    report->gain = claimable_gain(&race);
    report->side_by_side = race.together;
    report->confirmed_baseline = race.timer.contestants[0].wall;
    report->confirmed_winner = race.timer.contestants[1].wall;
    progress_end(outcome(&race, ok, report->gain));
    if (ok)
        record(&race, 1);
    return ok;
}
