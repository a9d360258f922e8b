/* Seeded properties of instrumentation profiles. Raw files are made here from the format's
 * description, since no compiler at hand writes every version, byte order and pointer size. */
#include "base/bytes.h"
#include "base/io/folder.h"
#include "base/io/path.h"
#include "base/io/printer.h"
#include "profile/format/indexed.h"
#include "profile/merge.h"
#include "profile/read.h"
#include "profile/twister.h"
#include "profile/write.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include <cmocka.h>

enum { FUNCTIONS = 90, MOST_COUNTERS = 9, FILES = 24 };

static const char *folder;
static struct twister twister;

static uint32_t below(uint32_t limit)
{
    return twister_below(&twister, limit);
}

static uint64_t any_magnitude(unsigned bits)
{
    return ((uint64_t)twister_next(&twister) << 32 | twister_next(&twister)) >> (63 - below(bits));
}

struct target {
    unsigned version, pointer_size;
    bool big_endian;
};

/* One run of a made-up binary. Function i has 1 + (i + variant) % MOST_COUNTERS counters if i is
 * below 3, and every fifth has a call site. */
struct run {
    unsigned variant;
    uint64_t base;  /* where it was loaded */
    bool scattered; /* as if some functions were in another library */
    uint64_t counters[FUNCTIONS][MOST_COUNTERS];
    struct value calls[FUNCTIONS][3]; /* a function's number, or above them all if unknown */
};

static size_t counter_count(const struct run *run, size_t function)
{
    return 1 + (function + (function < 3 ? run->variant : 0)) % MOST_COUNTERS;
}

static uint64_t address_of(const struct run *run, uint64_t function)
{
    return run->base + 16 * function + (run->scattered && function % 2 ? run->base : 0);
}

static const char *name_of(size_t function)
{
    static const char *names[FUNCTIONS];
    if (!names[function])
        names[function] = text_format("function_%0*zu", (int)function * 2, function);
    return names[function];
}

static uint64_t hash_of(size_t function)
{
    return name_hash(name_of(function), strlen(name_of(function)));
}

static struct run make_run(unsigned variant)
{
    struct run run = {
        .variant = variant, .base = 4096 * (1 + (uint64_t)below(1000)), .scattered = !below(4)};
    for (size_t i = 0; i < FUNCTIONS; i++) {
        for (size_t j = 0; j < MOST_COUNTERS; j++)
            run.counters[i][j] = below(3) ? any_magnitude(40) : 0;
        for (size_t j = 0; j < 3; j++)
            run.calls[i][j] =
                (struct value){(below(3) ? 0 : FUNCTIONS) + 3 * below(4) + j, 1 + below(4)};
    }
    return run;
}

static void put(struct buffer *file, const struct target *target, uint64_t number, size_t size)
{
    uint8_t *bytes = buffer_extend(file, size);
    for (size_t i = 0; i < size; i++)
        bytes[target->big_endian ? size - 1 - i : i] = (uint8_t)(number >> 8 * i);
}

static void align(struct buffer *file, size_t size)
{
    buffer_add(file, "\0\0\0\0\0\0\0", -file->size % size);
}

static void put_records(struct buffer *file, const struct target *target, const struct run *run,
                        uint64_t counters_at)
{
    for (size_t i = 0, start = file->size; i < FUNCTIONS;
         counters_at += 8 * counter_count(run, i++)) {
        uint64_t pointer = counters_at - (target->version >= 8 ? file->size - start : 0);
        put(file, target, hash_of(i), 8);
        put(file, target, 1000 + i, 8);
        put(file, target, pointer, target->pointer_size);
        for (int extra = (target->version >= 9) + (target->version >= 11); extra--;)
            put(file, target, 0, target->pointer_size);
        put(file, target, address_of(run, i), target->pointer_size);
        put(file, target, run->base, target->pointer_size);
        put(file, target, counter_count(run, i), 4);
        put(file, target, i % 5 == 0, 2);
        put(file, target, 0, target->version >= 10 ? 6 : 2);
        put(file, target, 0, target->version >= 9 ? 4 : 0);
        align(file, 8);
    }
}

static void put_values(struct buffer *file, const struct target *target, const struct run *run)
{
    for (size_t i = 0; i < FUNCTIONS; i += 5) {
        const uint32_t header[] = {72, 1, VALUE_CALL_TARGET, 1};
        for (size_t j = 0; j < COUNT(header); j++)
            put(file, target, header[j], 4);
        buffer_add(file, "\3\0\0\0\0\0\0", 8);
        for (size_t j = 0; j < 3; j++) {
            put(file, target, address_of(run, run->calls[i][j].value), 8);
            put(file, target, run->calls[i][j].count, 8);
        }
    }
}

