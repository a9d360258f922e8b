#!/usr/bin/env bats
# The step callsite. One project is trained once; the tests replay its recipe on variations of it.
# needs: clang-22 lld-22 llvm-22 gcc g++ gdb binutils
# shellcheck disable=SC2016 # The commands are for another shell.
load helpers

BUILD='cc -O2 -g -c main.c lib.c && cc -O2 main.o lib.o -o app'

setup_file() {
    mkdir "$BATS_FILE_TMPDIR/project" && cd "$BATS_FILE_TMPDIR/project" || return
    cat >lib.h <<'EOF'
#define APART __attribute__((noinline))
typedef unsigned step(unsigned sum, unsigned i);
unsigned fold(unsigned n, step *f);
unsigned alike(unsigned n, unsigned seed);
unsigned remainders(unsigned n, unsigned divisor);
unsigned folds(void);
void *fold_address(void);
EOF
    cat >lib.c <<'EOF'
#include "lib.h"
static unsigned calls;
static APART unsigned range(unsigned from, unsigned to, step *f)
{
    if (to - from > 5000)
        return range(from, (from + to) / 2, f) * 3 + range((from + to) / 2, to, f);
    unsigned sum = 0;
    for (unsigned i = from; i < to; i++)
        sum = f(sum, i);
    return sum;
}
APART unsigned fold(unsigned n, step *f) { static unsigned last; calls = ++last; return range(0, n, f) + 1; }
APART unsigned alike(unsigned n, unsigned seed) { while (n--) if ((seed = seed * 69069 + 1) >> 31) calls += 0, seed /= seed % 5 + 1; return seed; }
APART unsigned remainders(unsigned n, unsigned divisor) { unsigned sum = 0; while (n--) sum += (sum ^ n) % divisor; return sum; }
unsigned folds(void) { return calls; }
void *fold_address(void) { return (void *)fold; }
EOF
    cat >main.c <<'EOF'
#include "lib.h"
#include <stdio.h>
static unsigned add(unsigned sum, unsigned i) { return sum + i; }
static unsigned mix(unsigned sum, unsigned i) { return sum * 31 ^ i; }
static step *volatile steps[] = {add, mix};
APART unsigned adder(unsigned n) { return fold(n, steps[0]) + alike(n / 4, 1); }
APART unsigned second_adder(unsigned n) { return fold(n, steps[0]) + 2; }
APART unsigned mixer(unsigned n) { return fold(n, steps[1]) + alike(n / 4, 2); }
int main(int argc, char **argv)
{
    unsigned n = 100000 * argc;
    printf("%u %u %u ", adder(n), second_adder(n), mixer(n));
    printf("%u %u %d\n", remainders(n, 1000002 + argc), folds(), fold_address() == (void *)fold);
}
EOF
    optimize pgo,callsite "$BUILD" ./app
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    RESULT=$BATS_FILE_TMPDIR/project/temper-out
    cp "$RESULT"/tree/{lib.h,lib.c,main.c} .
    cp -r "$RESULT/recipe" .
}

# same_as_typed BUILD: the recipe's build prints what the plain one does, trained or not.
same_as_typed() {
    sh -c "$1"
    local expected
    expected=$(./app && ./app other input)
    replay recipe "$1"
    equals "$(./app && ./app other input)" "$expected"
}

@test "callers that differ keep clones, alike ones share one, and the rest fold back" {
    plan=$(cat recipe/callsites.txt)
    equals "$(grep -c '^clone .* fold$' <<<"$plan")" 2
    equals "$(grep -c '^clone .* lib.c;range$' <<<"$plan")" 2
    equals "$(grep -c '^site .*\(adder\|mixer\)$' <<<"$plan")" 3
    lacks "$plan" alike
    lacks "$(nm "$RESULT/tree/app")" alike.callsite
    contains "$(cat "$RESULT/report.json")" 'mixer -> fold, range'
}

@test "a divisor that never varied is fixed, behind a test" {
    contains "$(cat recipe/callsites.txt)" 'fix 1 1000003'
    same_as_typed "$BUILD"
    contains "$(nm app)" .fixed
}

@test "show lists each caller's counts" {
    run -0 temper show --callsites recipe/profile.profdata
    [[ $output =~ lib\.c\;range.*[0-9.]+%\ +mixer,\ call\ 1\;\ mostly\ calls\ main\.c\;mix ]]
    lacks "$output" alike
}

