#include "measure/timer.h"

#include "base/text.h"
#include "base/units.h"

#include <math.h>

/* Fewer rounds can look tight by luck. */
enum { ROUNDS_TO_JUDGE_SCATTER = 10 };

/* Puts those that have not retired into `order`, and returns how many they are. */
static size_t shuffle_running(const struct timer *timer, struct contestant **order)
{
    size_t count = 0;
    for (size_t i = 0; i < timer->count; i++) {
        if (timer->contestants[i].retired)
            continue;
        size_t place = arc4random_uniform(count + 1);
        order[count++] = order[place];
        order[place] = &timer->contestants[i];
    }
    return count;
}

static bool any_left(const struct timer *timer)
{
    for (size_t i = 0; i < timer->count; i++)
        if (!timer->contestants[i].retired)
            return true;
    return false;
}

void contestant_fail(struct contestant *contestant)
{
    contestant->failure = text_format("%s", failure_text());
    contestant->retired = true;
}

static void record(struct contestant *contestant, struct run_time time)
{
    vec_push(&contestant->wall, time.wall);
    vec_push(&contestant->user, time.user);
    vec_push(&contestant->system, time.system);
    vec_push(&contestant->cost, time.cost > 0 ? time.cost : time.wall);
}

static void run_in_turns(struct timer *timer, struct contestant *const *order,
                         struct run_time *times, size_t count)
{
    for (size_t i = 0; i < count && !process_interrupted(); i++)
        if (!order[i]->retired && !timer->run(timer->context, order[i], &times[i]) &&
            !process_interrupted())
            contestant_fail(order[i]);
}

static bool run_round(struct timer *timer, bool recorded)
{
    struct contestant **order = xcalloc(timer->count, sizeof *order);
    struct run_time *times = xcalloc(timer->count, sizeof *times);
    size_t count = shuffle_running(timer, order);
    if (timer->run_all)
        timer->run_all(timer->context, order, times, count);
    else
        run_in_turns(timer, order, times, count);
    bool ok = !process_interrupted() || fail("interrupted");
    if (ok && recorded) {
        for (size_t i = 0; i < count; i++)
            if (!order[i]->retired)
                record(order[i], times[i]);
        timer->rounds++;
        if (timer->after_round)
            timer->after_round(timer->context, timer);
    }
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

bool timer_run(struct timer *timer, const struct timer_limits *limits)
{
    double started = clock_seconds();
    for (unsigned i = 0; i < limits->warmups; i++)
        if (!run_round(timer, false))
            return false;
    for (unsigned done = 0; any_left(timer); done++) {
        if (done >= limits->min_rounds) {
            double spent = clock_seconds() - started;
            double next = done + limits->warmups ? spent / (done + limits->warmups) : 0;
            if (done >= limits->max_rounds ||
                (limits->seconds > 0 && spent + next > limits->seconds) ||
                precise_enough(timer, limits->precision))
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
        vec_free(&timer->contestants[i].cost);
    }
}

struct ratio contestant_speedup(const struct contestant *old, const struct contestant *new)
{
    return ratio_paired(&old->cost, &new->cost);
}

struct run_time run_time_of(const struct process *process)
{
    return (struct run_time){process->wall_seconds, process->user_seconds, process->system_seconds,
                             0};
}
