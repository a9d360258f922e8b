/* The search's decisions, on made-up timings with seeded noise. */
#include "optimize/search/search.h"

#include <fcntl.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <unistd.h>

#include <cmocka.h>

/* What a candidate whose name matches the pattern gains on each benchmark. Effects multiply. */
struct effect {
    const char *pattern;
    double gains[2];
};

/* Patterns that are NULL match nothing. */
struct world {
    struct lab lab;
    struct optimize_options options;
    const struct effect *effects; /* ends with a zeroed one */
    const char *different, *fails_check, *greedy, *slow_alone;
    double noise_alone, noise_together, build_seconds;
    struct strings notes;
    unsigned seed, builds, runs;
};

static bool is_named(const struct candidate *candidate, const char *pattern)
{
    return pattern && text_matches(candidate->entry.name, LIST(pattern));
}

static bool can_build(struct lab *lab, const struct recipe *recipe)
{
    (void)lab;
    return recipe->compiler.kind == COMPILER_CLANG ||
           !text_matches(recipe_name(recipe), LIST("*,cs*", "*callsite*", "*memops*", "*bolt*")) ||
           (fail)("it needs clang");
}

static unsigned builds_with(struct lab *lab, const struct recipe *recipe)
{
    return ((struct world *)lab)->builds + (recipe != NULL);
}

static bool build(struct lab *lab, struct candidate *candidate)
{
    struct world *world = (struct world *)lab;
    world->builds++;
    candidate->build = forever_alloc(1);
    candidate->entry.build_seconds = world->build_seconds;
    if (is_named(candidate, world->different))
        lab_put_out(candidate, CANDIDATE_DIFFERENT);
    return true;
}

static bool compare_trainings(struct lab *lab, struct candidate *candidate)
{
    if (is_named(candidate, ((struct world *)lab)->greedy))
        candidate->lacks = ALLOW_MEMORY;
    return true;
}

static bool vet(struct lab *lab, struct candidate *candidate)
{
    candidate->vetted = true;
    if (is_named(candidate, ((struct world *)lab)->fails_check))
        lab_put_out(candidate, CANDIDATE_FAILED_CHECK);
    return true;
}

/* Other work only ever slows a run down, and now and then by much. */
static double slowdown(struct world *world, double noise)
{
    return 1 - noise * log((rand_r(&world->seed) + 1.0) / (RAND_MAX + 1.0));
}

static bool run(struct lab *lab, struct reading *readings, size_t count, bool together)
{
    struct world *world = (struct world *)lab;
    for (struct reading *reading = readings; reading < readings + count; reading++) {
        bool affected = is_named(reading->candidate, world->slow_alone);
        for (size_t i = 0; i < lab->gauges.count; i++) {
            double seconds = slowdown(world, together ? world->noise_together : world->noise_alone);
            for (const struct effect *effect = world->effects; effect->pattern; effect++)
                seconds /= is_named(reading->candidate, effect->pattern) ? effect->gains[i] : 1;
            reading->seconds = reading->values[i] = seconds * (affected && !together ? 1.3 : 1);
        }
        reading->kernel_share = affected ? 0.01 : 0.1;
        world->runs++;
    }
    return true;
}

static bool remember(struct lab *lab, const struct strings *key, const struct strings *notes)
{
    (void)key;
    ((struct world *)lab)->notes = *notes;
    return true;
}

static struct strings recall(struct lab *lab, const struct strings *key)
{
    (void)key;
    return ((struct world *)lab)->notes;
}

static const struct lab_work made_up = {can_build, builds_with, build,    compare_trainings,
                                        vet,       run,         remember, recall};

static struct world *world_with(const struct effect *effects, enum effort effort, size_t benchmarks)
{
    struct world *world = forever_alloc(sizeof *world);
    struct compiler clang = {COMPILER_CLANG, 22, .name = "clang-22", .version = "22"};
    struct compiler gcc = {COMPILER_GCC, 12, .name = "gcc-12", .version = "12"};
    *world = (struct world){
        .lab = {&world->options, &made_up, .profile_step = step_find("pgo"), .side_by_side = true,
                .facts = {.library_share = 1, .kernel_share = 1, .peak_bytes = 1 << 30}},
        .options = {.effort = effort},
        .effects = effects,
        .noise_alone = 0.01,
        .noise_together = 0.001,
        .seed = 1,
        .builds = 3, /* the baseline, and two for training */
    };
    vec_push(&world->lab.compilers, clang);
    vec_push(effort == EFFORT_QUICK ? &world->lab.spares : &world->lab.compilers, gcc);
    for (size_t i = 0; i < benchmarks; i++)
        vec_push(&world->lab.gauges, (struct gauge){i, .weight = 1.0 / (double)benchmarks});
    lab_add(&world->lab, &(struct recipe){0});
    return world;
}

