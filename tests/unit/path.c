#include "base/io/path.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

/* What is left of the text from where it names /src; "none" if it does not. */
static const char *mention(const char *text)
{
    const char *found = path_find_in_text(text, text, "/src");
    return found ? found : "none";
}

static void a_folder_is_found_where_a_path_starts_with_it(void **state)
{
    (void)state;
    assert_string_equal(mention("/src"), "/src");
    assert_string_equal(mention("TOP=/src\n"), "/src\n");
    assert_string_equal(mention("make -C '/src/lib'"), "/src/lib'");
    assert_string_equal(mention("cc -I../src -isystem/src/include"), "/src/include");
    assert_string_equal(mention("-Wl,-rpath,/usr/src:/src/lib"), "/src/lib");
    assert_string_equal(mention("cc @/src/options"), "/src/options");
    assert_string_equal(mention("file:///src/data"), "/src/data");
}

static void the_same_letters_in_another_path_are_not(void **state)
{
    (void)state;
    assert_string_equal(mention("./src/app ../src /usr/src lib/src /src2 /src.d"), "none");
    assert_string_equal(mention("$(top)/src ${top}/src $top/src @top@/src */src"), "none");
    assert_string_equal(mention("-I./src -Ilib/src -I$(top)/src my-lib/src"), "none");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_folder_is_found_where_a_path_starts_with_it),
        cmocka_unit_test(the_same_letters_in_another_path_are_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
