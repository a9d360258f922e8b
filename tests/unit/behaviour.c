/* Plants faults in a made-up program's output, amid all that varies from run to run. */
#include "same/behaviour/behaviour.h"
#include "base/io/file.h"
#include "base/io/folder.h"
#include "base/io/path.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include <cmocka.h>

enum fault {
    FAULT_NONE,
    FAULT_DIGIT,
    FAULT_MISSING_LINE,
    FAULT_EXTRA_LINE,
    FAULT_ORDER,
    FAULT_STATUS,
    FAULT_FILE,
    FAULT_BINARY_FILE,
    FAULT_LOG,
    FAULT_NAMELESS_FILE,
    FAULT_MISSING_FILE,
    FAULTS,
};

enum { SEEDS = 24, LINE_KINDS = 14 };

static const char *scratch, *tree, *out;

struct program {
    unsigned seed;   /* decides what is steady */
    unsigned chance; /* goes on from run to run */
    size_t lines;
    bool parallel;
    enum fault fault;
    const char *texts[2]; /* or: the candidate's whole output, and the baseline's */
    struct behaviour *behaviour;
    unsigned runs;
};

static int pick(unsigned *state, int count)
{
    return rand_r(state) / 7 % count;
}

static const char *random_name(unsigned *chance, const char *letters)
{
    static char name[7];
    for (size_t i = 0; i + 1 < sizeof name; i++)
        name[i] = letters[pick(chance, (int)strlen(letters))];
    return name;
}

/* Each has a result, and most have something beside it that must not count. */
static char *make_line(int kind, int index, int result, bool baseline, unsigned *chance)
{
    int any = pick(chance, 30000);
    switch (kind) {
    case 0:
        return text_format("case %d: sum %d of 400\n", index, result);
    case 1:
        return text_format("rounds=%d pid=%d\n", result, any);
    case 2:
        return text_format("test_%d gave %d in %s\n", index, result, baseline ? "0.01s" : "0.00s");
    case 3:
        return text_format("hash %d %*s\n", result, 12, baseline ? "12 ms" : "980 us");
    case 4:
        return text_format("block %d at 0x7f%010x\n", result, any * 4096);
    case 5:
        return text_format("127.0.0.1:%d answered %d\n", 1024 + any, result);
    case 6:
        return text_format("wrote /tmp/tmp%s/a.txt, %d rows\n", random_name(chance, "abcdefgh_3"),
                           result);
    case 7:
        return text_format("[%s] value %d\n", baseline ? "GCC 12.2.0" : "Debian Clang 22.1.8 (1~b)",
                           result);
    case 8:
        return text_format("%.*s%d items, %d items/s\n", 5 * pick(chance, 4), "10 %\r50 %\r90 %\r",
                           result, baseline ? 1000 : 2000);
    case 9:
        return text_format("session %s counted %d\n", random_name(chance, "bcdfghjkqvwxz"), result);
    case 10:
        return text_format("%d,%d,%d.%03d\n", index, result, any / 1000, any % 1000);
    case 11:
        return text_format("Total duration: %d sec; %d passed\n", baseline, result);
    case 12:
        return text_format("Score: %d with %d nodes\n", baseline ? 100 : 130, result);
    default:
        return text_format("{\"result\": %d.5, \"elapsed_ms\": %d}\n", result, baseline ? 3 : 2);
    }
}

static void write_stream(struct program *program, bool baseline, enum fault fault)
{
    unsigned steady = program->seed;
    size_t count = program->lines, victim = (size_t)pick(&steady, (int)count - 1);
    const char **lines = calloc(count, sizeof *lines);
    for (size_t i = 0; i < count; i++) {
        int kind = pick(&steady, LINE_KINDS), result = 100 + 10 * (int)i + pick(&steady, 8);
        /* A long output is steady for the most part. */
        kind = count > 1000 && i % 500 ? 0 : kind;
        result += fault == FAULT_DIGIT && i == victim;
        lines[i] = make_line(kind, (int)i, result, baseline, &program->chance);
    }
    if (fault == FAULT_MISSING_LINE)
        lines[victim] = "";
    if (fault == FAULT_EXTRA_LINE)
        lines[victim] = text_format("%swarning: table is full\n", lines[victim]);
    for (size_t i = 0; i + 1 < count; i++) {
        bool shuffled = program->parallel && pick(&program->chance, 4) == 0;
        if (shuffled || (fault == FAULT_ORDER && i == victim)) {
            const char *line = lines[i];
            lines[i] = lines[i + 1];
            lines[i + 1] = line;
        }
    }
    FILE *file = fopen(out, "w");
    for (size_t i = 0; i < count; i++)
        fputs(lines[i], file);
    assert_int_equal(fclose(file), 0);
    free(lines);
}

