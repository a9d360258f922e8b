/* Folding clones never loses or invents a count, and its plan reads back as it was written. */
#include "base/io/folder.h"
#include "base/io/path.h"
#include "base/text.h"
#include "profile/names.h"
#include "recipe/steps/callsite/clones.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { COUNTERS = 4, FUNCTIONS = 3, CONTEXTS = 8, TRIALS = 200 };

static const char *const functions[FUNCTIONS] = {"sort", "src/sort.c;split", "swap"};

/* Few shapes, so that some records are alike. Returns the sum of the counts. */
static uint64_t add_random_record(struct profile *profile, const char *name, unsigned *seed)
{
    uint64_t counters[COUNTERS] = {1, 1, 1, 1};
    counters[rand_r(seed) % 2] = rand_r(seed) % 4 ? 1000000 : 3;
    struct record record = {.name = name,
                            .name_length = strlen(name),
                            .name_hash = name_hash(name, strlen(name)),
                            .counters = counters,
                            .counter_count = COUNTERS};
    profile_add(profile, &record, 1);
    return record_total(&record);
}

static uint64_t make_training(struct profile *profile, struct callsite_plan *plan, unsigned seed)
{
    uint64_t total = 0;
    plan->program_size = rand_r(&seed) % 50000;
    for (unsigned i = 0; i < FUNCTIONS; i++)
        total += add_random_record(profile, functions[i], &seed);
    for (unsigned number = 1; number <= CONTEXTS; number++) {
        struct plan_context context = {.number = number};
        vec_push(&context.sites, (struct plan_site){"my file.c;caller", number});
        for (unsigned i = 0, count = 1 + rand_r(&seed) % FUNCTIONS; i < count; i++) {
            vec_push(&context.clones, (struct plan_clone){.function = plan_key(functions[i]),
                                                          .parent = i ? rand_r(&seed) % i : 0,
                                                          .size = 1 + rand_r(&seed) % 300});
            total += add_random_record(profile, plan_clone_name(functions[i], &context), &seed);
        }
        vec_push(&plan->contexts, context);
    }
    return total;
}

static bool has_record(const struct profile *profile, const char *name)
{
    return profile_find(profile, name_hash(name, strlen(name)), 0);
}

/* The counts over all callers, where a function without clones is its own sum. */
static uint64_t pooled_total(const struct profile *profile)
{
    struct profile pool = {0};
    callsites_pool(profile, &pool);
    uint64_t total = profile_total(&pool);
    for (size_t i = 0; i < profile->records.count; i++)
        if (!pool_find(&pool, &profile->records.at[i]))
            total += record_total(&profile->records.at[i]);
    profile_free(&pool);
    return total;
}

static size_t count_clone_records(const struct profile *profile)
{
    size_t count = 0;
    struct clone_name name;
    for (size_t i = 0; i < profile->records.count; i++)
        count += clone_name_parse(profile->records.at[i].name, &name) && name.context;
    return count;
}

static size_t count_planned_records(const struct profile *profile, const struct callsite_plan *plan)
{
    size_t count = 0;
    for (size_t i = 0; i < plan->contexts.count; i++) {
        const struct plan_context *context = &plan->contexts.at[i];
        for (size_t k = 0; k < context->clones.count; k++) {
            const char *key = context->clones.at[k].function;
            const char *original = text_equal(key, plan_key(functions[1])) ? functions[1] : key;
            assert_true(has_record(profile, plan_clone_name(original, context)));
            count++;
        }
    }
    return count;
}

static void folding_keeps_counts_and_matches_its_plan(void **state)
{
    (void)state;
    const char *folder = folder_make_temporary(), *path = path_join(folder, "plan.txt");
    size_t kept = 0;
    for (unsigned seed = 0; seed < TRIALS; seed++) {
        struct profile profile = {0};
        struct callsite_plan plan = {0}, read = {0};
        uint64_t total = make_training(&profile, &plan, seed);
        callsites_fold(&profile, &plan);
        assert_int_equal(pooled_total(&profile), total);
        assert_true(callsite_plan_write(path, &plan) && callsite_plan_read(path, &read));
        assert_int_equal(count_planned_records(&profile, &read), count_clone_records(&profile));
        kept += read.contexts.count;
        profile_free(&profile);
        callsite_plan_free(&plan);
        callsite_plan_free(&read);
    }
    assert_in_range(kept, TRIALS, TRIALS * (CONTEXTS - 1));
    assert_true(folder_remove(folder));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(folding_keeps_counts_and_matches_its_plan)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
