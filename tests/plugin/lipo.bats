#!/usr/bin/env bats
# The step lipo. One project is trained once; the tests replay its recipe on variations of it.
# needs: clang-22 lld-22 gcc g++ binutils
# shellcheck disable=SC2016 # The commands are for another shell.
load helpers

# main.c comes first, and its group has other flags and another folder.
BUILD='cc -O2 -g -c main.c && (cd lib && cc -O2 -g -D SCALE=3 -I"$PWD/include" -c near.c far.c rare.c) &&
cc main.o lib/near.o lib/far.o lib/rare.o -o app'

setup_file() {
    mkdir -p "$BATS_FILE_TMPDIR/my project/lib/include" && cd "$BATS_FILE_TMPDIR/my project" || return
    echo 'unsigned far(unsigned), rare(unsigned);' >lib/include/far.h
    cat >lib/near.c <<'EOF'
#include "far.h"
static unsigned calls;
static const unsigned table[] = {3, 1, 4, 1, 5, 9, 2, 6};
static __attribute__((noinline)) unsigned odd(unsigned n) { return rare(n) + calls; }
unsigned near(unsigned n) { calls++; return n % 4096 ? far(n) * SCALE + table[n % 8] : odd(n); }
unsigned near_calls(void) { return calls; }
static unsigned hidden(unsigned n) { return n ^ calls; }
unsigned (*volatile pointer)(unsigned) = hidden;
EOF
    echo 'unsigned far(unsigned n) { return n * 7 + 1; }' >lib/far.c
    echo 'unsigned rare(unsigned n) { return n / 3; }' >lib/rare.c
    cat >main.c <<'EOF'
#include <stdio.h>
unsigned near(unsigned), near_calls(void);
extern unsigned (*volatile pointer)(unsigned);
int main(void)
{
    unsigned sum = 0;
    for (unsigned i = 0; i < 200000; i++) {
        sum += near(i);
        sum += pointer(i);
    }
    printf("%u %u\n", sum, near_calls());
}
EOF
    optimize pgo,lipo "$BUILD" ./app
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    RESULT="$BATS_FILE_TMPDIR/my project/temper-out"
    cp -r "$RESULT"/../{main.c,lib} "$RESULT/recipe" .
}

# The aliases that the object refers to and the program lacks: each is a body that will not run.
missed_aliases() {
    LC_ALL=C comm -23 <(nm -u "$1" | grep -o '[^ ]*\.lipo\..*' | LC_ALL=C sort) \
        <(nm --defined-only app | grep -o '[^ ]*\.lipo\..*' | LC_ALL=C sort)
}

@test "a group is what hot calls reach, and the report shows it" {
    report=$(cat "$RESULT/report.json")
    contains "$report" 'main.c: lib/'
    contains "$report" 'lib/near.c: lib/far.c'
    equals "$(sed -n '/^file main.c/,/^$/s/^import //p' recipe/groups.txt | sort | xargs)" 'lib/far.c lib/near.c'
    lacks "$(cat recipe/groups.txt)" rare
    lacks "$(cat recipe/groups.txt)" "$BATS_FILE_TMPDIR"
}