static const char *write_raw(const char *name, const struct target *target, const struct run *run)
{
    struct buffer file = {0}, names = {0};
    struct name list[FUNCTIONS];
    uint64_t counters = 0, delta = target->version >= 8 ? (uint64_t)-65536 : run->base;
    for (size_t i = 0; i < FUNCTIONS; i++) {
        list[i] = (struct name){name_of(i * 7 % FUNCTIONS), strlen(name_of(i * 7 % FUNCTIONS))};
        counters += counter_count(run, i);
    }
    names_pack(&names, list, FUNCTIONS);
    /* Each word of the header, after the first version that has it. */
    const uint64_t header[][2] = {
        {5, target->pointer_size == 8 ? 0xff6c70726f667281 : 0xff6c70726f665281},
        {5, PROFILE_IR | target->version},
        {7, 0},
        {5, FUNCTIONS},
        {5, 0},
        {5, counters},
        {5, 0},
        {9, 0},
        {9, 0},
        {11, 0},
        {11, 0},
        {11, 0},
        {5, names.size},
        {5, delta},
        {9, 0},
        {5, 0},
        {10, 0},
        {10, 0},
        {5, 1},
        {target->version == 6 ? 6 : 99, 0},
    };
    for (size_t i = 0; i < COUNT(header); i++)
        put(&file, target, header[i][1], target->version >= header[i][0] ? 8 : 0);
    put_records(&file, target, run, delta);
    for (size_t i = 0; i < FUNCTIONS; i++)
        for (size_t j = 0; j < counter_count(run, i); j++)
            put(&file, target, run->counters[i][j], 8);
    buffer_add(&file, names.bytes, names.size);
    align(&file, 8);
    put_values(&file, target, run);
    const char *path = path_join(folder, name);
    assert_true(file_write(path, file.bytes, file.size, OUTPUT_CACHED));
    buffer_free(&file);
    buffer_free(&names);
    return path;
}

static struct buffer written(const struct profile *profile)
{
    struct buffer bytes = {0};
    const char *path = path_join(folder, "written");
    assert_true(profile_write(profile, path, &(struct write_options){.version = 13}) &&
                file_read(path, &bytes));
    return bytes;
}

static void assert_written_as(const struct profile *profile, const struct buffer *expected)
{
    struct buffer bytes = written(profile);
    assert_int_equal(bytes.size, expected->size);
    assert_memory_equal(bytes.bytes, expected->bytes, bytes.size);
    buffer_free(&bytes);
}

static void add_run(struct profile *sum, struct run run, uint64_t weight)
{
    for (size_t i = 0; i < FUNCTIONS; i++) {
        for (size_t j = 0; j < 3; j++)
            run.calls[i][j].value =
                run.calls[i][j].value < FUNCTIONS ? hash_of(run.calls[i][j].value) : 0;
        profile_add(sum,
                    &(struct record){.name = name_of(i),
                                     .name_length = strlen(name_of(i)),
                                     .name_hash = hash_of(i),
                                     .hash = 1000 + i,
                                     .counters = run.counters[i],
                                     .counter_count = counter_count(&run, i),
                                     .sites = &(struct site){run.calls[i], 3, 3},
                                     .site_counts = {i % 5 == 0}},
                    weight);
    }
}

static void ignore(void *context, const struct merge_verdict *verdict)
{
    (void)context;
    assert_int_equal(verdict->outcome, MERGE_ADDED);
}

static void assert_merges_to(const struct merge_input *inputs, size_t count, unsigned threads,
                             const struct buffer *expected)
{
    struct merger *merger = merger_new(&(struct merge_options){.threads = threads});
    merger_add_all(merger, inputs, count / 2, ignore, NULL);
    merger_profile(merger); /* A snapshot must not disturb the sums. */
    merger_add_all(merger, inputs + count / 2, count - count / 2, ignore, NULL);
    assert_written_as(merger_profile(merger), expected);
    merger_free(merger);
}