@test "a replay elsewhere makes the same code, and runs the clones" {
    temper build --recipe recipe --min-match 99 -- sh -c "$BUILD"
    for app in app "$RESULT/tree/app"; do
        objcopy -O binary -j .text "$app" "text-${app//\//}"
    done
    cmp text-*
    run -0 gdb -q -batch -ex 'break range' -ex run -ex 'info symbol $pc' -ex backtrace ./app
    [[ $output =~ range\.callsite.*\#0\ +range\ .*lib.c:.*\#1\ .*fold\ .*\#2\ .*adder ]]
}

@test "with ThinLTO and full LTO, addresses and static locals are as before" {
    for lto in thin full; do
        sed -i "s/^steps .*/steps pgo,callsite,$lto/" recipe/recipe.txt
        same_as_typed "$BUILD"
        contains "$(nm app)" range.callsite
    done
}

@test "a callee that moved into a shared library, or was renamed or made static, is called as written" {
    same_as_typed "cc -O2 -fPIC -shared lib.c -o lib.so && cc -O2 main.c $PWD/lib.so -o app"
    same_as_typed 'cc -O2 -Dfold=renamed main.c lib.c -o app'
    sed 's/^unsigned fold(/static &/' lib.h >static.h
    cat static.h lib.c main.c | grep -v lib.h >all.c
    same_as_typed 'cc -O2 all.c -o app'
}

@test "a callee that another compiler built is called as written, with any linker" {
    replay recipe 'cc -O2 -c main.c'
    gcc -O2 -c lib.c
    for flags in -fuse-ld=bfd -fuse-ld=gold -static -no-pie; do
        gcc $flags main.o lib.o -o app
        equals "$(./app)" "$("$RESULT/tree/app")"
    done
}

@test "interposition and --wrap still take the call" {
    echo 'unsigned NAME(unsigned n, void *f) { return 7; }' >other.c
    replay recipe 'cc -O2 -DNAME=__wrap_fold main.c lib.c other.c -Wl,--wrap=fold -o app'
    equals "$(./app | cut -d' ' -f2)" 9
    same_as_typed "cc -O2 -fPIC -shared main.c lib.c -o all.so && cc -DNAME=fold other.c $PWD/all.so -o app"
    contains "$(nm all.so)" fold.callsite
    equals "$(./app | cut -d' ' -f2)" 9
}

@test "a damaged plan is refused with its line, and a stale one is harmless" {
    printf 'temper-callsites 1\ncontext 1\nsite 0 main\nclone 5 10 fold\n' >recipe/callsites.txt
    run -1 temper build --recipe recipe -- sh -c "$BUILD"
    [[ $output =~ callsites.txt.*4.*expected\ a\ number\ from\ 0\ to\ 0 ]]
    echo 'temper-callsites 2' >recipe/callsites.txt
    run -1 temper build --recipe recipe -- sh -c "$BUILD"
    printf '%s\n' 'temper-callsites 1' 'context 1' 'site 0 adder' 'site 9 gone' 'clone 0 1 fold' \
        'fix 1 5' 'clone 0 1 printf' 'clone 1 1 main' 'fix 7 1' >recipe/callsites.txt
    same_as_typed "$BUILD"
}

# bats test_tags=slow
@test "C++: templates in two files are cloned once, and exceptions pass through clones" {
    mkdir project && cd project
    cat >each.h <<'EOF'
#include <cstdio>
struct Counted { ~Counted() { ++unwound; } static inline int unwound; };
template <class T> __attribute__((noinline)) T each(T n, T divisor, T (*f)(T))
{
    Counted counted;
    T sum = 0;
    while (n--) sum += f(n) % divisor;
    return sum;
}
long other(long n);
EOF
    cat >other.cc <<'EOF'
#include "each.h"
static long picky(long n) { if (n == 150000) throw n; return n * 3; }
long (*volatile chosen)(long) = picky;
long other(long n) { return each(n, 7L, chosen); }
EOF
    cat >main.cc <<'EOF'
#include "each.h"
long (*volatile square)(long) = [](long n) { return n * n; };
int main(int argc, char **)
{
    try { printf("%ld\n", each(100000L, 11L, square) + other(100000 * argc)); }
    catch (long n) { printf("caught %ld after %d\n", n, Counted::unwound); }
}
EOF
    optimize pgo,callsite,thin 'c++ -std=c++17 -O2 -g main.cc other.cc -o app' ./app
    contains "$(nm temper-out/tree/app)" .callsite.
    equals "$(temper-out/tree/app throw)" 'caught 150000 after 2'
}