static const char *winner_of(struct world *world)
{
    struct candidate *winner = NULL;
    int terminal = dup(STDERR_FILENO), nowhere = open("/dev/null", O_WRONLY);
    dup2(nowhere, STDERR_FILENO); /* for the lines of progress */
    bool ok = search(&world->lab, &winner);
    dup2(terminal, STDERR_FILENO);
    close(terminal);
    close(nowhere);
    assert_true(ok);
    return winner->entry.name;
}

#define EFFECTS(...) ((const struct effect[]){__VA_ARGS__, {0}})

static void steps_that_gain_stay_and_others_go(void **state)
{
    (void)state;
    struct world *world =
        world_with(EFFECTS({"*pgo*", {1.1}}, {"clang*full*", {1.06}}, {"*heap*", {1.2}},
                           {"*libc*", {1.1}}, {"*huge*", {0.9}}, {"*memops*", {1.03}}),
                   EFFORT_NORMAL, 1);
    assert_string_equal(winner_of(world), "clang-22 libc,pgo,full,memops,heap");
    assert_float_equal(world->lab.report.gain.value, 1.1 * 1.06 * 1.2 * 1.1 * 1.03, 0.03);
    assert_in_range(world->runs, 1, 160); /* Ties must not eat the time. */
}

static void a_first_step_that_harms_is_taken_out(void **state)
{
    (void)state;
    const struct effect *effects = EFFECTS({"clang*pgo*", {1.3}}, {"*libc*", {0.95}});
    assert_string_equal(winner_of(world_with(effects, EFFORT_NORMAL, 1)), "clang-22 pgo");
}

static void the_other_compiler_may_overtake_with_the_same_steps(void **state)
{
    (void)state;
    const struct effect *effects =
        EFFECTS({"clang*", {1.05}}, {"*libc*", {1.1}}, {"*heap*", {1.05}}, {"gcc*heap*", {1.2}},
                {"*full*", {1.02}});
    assert_string_equal(winner_of(world_with(effects, EFFORT_MAX, 1)), "gcc-12 libc,pgo,full,heap");
}

static void the_other_compiler_may_overtake_with_steps_of_its_own(void **state)
{
    (void)state;
    const struct effect *effects =
        EFFECTS({"gcc*", {1.02}}, {"*libc*", {1.1}}, {"*heap*", {1.05}}, {"*,cs*", {1.06}});
    assert_string_equal(winner_of(world_with(effects, EFFORT_NORMAL, 1)),
                        "clang-22 libc,pgo,cs,heap");
}

static void slight_steps_need_short_builds_or_a_budget(void **state)
{
    (void)state;
    const struct effect *effects = EFFECTS({"*libc*", {1.1}}, {"clang*", {1.1}}, {"*,cs*", {1.06}});
    struct world *world = world_with(effects, EFFORT_NORMAL, 1);
    world->build_seconds = 60;
    assert_string_equal(winner_of(world), "clang-22 libc,pgo");
    world = world_with(effects, EFFORT_NORMAL, 1);
    world->build_seconds = 60;
    world->options.budget = 1e12;
    assert_string_equal(winner_of(world), "clang-22 libc,pgo,cs");
}

static void a_new_benchmark_chooses_among_the_same_builds(void **state)
{
    (void)state;
    struct world *first =
        world_with(EFFECTS({"*libc*", {1.1}}, {"*heap*", {1.2}}), EFFORT_NORMAL, 1);
    struct world *second =
        world_with(EFFECTS({"*libc*", {1.1}}, {"gcc*", {1.2}}), EFFORT_NORMAL, 1);
    assert_string_equal(winner_of(first), "clang-22 libc,pgo,heap");
    second->notes = first->notes;
    assert_string_equal(winner_of(second), "gcc-12 libc,pgo,full");
    assert_int_equal(second->lab.candidates.count, first->lab.candidates.count);
    for (size_t i = 0; i < first->lab.candidates.count; i++)
        assert_string_equal(second->lab.candidates.at[i]->entry.name,
                            first->lab.candidates.at[i]->entry.name);
}

static void quick_effort_tries_the_new_steps_in_five_builds(void **state)
{
    (void)state;
    struct world *world = world_with(EFFECTS({"*heap*", {1.2}}), EFFORT_QUICK, 1);
    assert_string_equal(winner_of(world), "clang-22 libc,pgo,thin,heap,huge-pages");
    assert_int_equal(world->builds, 5);
    world = world_with(EFFECTS({"*heap*", {1.2}}), EFFORT_QUICK, 1);
    world->greedy = "*huge*";
    assert_string_equal(winner_of(world), "clang-22 libc,pgo,thin,heap");
}