static void write_files(struct program *program, enum fault fault)
{
    int any = pick(&program->chance, 30000);
    const char *table = text_format("# run %d\nmean,%d\n", any, 41 + (fault == FAULT_FILE));
    assert_true(file_write_text(path_join(tree, "table.csv"), table));
    if (fault != FAULT_MISSING_FILE)
        assert_true(file_write_text(path_join(tree, "done"), "yes\n"));
    int image[64] = {[2] = any, [40] = 7 + (fault == FAULT_BINARY_FILE)};
    assert_true(file_write(path_join(scratch, "image.bin"), image, sizeof image, OUTPUT_CACHED));
    const char *entry = text_format("[%d] checked %d\n", any, 12 + (fault == FAULT_LOG));
    assert_true(file_append(path_join(tree, "run.log"), entry, strlen(entry)));
    assert_true(file_write_text(text_format("%s/part.%u", tree, program->runs),
                                fault == FAULT_NAMELESS_FILE ? "total 6\n" : "total 5\n"));
}

static const struct strings *tree_files(void)
{
    static struct strings files;
    files.count = 0;
    assert_true(folder_files(tree, &files));
    return &files;
}

static struct observation *run(void *context, bool baseline)
{
    struct program *program = context;
    enum fault fault = baseline ? FAULT_NONE : program->fault;
    program->runs++;
    behaviour_begin(program->behaviour, tree_files());
    if (program->texts[0]) {
        assert_true(file_write_text(out, program->texts[baseline]));
    } else {
        write_stream(program, baseline, fault);
        if (program->fault == FAULT_NONE || program->fault >= FAULT_FILE)
            write_files(program, fault);
    }
    return behaviour_end(program->behaviour, tree_files(), fault == FAULT_STATUS, out, NULL);
}

static struct behaviour_verdict judge(struct program program)
{
    struct behaviour_options options = {
        .name = "the training",
        .command = text_format("./app >%s/image.bin", scratch),
        .store = path_join(scratch, "store"),
        .root = tree,
        .threads = program.parallel,
    };
    strings_add(&options.scores, "Score: +([0-9]+)");
    assert_true(folder_renew(tree));
    assert_true(file_write_text(path_join(tree, "run.log"), "from an earlier day\n"));
    program.behaviour = behaviour_open(&options);
    struct behaviour_verdict verdict;
    assert_true(behaviour_judge(program.behaviour, NULL, run, &program, &verdict));
    behaviour_close(program.behaviour);
    return verdict;
}

static void planted_faults_are_caught_and_nothing_else(void **state)
{
    (void)state;
    static const char *const named[FAULTS] = {
        [FAULT_STATUS] = "exit status is 1", [FAULT_FILE] = "'table.csv'",
        [FAULT_BINARY_FILE] = "byte 161 of", [FAULT_LOG] = "checked 13",
        [FAULT_NAMELESS_FILE] = "total 6",   [FAULT_MISSING_FILE] = "'done' is not written",
    };
    const char *wanted = getenv("SEEDS");
    for (unsigned seed = 1; seed <= (wanted ? strtoul(wanted, NULL, 10) : SEEDS); seed++) {
        for (enum fault fault = 0; fault < FAULTS; fault++) {
            struct program program = {seed * 7919, seed,
                                      seed == 5 || seed == 12 ? 12000 : 8 + seed % 60, seed % 2,
                                      .fault = fault};
            if ((program.parallel && fault == FAULT_ORDER) || (seed > 2 && named[fault]))
                continue;
            struct behaviour_verdict verdict = judge(program);
            const char *said = verdict.difference ? verdict.difference : "";
            if (fault == FAULT_NONE
                    ? *said
                    : !strstr(said, named[fault] ? named[fault] : "standard output"))
                fail_msg("seed %u, fault %d: '%s'", seed, fault, said);
            if (fault == FAULT_NONE)
                assert_int_equal(verdict.compared, 6);
        }
    }
}

