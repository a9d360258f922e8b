#include "optimize/timing.h"

#include "base/units.h"
#include "engine/progress.h"
#include "measure/timer.h"
#include "optimize/candidate.h"
#include "optimize/stages.h"

enum { LINK_ORDERS = 3, LEAST_ROUNDS = 8 };

/* A miscompiled program may never end. */
static const double HANG_FACTOR = 20, HANG_SECONDS = 30;

struct entrant {
    struct candidate *candidate;
    const char *slot;
    const char *failed_log;
};

struct field {
    struct session *session;
    VEC(struct contestant) contestants;
    struct timer timer;
};

static bool run_once(void *context, struct contestant *contestant, struct run_time *time)
{
    struct session *session = ((struct field *)context)->session;
    struct entrant *entrant = contestant->data;
    const struct optimize_options *options = session->options;
    struct process process = user_command(session, options->bench ? options->bench : options->train,
                                          text_format("bench-%s", entrant->slot));
    bool baseline = entrant->candidate == baseline_of(session);
    if (!baseline && session->bench_seconds > 0)
        process.deadline = clock_seconds() + session->bench_seconds * HANG_FACTOR + HANG_SECONDS;
    if (!slot_place(&session->workspace, entrant->slot))
        return false;
    if (!process_run(&process)) {
        entrant->failed_log = process.log;
        return user_command_failed(session, &process, options->bench ? "benchmark" : "training");
    }
    *time = run_time_of(&process);
    if (baseline)
        session->bench_seconds = time->wall;
    return true;
}

static void enter(struct field *field, struct candidate *candidate, const char *slot)
{
    struct entrant *entrant = forever_alloc(sizeof *entrant);
    *entrant = (struct entrant){candidate, slot, NULL};
    vec_push(&field->contestants, (struct contestant){.data = entrant});
}

/* `seconds` is what each contestant may take at normal effort. */
static struct timer_plan plan_for(const struct field *field, double seconds, double precision)
{
    const struct optimize_options *options = field->session->options;
    struct timer_plan plan = {
        .warmups = 1,
        .min_rounds = LEAST_ROUNDS,
        .max_rounds = options->effort == EFFORT_MAX ? 600 : 200,
        .seconds =
            seconds * (double)field->contestants.count * (options->effort == EFFORT_MAX ? 3 : 1),
        .precision = precision,
    };
    double left = (field->session->started + options->budget - clock_seconds()) / 2;
    if (options->budget > 0 && left < plan.seconds)
        plan.seconds = left > 0.001 ? left : 0.001;
    return plan;
}

static bool run_field(struct field *field, struct timer_plan plan)
{
    field->timer.contestants = field->contestants.at;
    field->timer.count = field->contestants.count;
    field->timer.run = run_once;
    field->timer.context = field;
    return timer_run(&field->timer, &plan);
}

/* Puts out each candidate whose own build failed a run. A copy in another link order may fail
 * alone: C++ leaves the order of static constructors to the linker. */
static bool judge_failures(struct field *field)
{
    for (size_t i = 0; i < field->contestants.count; i++) {
        const struct contestant *contestant = &field->contestants.at[i];
        const struct entrant *entrant = contestant->data;
        field->session->failed_log = NULL;
        if (!contestant->failure || entrant->slot != entrant->candidate->build.slot)
            continue;
        field->session->failed_log = entrant->failed_log;
        fail("%s", contestant->failure);
        if (!candidate_reject(field->session, entrant->candidate, CANDIDATE_FAILED_RUN))
            return fail_context("%s", entrant->candidate->entry.name);
    }
    return true;
}

bool timing_try(struct session *session)
{
    struct field field = {.session = session};
    struct run_time time;
    enter(&field, baseline_of(session), baseline_of(session)->build.slot);
    bool ok = run_once(&field, field.contestants.at, &time);
    vec_free(&field.contestants);
    return ok;
}

