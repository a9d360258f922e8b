#include "measure/timer.h"

#include "base/text.h"
#include "base/units.h"

#include <math.h>

/* Fewer rounds can look tight by luck. */
enum { ROUNDS_TO_JUDGE_SCATTER = 10 };

static void shuffle(size_t *order, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t j = arc4random_uniform(i + 1);
        order[i] = order[j];
        order[j] = i;
    }
}

static bool any_left(const struct timer *timer)
{
    for (size_t i = 0; i < timer->count; i++)
        if (!timer->contestants[i].retired)
            return true;
    return false;
}

static void record_round(struct timer *timer, const struct run_time *times)
{
    for (size_t i = 0; i < timer->count; i++) {
        struct contestant *contestant = &timer->contestants[i];
        if (contestant->retired)
            continue;
        vec_push(&contestant->wall, times[i].wall);
        vec_push(&contestant->user, times[i].user);
        vec_push(&contestant->system, times[i].system);
    }
    timer->rounds++;
    if (timer->after_round)
        timer->after_round(timer->context, timer);
}

static bool run_round(struct timer *timer, bool recorded)
{
    size_t *order = xcalloc(timer->count, sizeof *order);
    struct run_time *times = xcalloc(timer->count, sizeof *times);
    shuffle(order, timer->count);
    for (size_t i = 0; i < timer->count && !process_interrupted(); i++) {
        struct contestant *contestant = &timer->contestants[order[i]];
        if (contestant->retired || timer->run(timer->context, contestant, &times[order[i]]) ||
            process_interrupted())
            continue;
        contestant->failure = text_format("%s", failure_text());
        contestant->retired = true;
    }
    bool ok = !process_interrupted() || fail("interrupted");
    if (ok && recorded)
        record_round(timer, times);
    free(order);
    free(times);
    return ok;
}

static bool precise_enough(const struct timer *timer, double precision)
{
    /* Looking after every tenth more keeps the cost in step with the number of rounds. */
    if (precision == 0 || timer->rounds < ROUNDS_TO_JUDGE_SCATTER ||
        timer->rounds % (timer->rounds / 10) != 0)
        return false;
    for (size_t i = 1; i < timer->count; i++) {
        if (timer->contestants[i].retired)
            continue;
        struct ratio ratio = contestant_speedup(&timer->contestants[0], &timer->contestants[i]);
        if (!ratio_has_interval(ratio) || log(ratio.high / ratio.low) / 2 > precision)
            return false;
    }
    return true;
}

bool timer_run(struct timer *timer, const struct timer_plan *plan)
{
    double started = clock_seconds();
    for (unsigned i = 0; i < plan->warmups; i++)
        if (!run_round(timer, false))
            return false;
    for (unsigned done = 0; any_left(timer); done++) {
        if (done >= plan->min_rounds) {
            double spent = clock_seconds() - started;
            double next = done + plan->warmups ? spent / (done + plan->warmups) : 0;
            if (done >= plan->max_rounds || (plan->seconds > 0 && spent + next > plan->seconds) ||
                precise_enough(timer, plan->precision))
                break;
        }
        if (!run_round(timer, true))
            return false;
    }
    return true;
}

void timer_free(struct timer *timer)
{
    for (size_t i = 0; i < timer->count; i++) {
        vec_free(&timer->contestants[i].wall);
        vec_free(&timer->contestants[i].user);
        vec_free(&timer->contestants[i].system);
    }
}

struct ratio contestant_speedup(const struct contestant *old, const struct contestant *new)
{
    return ratio_paired(&old->wall, &new->wall);
}

struct run_time run_time_of(const struct process *process)
{
    return (struct run_time){process->wall_seconds, process->user_seconds, process->system_seconds};
}
