/* Which start of a build command only configures. */
#include "engine/script.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

static void a_plain_start_is_split_off_and_the_shell_keeps_its_state(void **state)
{
    (void)state;
    static const char *const rows[][3] = {
        {"./configure -q && make -j$(nproc)", "./configure -q ", " make -j$(nproc)"},
        {"autoreconf -fi&&CC=gcc sh configure >log 2>&1&&make||x",
         "autoreconf -fi&&CC=gcc sh configure >log 2>&1", "make||x"},
        {"mkdir b && cd b && export A='x && y' && cmake .. && cd c && make",
         "mkdir b && cd b && export A='x && y' && cmake .. ",
         " cd b && export A='x && y' && cd c && make"},
        {"meson setup out && ninja -C out && ./configure && make", "meson setup out ",
         " ninja -C out && ./configure && make"},
        {"cmake -B b && cmake --build b && cmake --install b", "cmake -B b ",
         " cmake --build b && cmake --install b"},
    };
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        struct script script = script_split(rows[i][0]);
        assert_string_equal(script.configure, rows[i][1]);
        assert_string_equal(script.rest, rows[i][2]);
    }
}

static void anything_else_runs_whole(void **state)
{
    (void)state;
    static const char *const commands[] = {
        "./configure",
        "make && ./configure && make",
        ". ./env && ./configure && make",
        "./configure; make && make install",
        "./configure || true && make",
        "./configure | tee log && make",
        "./configure & wait && make",
        "(cd b && ../configure) && make",
        "cd $(mktemp -d) && ./configure && make",
        "./configure \"`echo \" && \"`\" && make",
        "./configure # && make",
        "./configure 'open && make",
        "./configure <<END && make\nyes\nEND",
        "meson compile -C out && make",
        "&& make",
    };
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++)
        assert_null(script_split(commands[i]).configure);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_plain_start_is_split_off_and_the_shell_keeps_its_state),
        cmocka_unit_test(anything_else_runs_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
