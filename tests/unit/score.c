#include "measure/score.h"
#include "base/io/file.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>

#include <cmocka.h>

static const char *file_with(const char *text)
{
    int fd = memfd_create("output", 0);
    assert_true(write_all(fd, text, strlen(text)));
    return text_format("/proc/self/fd/%d", fd);
}

/* 0 if the output has no score. */
static double score_of(const char *pattern, const char *output)
{
    pattern_list patterns = {0};
    score_list scores = {0};
    assert_true(score_pattern_add(&patterns, pattern, true));
    double value = scores_match(&patterns, LIST(file_with(output)), &scores) ? scores.at->value : 0;
    vec_free(&patterns);
    vec_free(&scores);
    return value;
}

static void assert_near(double found, double wanted)
{
    if (fabs(found - wanted) > wanted * 1e-9)
        fail_msg("found %.12g, wanted %.12g", found, wanted);
}

static void numbers_keep_their_separators_and_units(void **state)
{
    (void)state;
    assert_near(score_of("sec: +([0-9.]+)", "Requests/sec:  41234.56\n"), 41234.56);
    assert_near(score_of("sec: +([0-9.]+)", "Requests/sec: 1,041,234.5\r\n"), 1041234.5);
    assert_near(score_of("([0-9.]+) ops", "made 1,234,567 ops"), 1234567);
    assert_near(score_of("Req/Sec +([0-9.]+)", "  Req/Sec    12.50k   1.2k"), 12500);
    assert_near(score_of("Latency +([0-9.]+)", "  Latency   635.91us  0.89ms"), 635.91e-6);
    assert_near(score_of("Latency +([0-9.]+[mu]s)", "  Latency   1.02ms"), 1.02e-3);
    assert_near(score_of("took ([0-9,]+)", "took 2,5 s"), 2.5);
    assert_near(score_of("rate=([^ ]+)", "rate=1.5e+06 items"), 1.5e6);
    assert_near(score_of("([0-9.]+) MB/s", "\033[32m2 MB/s\033[0m"), 2 << 20);
    assert_near(score_of("total.*([0-9.]+) ops", "total: 1,012.75 ops"), 1012.75);
    assert_near(score_of("([0-9]+) sets", "7 sets"), 7);
}

static void several_matches_give_their_geometric_mean(void **state)
{
    (void)state;
    assert_near(
        score_of("([0-9.]+) requests", "rps=5\rSET: 100 requests\nrps=9\rGET: 400 requests\n"),
        200);
}

static void an_output_without_a_score_is_refused(void **state)
{
    (void)state;
    pattern_list patterns = {0};
    assert_near(score_of("rate ([0-9]+)", "no such line"), 0);
    assert_near(score_of("rate ([0-9]+)", "rate 0"), 0);
    assert_near(score_of("rate (.*)", "rate -5"), 0);
    assert_false(score_pattern_add(&patterns, "rate [0-9]+", true));
    assert_false(score_pattern_add(&patterns, "rate ([0-9]+", true));
    assert_false(score_pattern_add(&patterns, "rate (\\d+)", true));
}

static void assert_cases(const char *output)
{
    score_list scores = {0};
    scores_of_suite(file_with(output), &scores);
    assert_int_equal(scores.count, 2);
    assert_near(score_find(&scores, "BM_Map<int, int>/8")->value, 20e-9);
    assert_near(score_find(&scores, "BM_Sort")->value, 1.5e-3);
    vec_free(&scores);
}

static void google_benchmark_is_read_in_both_forms(void **state)
{
    (void)state;
    assert_cases("-----\nBenchmark                 Time             CPU   Iterations\n-----\n"
                 "BM_Map<int, int>/8     10.0 ns         9.9 ns     70000000 items=3 ns 4 ns 5\n"
                 "BM_Map<int, int>/8     40.0 ns         9.9 ns     70000000\n"
                 "BM_Map<int, int>/8_stddev  3.0 ns       1.0 ns            2\n"
                 "BM_Sort_median         1.50 ms         1.49 ms          3\n"
                 "BM_Broken ERROR OCCURRED: 'no'\n");
    assert_cases("{\n\"context\": {},\n\"benchmarks\": [\n"
                 "{\"name\": \"BM_Map<int, int>/8\", \"real_time\": 20, \"time_unit\": \"ns\"},\n"
                 "{\"name\": \"BM_Sort_cv\", \"real_time\": NaN, \"time_unit\": \"ms\"},\n"
                 "{\"name\": \"BM_Sort\", \"real_time\": 1.5e0, \"time_unit\": \"ms\"}]}\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_keep_their_separators_and_units),
        cmocka_unit_test(several_matches_give_their_geometric_mean),
        cmocka_unit_test(an_output_without_a_score_is_refused),
        cmocka_unit_test(google_benchmark_is_read_in_both_forms),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
