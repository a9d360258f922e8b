#include "measure/timer.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#define SERIES(...)                                                                                \
    (&(series){(double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}) / sizeof(double), 0})
#define assert_near(found, wanted) assert_true(fabs((found) - (wanted)) < 1e-3)

static void ten_pairs_follow_the_table_of_signed_ranks(void **state)
{
    (void)state;
    /* The differences are 0.01 to 0.10. At a two-sided 2% the table leaves out five averages at
     * each end, and the sixth smallest is 0.025. */
    series old = {0}, new = {0};
    for (int i = 1; i <= 10; i++) {
        vec_push(&new, i);
        vec_push(&old, i * exp(i / 100.0));
    }
    struct ratio ratio = ratio_paired(&old, &new);
    assert_near(log(ratio.value), 0.055);
    assert_near(log(ratio.low), 0.025);
    assert_near(log(ratio.high), 0.085);
    vec_free(&old);
    vec_free(&new);
}

static void too_few_runs_give_no_verdict(void **state)
{
    (void)state;
    series *old = SERIES(2, 2.1, 2.2, 2.3, 2.4, 2.5), *new = SERIES(1, 1, 1, 1, 1, 1);
    assert_int_equal(ratio_verdict(ratio_paired(old, new)), VERDICT_FASTER);
    assert_int_equal(ratio_verdict(ratio_paired(new, old)), VERDICT_SLOWER);
    assert_int_equal(ratio_verdict(ratio_paired(old, old)), VERDICT_UNCLEAR);
    assert_false(ratio_has_interval(ratio_running(old, new)));
    new->count = RATIO_MIN_PAIRS - 1;
    assert_near(ratio_paired(old, new).value, sqrt(2.1 * 2.3));
    assert_false(ratio_has_interval(ratio_paired(old, new)));
    assert_false(ratio_has_interval(ratio_unpaired(SERIES(2), new)));
    assert_true(ratio_paired(&(series){0}, new).value == 0);
}

static void separate_runs_follow_the_table_of_rank_sums(void **state)
{
    (void)state;
    /* Five a side at a two-sided 2% leave out one quotient at each end. */
    struct ratio ratio = ratio_unpaired(SERIES(20, 21, 22, 23, 30), SERIES(10, 11, 12, 13, 14));
    assert_near(ratio.low, 21.0 / 14);
    assert_near(ratio.high, 30.0 / 11);
}

static void small_samples_follow_students_table(void **state)
{
    (void)state;
    static const double quantiles[] = {12.706, 4.303, 3.182, 2.776, 2.571};
    for (size_t count = 2; count < 2 + COUNT(quantiles); count++) {
        struct ratio ratios[6] = {{M_E, 0, 0}, {1, 0, 0}, {1, 0, 0},
                                  {1, 0, 0},   {1, 0, 0}, {1, 0, 0}};
        struct ratio mean = ratio_across(ratios, count); /* Mean and error are both 1 / count. */
        assert_near(log(mean.value) * count, 1);
        assert_near(log(mean.high / mean.value) * count, quantiles[count - 2]);
    }
}

static void a_geometric_mean_narrows_with_more_programs(void **state)
{
    (void)state;
    struct ratio ratios[] = {{8, 4, 16}, {2, 1, 4}, {2, 1, 4}, {0.5, 0.25, 1}};
    struct ratio mean = ratio_geometric_mean(ratios, COUNT(ratios));
    assert_near(mean.value, 2);
    assert_near(mean.low, M_SQRT2);
    assert_near(mean.high, 2 * M_SQRT2);
}

/* A load that comes and goes, rare long stalls, and a little noise on every run. */
struct machine {
    unsigned short seed[3];
    double load;
};

static double disturb(struct machine *machine, double seconds)
{
    if (erand48(machine->seed) < 0.1)
        machine->load = 1 + 2 * erand48(machine->seed);
    double stall = erand48(machine->seed) < 0.05 ? 10 : 1;
    return seconds * machine->load * stall * (1 + 0.05 * erand48(machine->seed));
}

