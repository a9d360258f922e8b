/* Seeded properties of sample profiles, and of the estimate of flows. */
#include "base/io/folder.h"
#include "base/io/path.h"
#include "base/text.h"
#include "sample/format/read.h"
#include "sample/format/write.h"
#include "sample/infer/flow.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { SEEDS = 40 };

static uint64_t random_state;
static const char *folder;

static uint64_t pick(uint64_t limit)
{
    random_state = random_state * 6364136223846793005 + 1442695040888963407;
    return (random_state >> 33) % limit;
}

static struct sample_name *pick_name(struct sample_profile *profile)
{
    static const char *const names[] = {"f", "g", "_ZN1a1bEv", "a::b<int, 2>", "file.c:h", "é"};
    const char *name = names[pick(COUNT(names))];
    return sample_name(profile, name, strlen(name));
}

/* Its total is the sum of its lines, as gcov needs. */
static struct sample_function *pick_function(struct sample_profile *profile, int depth)
{
    struct arena *arena = &profile->arena;
    struct sample_function *function = function_new(arena, pick_name(profile));
    for (uint64_t i = pick(12); i; i--) {
        struct sample_entry entry = {sample_place(pick(6) * 13107, pick(3)), NULL, {0}};
        if (depth < 3 && pick(4) == 0) {
            entry.callee = pick_function(profile, depth + 1);
            entry.name = entry.callee->name;
            function->total += entry.callee->total;
            list_append(arena, &function->inlinees, entry);
            continue;
        }
        function->total += entry.count = pick(1000) << pick(40);
        list_append(arena, &function->lines, entry);
        for (uint64_t j = pick(3); j; j--)
            list_append(arena, &function->calls,
                        (struct sample_entry){entry.place, pick_name(profile), {pick(4)}});
    }
    function_settle(arena, function);
    return function;
}

static const char *write_random(const char *name, enum sample_encoding encoding)
{
    struct sample_profile profile = {0};
    for (uint64_t i = 1 + pick(8); i; i--) {
        struct sample_function *function = pick_function(&profile, 0);
        function->head = pick(100);
        function_add(&profile.arena, sample_function(&profile, function->name), function, 1);
    }
    const char *path = path_join(folder, name);
    assert_true(sample_write(&profile, &(struct sample_format){.encoding = encoding}, path));
    sample_free(&profile);
    return path;
}

static const char *merged(const struct merge_input *inputs, size_t count,
                          struct sample_format format)
{
    const char *path = path_join(folder, "merged");
    assert_true(sample_merge(&(struct sample_merge_options){
        .inputs = inputs, .input_count = count, .output = path, .format = format}));
    return path;
}

static const char *as_text(const struct merge_input *inputs, size_t count)
{
    struct buffer text = {0};
    assert_true(
        file_read(merged(inputs, count, (struct sample_format){.encoding = SAMPLE_TEXT}), &text));
    return buffer_finish(&text);
}

static void every_encoding_round_trips(void **state)
{
    (void)state;
    static const struct sample_format formats[] = {
        {.encoding = SAMPLE_TEXT},           {.encoding = SAMPLE_BINARY},
        {.encoding = SAMPLE_GCOV},           {.encoding = SAMPLE_GCOV, .llvm = 22},
        {.compress = true, .vtables = true}, {.split_layout = true},
    };
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        random_state = seed;
        struct merge_input original = {write_random("original", SAMPLE_EXTBINARY), 1};
        const char *expected = as_text(&original, 1);
        for (size_t i = 0; i < COUNT(formats); i++)
            assert_string_equal(
                as_text(&(struct merge_input){merged(&original, 1, formats[i]), 1}, 1), expected);
    }
}

static void order_and_grouping_do_not_matter(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        random_state = seed;
        struct merge_input a = {write_random("a", pick(4)), 1}, b = {write_random("b", pick(4)), 3};
        struct merge_input c = {write_random("c", pick(4)), 1}, once = {b.path, 1};
        const char *expected = as_text((struct merge_input[]){a, b, c}, 3);
        assert_string_equal(as_text((struct merge_input[]){once, c, once, a, once}, 5), expected);
        struct merge_input part = {
            merged((struct merge_input[]){b, c}, 2, (struct sample_format){0}), 1};
        assert_string_equal(as_text((struct merge_input[]){part, a}, 2), expected);
    }
}

/* A loop around a choice: 1 -> 2 -> (3 | 4) -> 5 -> (2 | 6). */
static void flows_outvote_a_stall_and_fill_gaps(void **state)
{
    (void)state;
    static const struct edge edges[] = {
        {0, 1, EDGE_ONLY},  {1, 2, EDGE_ONLY}, {2, 3, EDGE_FALL},
        {2, 4, EDGE_TAKEN}, {3, 5, EDGE_ONLY}, {4, 5, EDGE_ONLY},
        {5, 2, EDGE_BACK},  {5, 6, EDGE_FALL}, {6, 0, EDGE_ONLY},
    };
    struct graph graph = {0};
    for (int i = 0; i < 7; i++)
        vec_push(&graph.nodes, (struct node){0});
    for (size_t i = 0; i < COUNT(edges); i++)
        vec_push(&graph.edges, edges[i]);
    /* The loop runs 1000 times and block 3 runs 900. Nothing is known of block 4, and a load in
     * block 5 takes fifty times its usual time. */
    static const struct evidence evidence[] = {
        {1, 50, 5, 4}, {2, 10000, 10, 6}, {3, 9000, 10, 6}, {5, 4000, 4, 4}, {5, 50000, 1, 0.5},
    };
    struct flow flow;
    flow_open(&flow, &graph);
    flow_estimate(&flow, evidence, COUNT(evidence));
    double counts[7];
    for (int i = 0; i < 7; i++)
        counts[i] = flow_count(&flow, i);
    assert_in_range(lround(counts[2]), 900, 1250);
    assert_in_range(lround(counts[4]), 50, 350);
    assert_in_range(lround(counts[6]), 8, 12);
    assert_true(fabs(counts[3] + counts[4] - counts[2]) < 1 && fabs(counts[5] - counts[2]) < 1);
    flow_close(&flow);
    graph_free(&graph);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_encoding_round_trips),
        cmocka_unit_test(order_and_grouping_do_not_matter),
        cmocka_unit_test(flows_outvote_a_stall_and_fill_gaps),
    };
    if (!(folder = folder_make_temporary()))
        return 1;
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    return !folder_remove(folder) || failures;
}
