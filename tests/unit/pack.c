#include "repo/pack.h"
#include "base/io/file.h"
#include "base/io/folder.h"
#include "base/io/path.h"
#include "repo/entry.h"
#include "repo/generation.h"
#include "repo/layout.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>
#include <sys/resource.h>

#include <cmocka.h>

static const char *folder, *path;

static int make_repository(void **state)
{
    (void)state;
    folder = folder_make_temporary();
    path = repo_path(folder, "1.pack");
    return !repo_create(folder);
}

static int remove_repository(void **state)
{
    (void)state;
    return !folder_remove(folder);
}

static struct key key_of(unsigned number)
{
    return key_derive((struct key){0}, &number, sizeof number);
}

/* Each entry holds its own number. */
static enum store_status add_entries(unsigned first, unsigned count)
{
    struct batch batch = {0};
    for (unsigned number = first; number < first + count; number++) {
        struct entry entry = {key_of(number), ENTRY_CODE, .bytes = &number, .size = sizeof number};
        entry_pack(&entry, &batch.packed);
        batch_end_entry(&batch, entry.key);
    }
    enum store_status status = pack_add(path, &batch);
    batch_free(&batch);
    return status;
}

/* How many of these entries are found. None may be found with the wrong content. */
static unsigned count_found(unsigned first, unsigned count)
{
    generation_list list = generations_find(folder);
    struct buffer packed = {0}, scratch = {0};
    unsigned found = 0;
    for (unsigned number = first; list.count && number < first + count; number++) {
        struct entry entry = {.key = key_of(number)};
        if (generation_get(list.at, entry.key, &packed) != STORE_OK ||
            !entry_unpack(&entry, &packed, &scratch))
            continue;
        assert_memory_equal(entry.bytes, &number, sizeof number);
        found++;
    }
    buffer_free(&packed);
    buffer_free(&scratch);
    generations_free(&list);
    return found;
}

static enum store_status list_places(size_t *count)
{
    generation_list list = generations_find(folder);
    place_list places = {0};
    enum store_status status = generation_list_places(list.at, &places);
    *count = places.count;
    vec_free(&places);
    generations_free(&list);
    return status;
}

static void a_growing_table_keeps_every_entry_once(void **state)
{
    (void)state;
    for (unsigned first = 0; first < 10000; first += 100)
        assert_int_equal(add_entries(first, 150), STORE_OK);
    assert_int_equal(count_found(0, 11000), 10050);
    size_t count;
    assert_int_equal(list_places(&count), STORE_OK);
    assert_int_equal(count, 10050);
}

static void a_write_that_is_cut_short_anywhere_loses_nothing(void **state)
{
    (void)state;
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    enum store_status status = STORE_FAILED;
    for (rlim_t limit = 0; status != STORE_OK; limit += 499) {
        assert_true(folder_remove(path));
        assert_int_equal(add_entries(0, 60), STORE_OK);
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){limit, usual.rlim_max});
        status = add_entries(60, 200);
        setrlimit(RLIMIT_FSIZE, &usual);
        size_t count;
        assert_int_not_equal(status, STORE_DAMAGED);
        assert_int_equal(list_places(&count), STORE_OK);
        assert_int_equal(count_found(0, 60), 60);
        assert_int_equal(count_found(0, 260), count);
    }
}

/* Cuts the file, or overwrites a stretch with zeros, ones, noise or another stretch. */
static void write_damaged(const struct buffer *sound, unsigned short seed[3])
{
    struct buffer copy = {0};
    buffer_add(&copy, sound->bytes, sound->size);
    size_t size = 1 + nrand48(seed) % (1 << nrand48(seed) % 13);
    size_t start = nrand48(seed) % (copy.size - size), other = nrand48(seed) % (copy.size - size);
    long kind = nrand48(seed) % 5;
    for (size_t i = 0; kind < 4 && i < size; i++)
        copy.bytes[start + i] = (char)(long[]){0, -1, nrand48(seed), sound->bytes[other + i]}[kind];
    assert_true(file_write(path, copy.bytes, kind == 4 ? start : copy.size, OUTPUT_CACHED));
    buffer_free(&copy);
}

static void a_damaged_pack_takes_new_entries_or_is_refused(void **state)
{
    (void)state;
    struct buffer sound = {0};
    assert_int_equal(add_entries(0, 200), STORE_OK);
    assert_true(file_read(path, &sound));
    unsigned short seed[3] = {1};
    for (int round = 0; round < 200; round++) {
        write_damaged(&sound, seed);
        size_t count;
        list_places(&count);
        unsigned survivors = count_found(0, 200);
        enum store_status status = add_entries(200, 200);
        assert_int_not_equal(status, STORE_FAILED);
        assert_true(count_found(0, 200) >= survivors);
        assert_int_equal(count_found(200, 200), status == STORE_OK ? 200 : 0);
    }
    buffer_free(&sound);
}

static void damage_to_a_file_of_lmdb_is_survived(void **state)
{
    (void)state;
    struct buffer sound = {0};
    assert_true(file_read("tests/version-1/repo/v1/1.mdb", &sound));
    path = repo_path(folder, "1.mdb");
    unsigned short seed[3] = {2};
    unsigned noticed = 0;
    for (int round = 0; round < 1000; round++) {
        write_damaged(&sound, seed);
        size_t count;
        enum store_status status = list_places(&count);
        assert_int_not_equal(status, STORE_FAILED);
        noticed += status == STORE_DAMAGED;
    }
    assert_true(noticed > 100);
    buffer_free(&sound);
}

#define IN_REPOSITORY(test)                                                                        \
    cmocka_unit_test_setup_teardown(test, make_repository, remove_repository)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_REPOSITORY(a_growing_table_keeps_every_entry_once),
        IN_REPOSITORY(a_write_that_is_cut_short_anywhere_loses_nothing),
        IN_REPOSITORY(a_damaged_pack_takes_new_entries_or_is_refused),
        IN_REPOSITORY(damage_to_a_file_of_lmdb_is_survived),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