static void retire_losers(void *context, struct timer *timer)
{
    (void)context;
    size_t running = 0;
    for (size_t i = 2; i < timer->count; i++) {
        struct contestant *contestant = &timer->contestants[i];
        if (!contestant->retired &&
            ratio_verdict(ratio_running(&timer->contestants[1].wall, &contestant->wall)) ==
                VERDICT_SLOWER) {
            contestant->retired = true;
            ((struct entrant *)contestant->data)->candidate->entry.status = CANDIDATE_DROPPED;
        }
        running += !contestant->retired;
    }
    if (!running)
        timer->contestants[0].retired = timer->contestants[1].retired = true;
}

static void record(struct candidate *candidate, const struct contestant *baseline,
                   const struct contestant *contestant)
{
    /* Runs from different races do not pair up, so the longest race speaks for a candidate. */
    if (candidate->out || contestant->wall.count < candidate->entry.seconds.count)
        return;
    candidate->entry.seconds = contestant->wall;
    if (contestant != baseline)
        candidate->entry.speedup = contestant_speedup(baseline, contestant);
}

bool timing_race(struct session *session, struct candidate *const *candidates, size_t count)
{
    struct field field = {.session = session};
    enter(&field, baseline_of(session), baseline_of(session)->build.slot);
    for (size_t i = 0; i < count; i++)
        enter(&field, candidates[i], candidates[i]->build.slot);
    if (count > 1)
        field.timer.after_round = retire_losers;
    progress_begin("timing %s", count > 2 ? text_format("%zu candidates", count)
                                          : candidates[count - 1]->entry.name);
    bool ok = run_field(&field, plan_for(&field, 6, 0.004));
    const struct contestant *baseline = field.contestants.at, *first = baseline + 1;
    progress_end(ok && count <= 2 && !first[count - 1].failure
                     ? format_ratio(contestant_speedup(baseline, &first[count - 1]))
                     : NULL);
    if (!ok || !judge_failures(&field))
        return false;
    record(baseline_of(session), baseline, baseline);
    for (size_t i = 0; i < count; i++)
        record(candidates[i], baseline, &first[i]);
    return true;
}

static void end_if_decided(void *context, struct timer *timer)
{
    (void)context;
    struct contestant *pair = timer->contestants;
    struct ratio speedup = ratio_running(&pair[0].wall, &pair[1].wall);
    if (pair[0].failure || pair[1].failure ||
        (ratio_has_interval(speedup) && (speedup.low > 1 || speedup.high < WORTHWHILE)))
        pair[0].retired = pair[1].retired = true;
}

static struct ratio product(struct ratio a, struct ratio b)
{
    struct ratio mean = ratio_geometric_mean((struct ratio[]){a, b}, 2);
    return (struct ratio){mean.value * mean.value, mean.low * mean.low, mean.high * mean.high};
}

bool timing_duel(struct session *session, struct candidate *leader, struct candidate *challenger,
                 struct ratio *speedup)
{
    struct field field = {.session = session, .timer.after_round = end_if_decided};
    enter(&field, leader, leader->build.slot);
    enter(&field, challenger, challenger->build.slot);
    progress_begin("timing %s against %s", challenger->entry.name, leader->entry.name);
    bool ok = run_field(&field, plan_for(&field, 12, 0.004));
    const struct contestant *pair = field.contestants.at;
    bool ran = ok && !pair[0].failure && !pair[1].failure;
    *speedup = ran ? contestant_speedup(&pair[0], &pair[1]) : (struct ratio){0};
    progress_end(ran ? format_ratio(*speedup) : "failed");
    if (ran) {
        challenger->entry.seconds = pair[1].wall;
        challenger->entry.speedup = product(leader->entry.speedup, *speedup);
    }
    return ok && judge_failures(&field);
}