static void add_pair(struct machine *machine, series sides[2], double speedup)
{
    int first = erand48(machine->seed) < 0.5;
    for (int turn = 0; turn < 2; turn++) {
        int side = turn ^ first;
        vec_push(&sides[side], disturb(machine, side ? 1 : speedup));
    }
}

static void intervals_hold_on_a_busy_machine(void **state)
{
    (void)state;
    enum { TRIALS = 400 };
    struct machine machine = {{1, 2, 3}, 1};
    for (size_t pairs = 6; pairs < 100; pairs *= 2) {
        int missed = 0, found = 0;
        for (int trial = 0; trial < TRIALS; trial++) {
            series sides[2] = {0};
            while (sides->count < pairs)
                add_pair(&machine, sides, 1.1);
            struct ratio ratio = ratio_paired(&sides[0], &sides[1]);
            missed += ratio.low > 1.1 || ratio.high < 1.1;
            found += ratio_verdict(ratio) == VERDICT_FASTER;
            vec_free(&sides[0]);
            vec_free(&sides[1]);
        }
        assert_in_range(missed, 0, TRIALS / 20);
        assert_true(pairs < 90 || found > TRIALS * 9 / 10);
    }
}

static void looking_after_every_round_finds_no_more_ghosts(void **state)
{
    (void)state;
    enum { TRIALS = 200 };
    struct machine machine = {{4, 5, 6}, 1};
    int claims = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        series sides[2] = {0};
        while (sides->count < 40 && !ratio_verdict(ratio_running(&sides[0], &sides[1])))
            add_pair(&machine, sides, 1);
        claims += sides->count < 40;
        vec_free(&sides[0]);
        vec_free(&sides[1]);
    }
    assert_in_range(claims, 0, TRIALS / 20);
}

/* Takes `data` seconds, or fails if there is none. The context counts who opened each round. */
static bool pretend(void *context, struct contestant *contestant, struct run_time *time)
{
    unsigned *counts = context;
    if (!contestant->data)
        return (fail)("no luck"); /* temper's, not the macro of cmocka */
    time->wall = *(double *)contestant->data;
    counts[1] += counts[0]++ % 2 == 0 && time->wall == 3;
    return true;
}

static void the_timer_shuffles_stops_resumes_and_retires(void **state)
{
    (void)state;
    unsigned counts[2] = {0};
    struct contestant contestants[] = {{.data = &(double){3}}, {.data = &(double){2}}, {0}};
    struct timer timer = {contestants, COUNT(contestants), pretend, .context = counts};
    assert_true(timer_run(
        &timer, &(struct timer_limits){.warmups = 2, .max_rounds = 500, .precision = 0.01}));
    assert_int_equal(timer.rounds, 10);
    assert_int_equal(counts[0], 2 * 12);
    assert_string_equal(contestants[2].failure, "no luck");

    assert_true(timer_run(&timer, &(struct timer_limits){.min_rounds = 990}));
    assert_int_equal(contestants[1].wall.count, 1000);
    assert_in_range(counts[1], 350, 650);
    assert_near(contestant_speedup(&contestants[0], &contestants[1]).low, 1.5);
    timer_free(&timer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ten_pairs_follow_the_table_of_signed_ranks),
        cmocka_unit_test(too_few_runs_give_no_verdict),
        cmocka_unit_test(separate_runs_follow_the_table_of_rank_sums),
        cmocka_unit_test(small_samples_follow_students_table),
        cmocka_unit_test(a_geometric_mean_narrows_with_more_programs),
        cmocka_unit_test(intervals_hold_on_a_busy_machine),
        cmocka_unit_test(looking_after_every_round_finds_no_more_ghosts),
        cmocka_unit_test(the_timer_shuffles_stops_resumes_and_retires),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
