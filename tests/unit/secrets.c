#include "base/secrets.h"
#include "base/text.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* Each has one place for a secret. */
static const char *const carriers[] = {
    "PGPASSWORD=%s ./app",
    "cd x&&A=\"%s\" ./app",
    "export A='%s'; ./app",
    "make -j8 LICENCE=%s all",
    "true\na= b=%s ./app",
    "/usr/bin/env -i low=%s ./app",
    "./app KEYS=%s db_password=''",
    "A=$(%s) ./app",
    "make CFLAGS=%s CC=gcc",
    "docker run --env=A=%s app",
    "./app --token=%s in",
    "./app --api-key %s in",
    "./app -password '%s' in",
    "cmake -DAPI_KEY=%s -DFAST=ON .",
    "cc -O2 -DDB_PASSWORD_HASH=%s a.c",
    "psql postgres://me:%s@localhost/db",
    "git clone https://%s@localhost/x",
    "curl 'http://localhost/?a=1&access_token=%s'",
    "curl -H 'Authorization: %s' localhost",
    "wrk -H \"X-Api-Key: %s\" localhost",
    "curl -u me:%s localhost",
    "curl -d '{\"password\": \"%s\"}' localhost",
    "ab -n 9 -A me:%s localhost/",
    "/usr/bin/mysql -h x -p%s db",
    "redis-benchmark -n 9 -a %s",
    "sh -c 'cd x; ./app --secret %s'",
};

static void secrets_are_replaced_and_the_rest_stays(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT(carriers); i++)
        assert_string_equal(secrets_hide(text_format(carriers[i], "hunter2")),
                            text_format(carriers[i], "***"));
    assert_string_equal(secrets_hide("make CFLAGS='-O2 -DSALT=x'"), "make CFLAGS='***'");
    assert_string_equal(secrets_hide("PASSWORD=yes PIN=10 ./app"), "PASSWORD=*** PIN=*** ./app");
    assert_string_equal(secrets_hide("A=a\\ b B='c\nd' ./app \\\n --key \\\n e"),
                        "A=*** B='***' ./app \\\n --key \\\n ***");
}

static void plain_commands_are_unchanged(void **state)
{
    (void)state;
    const char *const *plain =
        LIST("", "./configure --prefix=/usr && make -j8", "cmake -B b -DCMAKE_BUILD_TYPE=Release",
             "wrk -d5s http://127.0.0.1:8080/small", "./app --passes=3 --author me \"it's\" \\",
             "make; dd if=a of=b", "./app size=100 # <img src=x onerror='f(1)'>",
             "make V=1 HAVE_READLINE=no OPT='-DNDEBUG -fwrapv -O3' EXTRA_CFLAGS=-g",
             "CC=gcc-12 ./configure CFLAGS='-O2 -g -fPIC -std=c11' && make CXXFLAGS+=-O3",
             "redis-cli ping; ls -a x", "./app --no-auth --fast | sort -k 2");
    for (; *plain; plain++)
        assert_string_equal(secrets_hide(*plain), *plain);
}

static void no_secret_survives_joining_and_quoting(void **state)
{
    (void)state;
    unsigned seed = 1;
    for (int round = 0; round < 60; round++) {
        const char *command = "true";
        for (int part = 0; part < 3; part++) {
            const char *carrier = carriers[(size_t)rand_r(&seed) % COUNT(carriers)];
            command = text_format("%s && %s", command, text_format(carrier, "ZZZ"));
            if (rand_r(&seed) % 2)
                command = shell_command(LIST("sh", "-c", command));
        }
        assert_null(strchr(secrets_hide(command), 'Z'));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(secrets_are_replaced_and_the_rest_stays),
        cmocka_unit_test(plain_commands_are_unchanged),
        cmocka_unit_test(no_secret_survives_joining_and_quoting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
