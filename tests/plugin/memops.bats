#!/usr/bin/env bats
# The step memops.
# needs: clang-22 lld-22 gcc
load helpers

@test "each width is inlined, and agrees with the C library on every length and overlap" {
    mkdir project && cd project
    cat >app.c <<'EOF'
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#define WIDTHS(X) X(1) X(2) X(4) X(8) X(16) X(32) X(64)
#define DEFINE(w) \
    __attribute__((noinline)) void move##w(char *a, char *b, size_t n) { memmove(a, b, n); } \
    __attribute__((noinline)) int order##w(char *a, char *b, size_t n) { return memcmp(a, b, n); } \
    __attribute__((noinline)) int differ##w(char *a, char *b, size_t n) { return bcmp(a, b, n); }
WIDTHS(DEFINE)
#define USE(w) { \
    size_t n = argc > 1 ? rand() % 140 : w + rand() % (w + 1); \
    char *a = bytes + rand() % 100, *b = bytes + rand() % 300; \
    move##w(a, b, n); \
    memcpy(copy, a, 160); \
    copy[rand() % (2 * n + 1) % 160] = rand(), bytes[rand() % 512] = rand(); \
    int sign = order##w(a, copy, n); \
    sum = sum * 31 + (sign > 0) + 2 * (sign < 0) + 4 * !differ##w(a, copy, n) + a[rand() % 150]; }
int main(int argc, char **argv)
{
    static char bytes[512], copy[160];
    unsigned long sum = 0;
    for (int i = 0; i < 30000; i++) { WIDTHS(USE) }
    printf("%lu\n", sum);
}
EOF
    optimize pgo,memops 'cc -O2 app.c -o app' ./app
    gcc -O0 -fno-builtin app.c -o plain
    equals "$(temper-out/tree/app)" "$(./plain)"
    equals "$(temper-out/tree/app any-length)" "$(./plain any-length)"

    # On the trained lengths, these no longer reach the library.
    cat >count.c <<'EOF'
#include <stdlib.h>
void *memmove(void *a, const void *b, size_t n) { exit(9); }
int memcmp(const volatile unsigned char *a, const unsigned char *b, size_t n)
{
    if (n < 16) exit(9);
    while (n && *a == *b) a++, b++, n--;
    return n ? *a - *b : 0;
}
EOF
    gcc -w -shared -fPIC count.c -o count.so
    run -0 env LD_PRELOAD=./count.so temper-out/tree/app
    run -9 env LD_PRELOAD=./count.so temper-out/tree/app any-length
}
