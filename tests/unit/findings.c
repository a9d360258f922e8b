#include "report/findings.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

static struct report_candidate candidates[2];

/* A report in which the second of two candidates won with that gain. */
static struct report report_with(const char *goal, struct ratio gain)
{
    candidates[0] =
        (struct report_candidate){.name = "baseline", .text_bytes = 1000, .build_cpu_seconds = 10};
    candidates[1] = (struct report_candidate){.name = "cc pgo",
                                              .status = CANDIDATE_WINNER,
                                              .speedup = gain,
                                              .same = {.workloads = 1},
                                              .text_bytes = 700,
                                              .build_cpu_seconds = 12};
    return (struct report){
        .project = "app", .goal = goal, .gain = gain, .candidates = {candidates, 2, 2}};
}

static const char *headline(const char *goal, struct ratio gain)
{
    struct report report = report_with(goal, gain);
    return findings_of(&report).headline;
}

static void the_headline_claims_only_what_the_interval_shows(void **state)
{
    (void)state;
    struct ratio unclear = {1.2, 0.99, 1.4};
    assert_string_equal(headline("speed", (struct ratio){1.2, 1.1, 1.3}), "app runs 20.0% faster");
    assert_string_equal(headline("speed", (struct ratio){3, 2, 4}), "app runs 3.00 times as fast");
    assert_string_equal(headline("speed", unclear), "app shows no clear change in speed");
    assert_string_equal(headline("speed", (struct ratio){0}), "app was built, but not timed");
    assert_string_equal(headline("size", unclear), "app has 30.0% less code");
    assert_string_equal(headline("build-time", unclear), "app builds with 20.0% more CPU time");
}

static void a_slower_fixed_recipe_is_called_slower(void **state)
{
    (void)state;
    struct report report = report_with("speed", (struct ratio){0.9, 0.85, 0.95});
    report.steps_fixed = true;
    struct findings findings = findings_of(&report);
    assert_string_equal(findings.headline, "app runs 10.0% slower");
    assert_int_equal(findings.cautions.count, 1);
    assert_non_null(strstr(findings.cautions.at[0], "slower than the baseline"));
}

static void noise_is_named_when_it_may_hide_a_gain(void **state)
{
    (void)state;
    struct report report = report_with("speed", (struct ratio){0});
    candidates[0].status = CANDIDATE_WINNER;
    candidates[1].status = CANDIDATE_TIE;
    candidates[1].speedup = (struct ratio){1, 0.99, 1.01};
    assert_string_equal(findings_of(&report).headline, "app keeps its own build");
    assert_int_equal(findings_of(&report).cautions.count, 0);
    candidates[1].speedup = (struct ratio){1, 0.8, 1.25};
    assert_non_null(strstr(findings_of(&report).cautions.at[0], "less than about 25%"));
}

static void the_summary_says_what_was_shown_to_be_the_same(void **state)
{
    (void)state;
    struct report report = report_with("speed", (struct ratio){1.2, 1.1, 1.3});
    report.typed_compiler = "gcc-12";
    candidates[1].same = (struct sameness){.workloads = 3, .files = 2, .exports = 412};
    assert_string_equal(findings_of(&report).same, "same output on 3 workloads, same 412 exports");
    assert_non_null(strstr(findings_of(&report).detail, "switched from gcc-12"));
    candidates[1].same.workloads = 0;
    assert_non_null(strstr(findings_of(&report).cautions.at[0], "nothing could be compared"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_headline_claims_only_what_the_interval_shows),
        cmocka_unit_test(a_slower_fixed_recipe_is_called_slower),
        cmocka_unit_test(the_summary_says_what_was_shown_to_be_the_same),
        cmocka_unit_test(noise_is_named_when_it_may_hide_a_gain),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