@test "a replay elsewhere makes ordinary objects with their groups inlined" {
    sh -c "$BUILD"
    expected=$(./app)
    replay recipe "$BUILD"
    equals "$(./app)" "$expected"
    lacks "$(readelf -SW main.o)" .llvm.lto
    for name in near far hidden calls; do
        contains "$(nm -u main.o)" "__$name.lipo."
    done
    # Only the function that must not be inlined is called by its alias.
    equals "$(readelf -rW main.o | sed -n 's/.*PLT32.* __\(.*\)\.lipo\..*/\1/p' | sort -u)" odd
    equals "$(missed_aliases main.o)$(missed_aliases lib/near.o)" ""
    for linker in bfd gold; do
        gcc -fuse-ld=$linker main.o lib/*.o -o app
        equals "$(./app)" "$expected"
    done
}

@test "a stale object never runs the old body of an edited function" {
    replay recipe "$BUILD"
    sed -i 's/n \* 7/n * 8/' lib/far.c
    replay recipe 'cd lib && cc -O2 -g -D SCALE=3 -I"$PWD/include" -c far.c && cc ../main.o ./*.o -o ../app'
    contains "$(missed_aliases main.o)" far.lipo.
    edited=$(./app)
    sh -c "$BUILD"
    equals "$edited" "$(./app)"
}

@test "other flags, a shared library, --wrap and a mock all give what the plain build gives" {
    echo 'unsigned NAME(unsigned n) { return 5; }' >other.c
    echo 'unsigned near_calls(void) { return 0; } unsigned (*pointer)(unsigned) = NAME;' | cat other.c - >mock.c
    library="cd lib && cc -O2 -g -fPIC -shared -DSCALE=3 -Iinclude near.c far.c rare.c -o lib.so && cd .."
    for build in "${BUILD/SCALE=3/SCALE=4}" \
        "$library && cc -O2 -g main.c other.c -DNAME=far $PWD/lib/lib.so -o app" \
        "$BUILD other.c -DNAME=__wrap_far -Wl,--wrap=far" \
        'cc -O2 -g -c main.c && cc main.o mock.c -DNAME=near -o app'; do
        sh -c "$build"
        expected=$(./app)
        replay recipe "$build"
        equals "$(./app)" "$expected"
    done
}

@test "a plan holds no macro's value and no path from outside the project" {
    local private='-DKEY=\"hunter2\" -DPIN=4711 -DWORD=hunter2 -I/srv/hunter2 -isystem ../../hunter2'
    temper optimize --out ../private --steps pgo,lipo --budget 1h --train ./app --bench true \
        --build "${BUILD//-g/-g $private}"
    grep -qx 'flag -DKEY=""' ../private/recipe/groups.txt
    run -1 grep -r 'hunter2\|=4711' ../private/recipe
}

@test "a recipe's flags cannot write files, and a damaged plan is refused" {
    sed -i "s|^flag -DSCALE=3|&\nflag -MD\nflag -MF$PWD/written|" recipe/groups.txt
    replay recipe "$BUILD"
    [[ ! -e written ]]
    equals "$(missed_aliases main.o)" ""
    printf 'temper-groups 1\nimport main.c\n' >recipe/groups.txt
    run -1 temper build --recipe recipe -- sh -c "$BUILD"
    contains "$output" "'import' comes before any file"
}

# bats test_tags=slow
@test "C++: an imported body throws, and uses its file's templates" {
    mkdir project && cd project
    cat >store.cc <<'EOF'
template <class T> __attribute__((noinline)) T &slot() { static T value; return value; }
struct Guard { ~Guard() { slot<int>()++; } };
long store(long n) { Guard guard; if (n == 300000) throw slot<int>(); return slot<long>() += n; }
EOF
    cat >main.cc <<'EOF'
#include <cstdio>
long store(long);
int main(int argc, char **)
{
    long sum = 0;
    try { for (long i = 0; i < 200000 * argc; i++) sum ^= store(i); }
    catch (int calls) { printf("caught %d\n", calls); }
    return sum == 1;
}
EOF
    optimize pgo,lipo 'c++ -O2 -c main.cc store.cc && c++ main.o store.o -o app' ./app
    cd temper-out/tree
    contains "$(nm -u main.o)" _Z5storel.lipo.
    equals "$(missed_aliases main.o)" ""
    equals "$(./app throw)" 'caught 300000'

    # An importer reads the source, whereas the file itself may be compiled from a kept parse.
    mkdir ../../../again && cp ./*.cc ../../../again && cd ../../../again
    echo 'void fence() { asm volatile(""); }' >>store.cc
    temper build --recipe ../project/temper-out/recipe --parsed ../kept -- \
        sh -c 'c++ -O2 -g -c main.cc && c++ -O2 -g -c store.cc && c++ main.o store.o -o app'
    contains "$(ls ../kept)" .bc
    contains "$(nm -u main.o)" _Z5storel.lipo.
    equals "$(missed_aliases main.o)" ""
}