static const char *difference(const char *baseline, const char *candidate)
{
    return judge((struct program){.texts = {candidate, baseline}}).difference;
}

static const char *today(const char *format, time_t earlier)
{
    char text[64];
    time_t moment = time(NULL) - earlier;
    return text_copy(text, strftime(text, sizeof text, format, localtime(&moment)));
}

static void measurements_that_seem_steady_do_not_count(void **state)
{
    (void)state;
    const char *const pairs[][2] = {
        {"Ran 12 tests in 0.002s\n\nOK\n", "Ran 12 tests in 0.001s\n\nOK\n"},
        {"[  OK  ] A.b (1 ms)\n", "[  OK  ] A.b (0 ms)\n"},
        {"real\t1m0.010s\nuser 0.01\n", "real\t0m59.9s\nuser 0.00\n"},
        {"took 1 min 2 sec\n", "took 59 seconds\n"},
        {"0.01user 0.00system 0:00.01elapsed 100%CPU (0avgtext+0avgdata 1200maxresident)k\n",
         "0.00user 0.01system 0:00.00elapsed 75%CPU (0avgtext+0avgdata 1400maxresident)k\n"},
        {"SET: rps=0.0 (overall: 0.0) avg_msec=-nan\r   \rSET: 333333.33 requests per second, "
         "p50=0.1 msec\n",
         "SET: inf requests per second, p50=0.087 msec\n"},
        {"Requests/sec:  90000.00\nTransfer/sec:    999.00KB\n",
         "Requests/sec: 100000.00\nTransfer/sec:      1.10MB\n"},
        {"1,024,000 ops/s\n", "998 ops/s\n"},
        {"at 5 MB/s\nat 5 MB/s\nat 5 MB/s\ndone\n", "at 8 MB/s\nat 8 MB/s\ndone\n"},
        {"Benchmark   Time      CPU  Iterations\n-------\nBM_a     0.25 ns  0.25 ns  1000000000\n",
         "Benchmark   Time      CPU  Iterations\n--------\nBM_a     0.21 ns  0.21 ns   "
         "900000000\n"},
        {"name,result,seconds\na,12,0.02\nb,13,0.01\n",
         "name,result,seconds\na,12,0.01\nb,13,0.01\n"},
        {"Python 3.11.2 (main, Mar 13 2023, 12:18:29) [GCC 12.2.0]\n",
         "Python 3.11.2 (main, Mar 13 2023, 12:18:29) [Clang 22.1.8 (1~deb12u1)]\n"},
        {"built with gcc (Debian 12.2.0-14) 12.2.0\n", "built with Debian clang version 22.1.8\n"},
        {"compiler: 12.2.0\n", "compiler: Debian Clang 22.1.8 (++2026+abc-1~exp1)\n"},
        {"gcc_version:12.2.0\n", "gcc_version:4.2.1\n"},
        {"built on Mar  3 2020 at 07:15:00\n", "built on Mar  4 2020 at 07:16:30\n"},
        {today("app 1.0 (%b %e %Y, %T)\n", 600), today("app 1.0 (%b %e %Y, %T)\n", 0)},
        {today("%FT%TZ ready\n", 5), today("%FT%TZ ready\n", 0)},
        {"bits=64 build=c89c70d1d28059e4\n", "bits=64 build=01ab70d1d2805977\n"},
        {"peak memory: 2 MB\n", "peak memory: 3 MB\n"},
        {"0:00:01 load avg: 0.00 [1/8] a\n", "0:00:00 load avg: 0.08 [1/8] a\n"},
        {"main is at 0x401126\n", "main is at 0x2016f0\n"},
    };
    for (size_t i = 0; i < COUNT(pairs); i++) {
        const char *said = difference(pairs[i][0], pairs[i][1]);
        if (said)
            fail_msg("%s", said);
    }
}