/* Enters the candidate once for each order. Where an order cannot be linked, its own stands in. */
static bool enter_orders(struct field *field, struct candidate *candidate)
{
    enter(field, candidate, candidate->build.slot);
    for (unsigned order = 1; order < LINK_ORDERS; order++) {
        const char *slot = NULL;
        bool linked = false;
        if (candidate->recipe.count) {
            progress_begin("linking %s in order %u", candidate->entry.name, order + 1);
            linked = relink(field->session, &candidate->build, order, &slot);
            progress_end(linked ? NULL : "failed");
            if (!linked)
                note_skipped(field->session, "other link orders",
                             "the links could not be repeated on their own");
        }
        enter(field, candidate, linked ? slot : text_format("%s", candidate->build.slot));
    }
    return !process_interrupted() || fail("interrupted");
}

/* Each round's mean over the orders that ran in every round. */
static series mean_over_orders(const struct contestant *orders)
{
    series means = {0};
    for (size_t round = 0; round < orders[0].wall.count; round++) {
        double sum = 0, count = 0;
        for (size_t i = 0; i < LINK_ORDERS; i++)
            if (!orders[i].failure) {
                sum += orders[i].wall.at[round];
                count++;
            }
        vec_push(&means, count > 0 ? sum / count : orders[0].wall.at[round]);
    }
    return means;
}

static struct ratio speedup_across_orders(const struct field *field)
{
    series before = mean_over_orders(field->contestants.at);
    series after = mean_over_orders(field->contestants.at + LINK_ORDERS);
    struct ratio speedup = ratio_paired(&before, &after);
    vec_free(&before);
    vec_free(&after);
    return speedup;
}

/* Adds rounds where too few may have hidden a gain. */
static bool run_longer(struct field *field, double seconds, double precision)
{
    struct timer_plan plan = plan_for(field, seconds, precision);
    plan.warmups = 0;
    plan.min_rounds = 1;
    return timer_run(&field->timer, &plan);
}

bool timing_across_orders(struct session *session, struct candidate *old, struct candidate *new,
                          struct ratio *speedup)
{
    struct field field = {.session = session};
    if (!enter_orders(&field, old) || !enter_orders(&field, new))
        return false;
    progress_begin("timing %s against %s", new->entry.name, old->entry.name);
    bool ok = run_field(&field, plan_for(&field, 5, 0.004));
    *speedup = speedup_across_orders(&field);
    if (ok && speedup->value >= WORTHWHILE && ratio_verdict(*speedup) == VERDICT_UNCLEAR) {
        ok = run_longer(&field, 10, 0.004);
        *speedup = speedup_across_orders(&field);
    }
    progress_end(ok ? format_ratio(*speedup) : "failed");
    return ok && judge_failures(&field);
}

bool timing_confirm(struct session *session, struct candidate *candidate)
{
    struct field field = {.session = session};
    struct report *report = &session->report;
    enter(&field, baseline_of(session), baseline_of(session)->build.slot);
    enter(&field, candidate, candidate->build.slot);
    progress_begin("timing %s against the baseline", candidate->entry.name);
    bool ok = run_field(&field, plan_for(&field, 12, 0.003));
    const struct contestant *baseline = field.contestants.at, *own = baseline + 1;
    if (ok && !baseline->failure && !own->failure &&
        ratio_verdict(ratio_running(&baseline->wall, &own->wall)) == VERDICT_UNCLEAR)
        ok = run_longer(&field, 36, 0.01);
    report->gain = contestant_speedup(baseline, own);
    report->confirmed_baseline = baseline->wall;
    report->confirmed_winner = own->wall;
    progress_end(ok && !own->failure && !baseline->failure ? format_ratio(report->gain) : "failed");
    if (!ok || !judge_failures(&field))
        return false;
    baseline_of(session)->entry.seconds.count = candidate->entry.seconds.count = 0;
    record(baseline_of(session), baseline, baseline);
    record(candidate, baseline, own);
    return true;
}

double timing_least_seconds(const struct session *session)
{
    return session->bench_seconds * 2 * (LEAST_ROUNDS + 1);
}
