#include "runtime/gcda.h"
#include "base/diag.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define HEAD(runs) 0x67636461, 1, 2, 3, 0xa1000000, 8, (runs), 10 * (runs)
#define FUNCTION(identifier) 0x01000000, 12, (identifier), 0, 0
#define ABSENT_FUNCTION 0x01000000, 0
#define ARCS(first, second) 0x01a10000, 16, (first), 0, (second), 0
#define ZERO_ARCS 0x01a10000, (uint32_t)-16
#define VALUES(total, count) 0x01a70000, 16 + 16 * (count), (total), 0, (count), 0
#define PAIR(value, count) (value), 0, (count), 0
#define FIRST_CALL(rank) 0x01af0000, 8, (rank), 0
#define FILE_OF(words) ((struct gcda){words, COUNT(words)})

/* clang-format off */
static const uint32_t earlier[] = {
    HEAD(1),
    FUNCTION(1), ARCS(10, 1), VALUES(5, 2), PAIR(7, 3), PAIR(8, 2), FIRST_CALL(4),
    FUNCTION(2), ZERO_ARCS,
    FUNCTION(3), ARCS(6, 6),
    ABSENT_FUNCTION, 0};
static const uint32_t more[] = {
    HEAD(1),
    FUNCTION(1), ARCS(2, 0), VALUES(1, 1), PAIR(8, 1), FIRST_CALL(2),
    FUNCTION(2), ZERO_ARCS,
    ABSENT_FUNCTION,
    FUNCTION(4), ARCS(1, 2), 0};
static const uint32_t expected[] = {
    HEAD(4),
    FUNCTION(1), ARCS(16, 1), VALUES(8, 2), PAIR(8, 5), PAIR(7, 3), FIRST_CALL(2),
    FUNCTION(2), ZERO_ARCS,
    FUNCTION(3), ARCS(6, 6),
    FUNCTION(4), ARCS(3, 6), 0};
/* clang-format on */

static void each_kind_of_counter_adds_in_its_own_way(void **state)
{
    (void)state;
    uint32_t sum[COUNT(earlier) + COUNT(more) + 1];
    assert_int_equal(temper_gcda_add(sum, FILE_OF(earlier), FILE_OF(more), 3), COUNT(expected));
    assert_memory_equal(sum, expected, sizeof expected);
    assert_int_equal(temper_gcda_largest(FILE_OF(expected)), 16);
    assert_int_equal(temper_gcda_add(sum, (struct gcda){0}, FILE_OF(more), 1), COUNT(more));
    assert_memory_equal(sum, more, sizeof more);
}

static struct gcda damaged(struct gcda file, unsigned *seed)
{
    size_t count = rand_r(seed) % 4 ? file.count : 1 + (size_t)rand_r(seed) % file.count;
    uint32_t *words = memcpy(malloc(4 * count), file.at, 4 * count);
    for (int changes = rand_r(seed) % 3; changes; changes--)
        words[(size_t)rand_r(seed) % count] = file.at[(size_t)rand_r(seed) % file.count];
    return (struct gcda){words, count};
}

static void damage_never_overruns_the_room(void **state)
{
    (void)state;
    unsigned seed = 1;
    for (int round = 0; round < 50000; round++) {
        struct gcda a = damaged(FILE_OF(earlier), &seed), b = damaged(FILE_OF(more), &seed);
        size_t room = a.count + b.count + 1;
        uint32_t *sum = malloc(4 * room);
        assert_in_range(temper_gcda_add(sum, a, b, 2), 0, room);
        free(sum);
        free((void *)a.at);
        free((void *)b.at);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_of_counter_adds_in_its_own_way),
        cmocka_unit_test(damage_never_overruns_the_room),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