static void every_raw_version_and_target_reads_alike(void **state)
{
    (void)state;
    struct run runs[3] = {make_run(0), make_run(0), make_run(0)};
    struct profile sum = {.flags = PROFILE_IR};
    for (size_t i = 0; i < COUNT(runs); i++)
        add_run(&sum, runs[i], 1);
    struct buffer expected = written(&sum);
    for (unsigned choice = 4 * 5; choice < 4 * 12; choice++) {
        struct target target = {choice / 4, choice & 1 ? 4 : 8, choice & 2};
        struct merge_input inputs[COUNT(runs)];
        for (size_t i = 0; i < COUNT(runs); i++)
            inputs[i] =
                (struct merge_input){write_raw(text_format("%zu", i), &target, &runs[i]), 1};
        assert_merges_to(inputs, COUNT(runs), 1, &expected);
    }
    buffer_free(&expected);
    profile_free(&sum);
}

/* With `variants` above 1, the inputs clash, and their order decides which record stays. */
static void check_merge(unsigned variants, unsigned weight_bits)
{
    struct profile sum = {.flags = PROFILE_IR};
    struct merge_input inputs[FILES];
    for (size_t i = 0; i < FILES; i++) {
        struct run run = make_run(below(variants));
        struct target target = {below(2) ? 10 : 8, 8, false};
        inputs[i] = (struct merge_input){write_raw(text_format("%zu", i), &target, &run),
                                         1 + any_magnitude(weight_bits)};
        add_run(&sum, run, inputs[i].weight);
    }
    struct buffer expected = written(&sum);
    for (unsigned threads = 1; threads <= 5; threads++) {
        assert_merges_to(inputs, FILES, threads, &expected);
        for (size_t i = 1; variants == 1 && i < FILES; i++) {
            struct merge_input *other = &inputs[below(i + 1)], held = *other;
            *other = inputs[i];
            inputs[i] = held;
        }
    }
    buffer_free(&expected);
    profile_free(&sum);
}

static void order_and_threads_do_not_change_a_merge(void **state)
{
    (void)state;
    check_merge(1, 3);
    check_merge(1, 28); /* Some counts saturate. */
    check_merge(3, 3);
}

static struct profile random_profile(void)
{
    struct profile profile = {.flags = PROFILE_IR};
    for (size_t n = 1 + below(200); n--;) {
        uint64_t counters[MOST_COUNTERS];
        uint8_t bitmap[11];
        struct value values[4];
        for (size_t i = 0; i < MOST_COUNTERS; i++)
            counters[i] = any_magnitude(50);
        for (size_t i = 0; i < sizeof bitmap; i++)
            bitmap[i] = (uint8_t)below(256);
        for (size_t i = 0; i < COUNT(values); i++)
            values[i] = (struct value){any_magnitude(64), any_magnitude(64)};
        size_t function = below(FUNCTIONS);
        struct site sites[2] = {{values, below(3), 0}, {values + 2, below(3), 0}};
        profile_add(&profile,
                    &(struct record){.name = name_of(function),
                                     .name_length = strlen(name_of(function)),
                                     .name_hash = hash_of(function),
                                     .hash = any_magnitude(60),
                                     .counters = counters,
                                     .counter_count = 1 + below(MOST_COUNTERS),
                                     .bitmap = bitmap,
                                     .bitmap_size = below(sizeof bitmap),
                                     .sites = sites,
                                     .site_counts = {0, below(3)}},
                    1);
    }
    return profile;
}

static void assert_summary_fits(const struct profile *profile, const char *path)
{
    struct indexed_summary summaries[INDEXED_PASSES];
    struct profile found = {0};
    assert_true(indexed_read(&found, summaries, path));
    assert_int_equal(found.records.count, profile->records.count);
    assert_int_equal(summaries[0].totals.total, profile_total(profile));
    profile_free(&found);
}

static void every_written_format_reads_back(void **state)
{
    (void)state;
    const char *path = path_join(folder, "round");
    for (unsigned round = 0; round < 27; round++) {
        struct profile profile = random_profile(), again = {0};
        struct write_options options = {.version = INDEXED_OLDEST_WRITTEN + round % 9};
        bool text = options.version > INDEXED_NEWEST;
        assert_true((text ? profile_write_text : profile_write)(&profile, path, &options));
        assert_true(profile_read(&again, path));
        if (!text)
            assert_summary_fits(&profile, path);
        for (size_t i = 0; options.version < 11 && i < profile.records.count; i++)
            profile.records.at[i].bitmap_size = 0;
        struct buffer expected = written(&profile);
        assert_written_as(&again, &expected);
        buffer_free(&expected);
        profile_free(&profile);
        profile_free(&again);
    }
}