static void results_that_look_like_measurements_count(void **state)
{
    (void)state;
    const char *const pairs[][2] = {
        {"rounds=512\n", "rounds=2\n"},
        {"sum 12 of 400 in 0.01s\n", "sum 12 of 401 in 0.01s\n"},
        {"pi 3.14159 (0.01 s)\n", "pi 3.14158 (0.00 s)\n"},
        {"simulated 120 s\n", "simulated 121 s\n"},
        {"the ball lands after 1.42784 s\n", "the ball lands after 1.42785 s\n"},
        {"time steps: 500\n", "time steps: 499\n"},
        {"accuracy 97.5%\n", "accuracy 97.4%\n"},
        {"wrote 4096 bytes\n", "wrote 4095 bytes\n"},
        {"checksum 0xdeadbeef\n", "checksum 0xdeadbeee\n"},
        {"easter is on 1999-04-04\n", "easter is on 1999-04-05\n"},
        {"took 111 steps\n", "took 112 steps\n"},
        {"sum 42 ops/s: 900\n", "sum 43 ops/s: 900\n"},
        {"user 42\n", "user 43\n"},
        {"gcc 12.2.0 3.5\n", "clang 22.1.8 3.6\n"},
        {"name,result,seconds\na,12,0.02\n", "name,result,seconds\na,13,0.02\n"},
        {"x = 0.5\n", "x = -0.5\n"},
        {"x = 0.5\n", "x = nan\n"},
        {"accepted\n", "rejected\n"},
        {"a\n  b\n", "a\nb\n"},
        {"a\n", "a"},
        {"", "oops\n"},
        {"ok (0.01s)\nok (0.01s)\n", "ok (0.01s)\n"},
        {"1\r2\r3\r", "1\r2\r4\r"},
    };
    for (size_t i = 0; i < COUNT(pairs); i++)
        if (!difference(pairs[i][0], pairs[i][1]))
            fail_msg("missed: %s", pairs[i][1]);
}

static void a_difference_shows_both_lines(void **state)
{
    (void)state;
    assert_string_equal(difference("start\nsum 12\n", "start\nsum 13\033\n"),
                        "the training: line 2 of standard output is 'sum 13\\x1b', and the "
                        "baseline's is 'sum 12'");
    assert_string_equal(difference("a\nb\n", "a\n"),
                        "the training: standard output lacks the baseline's line 2, 'b'");
}

static void a_long_line_is_compared_to_its_end(void **state)
{
    (void)state;
    struct buffer line = {0};
    for (int i = 0; i < 50000; i++)
        buffer_printf(&line, "%d ", i);
    const char *middle = buffer_finish(&line), *baseline = text_format("12 ms %s 7", middle);
    assert_null(difference(baseline, text_format("980 us %s 7", middle)));
    assert_non_null(strstr(difference(baseline, text_format("980 us %s 8", middle)), "49999  8'"));
}

static void threads_may_tear_lines_but_not_change_them(void **state)
{
    (void)state;
    struct program program = {.parallel = true,
                              .texts = {"job 1job 2: 7\n: 5\n", "job 1: 5\njob 2: 7\n"}};
    assert_null(judge(program).difference);
    program.texts[0] = "job 1job 2: 8\n: 5\n";
    assert_non_null(judge(program).difference);
    program.texts[0] = "job 1: 7\njob 2: 5\n";
    assert_non_null(judge(program).difference);
}

static void times_alone_are_nothing_to_compare(void **state)
{
    (void)state;
    assert_int_equal(judge((struct program){.texts = {"", ""}}).compared, 0);
    assert_int_equal(judge((struct program){.texts = {"took 0.1 s\n", "took 0.2 s\n"}}).compared,
                     0);
    assert_int_equal(judge((struct program){.texts = {"took 0.2 s\n", "took 0.2 s\n"}}).compared,
                     0);
    assert_int_equal(judge((struct program){.texts = {"7 in 0.1 s\n", "7 in 0.2 s\n"}}).compared,
                     1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(planted_faults_are_caught_and_nothing_else),
        cmocka_unit_test(measurements_that_seem_steady_do_not_count),
        cmocka_unit_test(results_that_look_like_measurements_count),
        cmocka_unit_test(a_difference_shows_both_lines),
        cmocka_unit_test(a_long_line_is_compared_to_its_end),
        cmocka_unit_test(threads_may_tear_lines_but_not_change_them),
        cmocka_unit_test(times_alone_are_nothing_to_compare),
    };
    scratch = folder_make_temporary();
    tree = path_join(scratch, "tree");
    out = path_join(scratch, "out");
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    folder_remove(scratch);
    return failed;
}