static void huge_pages_are_tried_after_an_allocator_that_needs_permission(void **state)
{
    (void)state;
    struct world *world = world_with(
        EFFECTS({"clang*libc*", {1.1}}, {"*mallinfo*", {1.1}}, {"*mallinfo*huge*", {1.1}}),
        EFFORT_NORMAL, 1);
    strings_add(&world->options.allowed, "heap-mallinfo");
    assert_string_equal(winner_of(world), "clang-22 libc,pgo,heap-mallinfo,huge-pages");
}

static void steps_that_cannot_pay_or_are_kept_out_are_not_built(void **state)
{
    (void)state;
    struct world *world = world_with(EFFECTS({"*pgo*", {1.2}}), EFFORT_QUICK, 1);
    world->lab.facts = (struct run_facts){0};
    strings_add(&world->options.excluded, "thin");
    assert_string_equal(winner_of(world), "clang-22 pgo,full");
    assert_int_equal(world->lab.candidates.count, 2);
}

static void the_search_goes_on_until_one_is_the_same_program(void **state)
{
    (void)state;
    const struct effect *effects = EFFECTS({"*pgo*", {1.2}}, {"clang*", {3}});
    struct world *world = world_with(effects, EFFORT_QUICK, 1);
    world->different = "clang*";
    world->fails_check = "*full*";
    assert_string_equal(winner_of(world), "gcc-12 pgo");
    world = world_with(EFFECTS({"*heap*", {1.2}}), EFFORT_QUICK, 1);
    world->different = "clang*";
    assert_string_equal(winner_of(world), "gcc-12 libc,pgo,full,heap,huge-pages");
    world = world_with(effects, EFFORT_NORMAL, 1);
    world->fails_check = "*-*";
    assert_string_equal(winner_of(world), "baseline");
}

static void one_slower_benchmark_rules_a_candidate_out(void **state)
{
    (void)state;
    struct world *world =
        world_with(EFFECTS({"clang*", {1.1, 1.01}}, {"*libc*", {1.02, 1}}, {"*heap*", {2, 0.9}}),
                   EFFORT_NORMAL, 2);
    assert_string_equal(winner_of(world), "clang-22 libc,pgo");
}

static void a_gain_that_only_sharing_a_processor_shows_is_dropped(void **state)
{
    (void)state;
    struct world *world =
        world_with(EFFECTS({"clang*libc*", {1.2}}, {"*huge*", {1.1}}), EFFORT_NORMAL, 1);
    world->slow_alone = "*huge*";
    assert_string_equal(winner_of(world), "clang-22 libc,pgo");
}

static void what_binding_a_library_would_gain_is_measured_but_not_taken(void **state)
{
    (void)state;
    struct world *world =
        world_with(EFFECTS({"*pgo*", {1.2}}, {"*no-interposition*", {2}}), EFFORT_QUICK, 1);
    world->lab.facts.own_library_share = 0.9;
    assert_string_equal(winner_of(world), "clang-22 libc,pgo,thin");
    const struct candidate *last = world->lab.candidates.at[world->lab.candidates.count - 1];
    assert_string_equal(last->lacks, "no-interposition");
    assert_float_equal(last->over_parent.value, 2, 0.02);
}

static unsigned claims_in_100_trials(double gain)
{
    unsigned claims = 0;
    for (unsigned seed = 1; seed <= 100; seed++) {
        struct world *world = world_with(EFFECTS({"*pgo*", {gain}}), EFFORT_QUICK, 1);
        world->seed = seed * 7919;
        world->noise_alone = 0.2;
        world->noise_together = 0.01;
        claims += !text_equal(winner_of(world), "baseline");
    }
    return claims;
}

static void on_a_busy_machine_two_percent_shows_and_nothing_does_not(void **state)
{
    (void)state;
    assert_in_range(claims_in_100_trials(1.02), 90, 100);
    assert_in_range(claims_in_100_trials(1), 0, 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steps_that_gain_stay_and_others_go),
        cmocka_unit_test(a_first_step_that_harms_is_taken_out),
        cmocka_unit_test(the_other_compiler_may_overtake_with_the_same_steps),
        cmocka_unit_test(the_other_compiler_may_overtake_with_steps_of_its_own),
        cmocka_unit_test(slight_steps_need_short_builds_or_a_budget),
        cmocka_unit_test(a_new_benchmark_chooses_among_the_same_builds),
        cmocka_unit_test(quick_effort_tries_the_new_steps_in_five_builds),
        cmocka_unit_test(huge_pages_are_tried_after_an_allocator_that_needs_permission),
        cmocka_unit_test(steps_that_cannot_pay_or_are_kept_out_are_not_built),
        cmocka_unit_test(the_search_goes_on_until_one_is_the_same_program),
        cmocka_unit_test(one_slower_benchmark_rules_a_candidate_out),
        cmocka_unit_test(a_gain_that_only_sharing_a_processor_shows_is_dropped),
        cmocka_unit_test(what_binding_a_library_would_gain_is_measured_but_not_taken),
        cmocka_unit_test(on_a_busy_machine_two_percent_shows_and_nothing_does_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