static void names_that_differ_in_trailing_nuls_stay_apart(void **state)
{
    (void)state;
    struct profile profile = {0}, again = {0};
    for (uint32_t i = 0; i < 40; i++)
        profile_add(&profile,
                    &(struct record){.name = "f\0\0\0",
                                     .name_length = 1 + i % 4,
                                     .name_hash = name_hash("f\0\0\0", 1 + i % 4),
                                     .hash = i,
                                     .counters = &(uint64_t){1},
                                     .counter_count = 1},
                    1);
    const char *path = path_join(folder, "nuls");
    struct buffer file = {0};
    assert_true(profile_write(&profile, path, &(struct write_options){0}) &&
                file_read(path, &file));
    /* The header's fifth word leads to the table, whose second is the number of names. */
    assert_int_equal(load64(file.bytes + load64(file.bytes + 32) + 8), 4);
    assert_true(profile_read(&again, path));
    assert_int_equal(profile_total(&again), 40);
    buffer_free(&file);
    profile_free(&profile);
    profile_free(&again);
}

static void cutoffs_match_their_definition(void **state)
{
    (void)state;
    for (unsigned bits = 1; bits < 54; bits += 4) {
        uint64_t counts[500];
        for (size_t i = 0; i < COUNT(counts); i++)
            counts[i] = i && !below(4) ? counts[below(i)] : any_magnitude(bits);
        struct summary_cutoff cutoffs[SUMMARY_CUTOFFS];
        summary_default_cutoffs(cutoffs);
        uint64_t total = summarize_counts(counts, COUNT(counts), cutoffs, SUMMARY_CUTOFFS).total;
        for (const struct summary_cutoff *c = cutoffs; c < cutoffs + SUMMARY_CUTOFFS; c++) {
            uint64_t above = 0, equal = 0, blocks = 0;
            for (size_t i = 0; i < COUNT(counts); i++) {
                above += counts[i] > c->least_count ? counts[i] : 0;
                equal += counts[i] == c->least_count ? counts[i] : 0;
                blocks += counts[i] >= c->least_count;
            }
            uint64_t wanted = (uint64_t)((__uint128_t)total * c->cutoff / SUMMARY_SCALE);
            assert_true(above < wanted && above + equal >= wanted);
            assert_int_equal(c->blocks, blocks);
        }
    }
}

static void fast_hashes_and_digits_match_the_libraries(void **state)
{
    (void)state;
    char text[300];
    struct name names[sizeof text];
    uint64_t hashes[sizeof text];
    for (size_t i = 0; i < sizeof text; i++) {
        text[i] = (char)below(256);
        names[i] = (struct name){text, i * 7 % sizeof text};
    }
    name_hash_many(names, COUNT(names), hashes);
    for (size_t i = 0; i < COUNT(names); i++)
        assert_int_equal(hashes[i], name_hash(text, names[i].length));
    for (size_t i = 0; i < 20000; i++) {
        char found[DECIMAL_MAX + 1];
        uint64_t number = any_magnitude(64);
        *store_decimal(found, number) = '\0';
        snprintf(text, sizeof text, "%" PRIu64, number);
        assert_string_equal(found, text);
    }
}

static void a_mapped_file_that_shrinks_is_an_error(void **state)
{
    (void)state;
    enum { SIZE = 1 << 20 };
    const char *path = path_join(folder, "shrinking");
    const off_t lengths[] = {0, SIZE / 2, SIZE - 1};
    char *ones = memset(xmalloc(SIZE), 1, SIZE);
    for (size_t i = 0; i < COUNT(lengths); i++) {
        struct input input;
        assert_true(file_write(path, ones, SIZE, OUTPUT_CACHED));
        assert_true(input_open(&input, path) && input_intact(&input));
        assert_int_equal(truncate(path, lengths[i]), 0);
        assert_int_equal(input.bytes[SIZE - 1], 0);
        assert_false(input_intact(&input));
        input_close(&input);
    }
    free(ones);
}

static int seed(void **state)
{
    (void)state;
    twister_seed(&twister, 1);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(every_raw_version_and_target_reads_alike, seed),
        cmocka_unit_test_setup(order_and_threads_do_not_change_a_merge, seed),
        cmocka_unit_test_setup(every_written_format_reads_back, seed),
        cmocka_unit_test(names_that_differ_in_trailing_nuls_stay_apart),
        cmocka_unit_test_setup(cutoffs_match_their_definition, seed),
        cmocka_unit_test_setup(fast_hashes_and_digits_match_the_libraries, seed),
        cmocka_unit_test_setup(a_mapped_file_that_shrinks_is_an_error, seed),
    };
    folder = folder_make_temporary();
    int failed = !folder || cmocka_run_group_tests(tests, NULL, NULL);
    return !(folder && folder_remove(folder)) || failed;
}
