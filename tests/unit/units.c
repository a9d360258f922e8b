#include "base/units.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

static void sizes_read_in_every_spelling(void **state)
{
    (void)state;
    uint64_t bytes;
    assert_true(parse_size("256M", &bytes) && bytes == 256 << 20);
    assert_true(parse_size("256 MiB", &bytes) && bytes == 256 << 20);
    assert_true(parse_size("1.5gb", &bytes) && bytes == 3 << 29);
    assert_true(parse_size("4096", &bytes) && bytes == 4096);
    assert_false(parse_size("", &bytes) || parse_size("-1", &bytes) || parse_size("1X", &bytes) ||
                 parse_size("1e3", &bytes) || parse_size("99999999999T", &bytes));
}

static void durations_add_their_parts(void **state)
{
    (void)state;
    double seconds;
    assert_true(parse_duration("1h30m", &seconds) && seconds == 5400);
    assert_true(parse_duration("10min", &seconds) && seconds == 600);
    assert_true(parse_duration("90", &seconds) && seconds == 90);
    assert_false(parse_duration("", &seconds) || parse_duration("1h30", &seconds) ||
                 parse_duration("soon", &seconds));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_read_in_every_spelling),
        cmocka_unit_test(durations_add_their_parts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
