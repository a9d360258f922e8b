#!/usr/bin/env bats
# Leaving cold code unoptimised.
# needs: clang-22 lld-22 llvm-22 g++
load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    cat >app.c <<'EOF'
#include <stdio.h>
#define APART __attribute__((noinline))
volatile int sink;
static inline __attribute__((always_inline)) int forced(int n) { return sink + n; }
APART void never(void) { sink = forced(1); }
APART void tie_b(void) { sink = 2; }
APART static void tie_a(void) { sink = 3; }
APART void ten(void) { sink = 4; }
APART void hundred(void) { sink = 5; }
APART void loops_once(void) { for (int i = 0; i < 5000; i++) sink = i; }
APART void thousand(void) { sink = 6; }
int main(int argc, char **argv)
{
    if (argc > 1)
        never();
    tie_a(), tie_b(), loops_once();
    for (int i = 0; i < 10; i++) ten();
    for (int i = 0; i < 100; i++) hundred();
    for (int i = 0; i < 1000; i++) thousand();
    printf("%d\n", sink);
}
EOF
    train app.profdata clang-22 -O2 app.c
}

setup() {
    cd "$BATS_TEST_TMPDIR" && cp "$BATS_FILE_TMPDIR"/app.{c,profdata} .
}

# cold PERCENT [FLAG...]: the unoptimised functions of app.c.
cold() {
    temper cc --no-repo --profile app.profdata --cold "$1" clang-22 -O2 "${@:2}" -S -emit-llvm app.c -o - |
        unoptimised
}

@test "functions rank by their hottest block, and ties by name" {
    equals "$(cold 0)" never
    equals "$(cold 1)" never
    equals "$(cold 25)" "never tie_a"
    equals "$(cold 50)" "never ten tie_a tie_b"
    equals "$(cold 90)" "hundred main never ten thousand tie_a tie_b"
}

@test "a function that the profile does not know is not cold" {
    echo 'void added(void) { sink = 9; }' >>app.c
    sed -i 's/sink = forced(1);/if (sink) puts("changed");/' app.c
    equals "$(cold 25 -w)" tie_a
}

@test "always_inline and hot are respected" {
    sed -i 's/^APART void tie_b/__attribute__((always_inline)) void tie_b/' app.c
    sed -i 's/^APART void ten/__attribute__((hot)) &/' app.c
    train app.profdata clang-22 -O2 app.c
    temper cc --no-repo --profile app.profdata --cold 100 clang-22 -O2 -S -emit-llvm app.c
    equals "$(unoptimised <app.ll)" "hundred loops_once main never thousand tie_a"
    lacks "$(cat app.ll)" @forced
}

@test "a call that only the optimiser removes does not stop the build" {
    cat >app.c <<'EOF'
void impossible(void) __attribute__((error("not folded")));
int never(int n) { int sum = 0; for (int i = 0; i < 4; i++) sum += i; if (sum != 6) impossible(); return n; }
int main(void) { return 0; }
EOF
    train app.profdata clang-22 -O2 app.c
    temper cc --no-repo --profile app.profdata --cold 0 clang-22 -O2 app.c
}

@test "a sparse profile gets a warning, and a whole one none" {
    launcher=(temper cc --no-repo --cold 0 --profile)
    run -0 "${launcher[@]}" app.profdata clang-22 -O2 -c app.c
    equals "$output" ""
    temper merge --sparse -o sparse.profdata app.profdata
    run -0 "${launcher[@]}" sparse.profdata clang-22 -O2 -c app.c
    contains "$output" "warning: 'sparse.profdata' looks sparse"
}

@test "cold functions stay so through ThinLTO and full LTO" {
    for lto in thin full; do
        temper cc --no-repo --profile app.profdata --cold 25 clang-22 -O2 -flto=$lto -c app.c -o $lto.o
        clang-22 -O2 -flto=$lto -fuse-ld=lld -Wl,--save-temps $lto.o -o $lto
        equals "$(./$lto never)" 6
        equals "$(llvm-dis-22 $lto.*.precodegen.bc -o - | unoptimised)" "never tie_a"
    done
}

@test "a front-end profile ranks alike" {
    clang-22 -O2 -fprofile-instr-generate app.c
    LLVM_PROFILE_FILE=run.profraw ./a.out
    temper merge -o app.profdata run.profraw
    equals "$(cold 0)" never
    equals "$(cold 34)" "never tie_a"
}

@test "a sample profile ranks by its hottest line, and knows never-run functions from its symbols" {
    printf 'ten:10:10\n 0: 10\nloops_once:5000:1\n 0: 5000\nhundred:100:100\n 0: 100\n' >app.txt
    printf '%s\n' never ten loops_once hundred >symbols.txt
    llvm-profdata-22 merge --sample --extbinary --prof-sym-list=symbols.txt app.txt -o app.profdata
    equals "$(cold 0 -g)" never
    equals "$(cold 75 -g)" "hundred never ten"
}

@test "a loop that never ran is not vectorised, and one that ran is" {
    cat >app.c <<'EOF'
int numbers[4096];
float reals[4096];
__attribute__((noinline)) void work(int n, int rare)
{
    for (int i = 0; i < n; i++) numbers[i] += i;
    if (rare)
        for (int i = 0; i < 4096; i++) reals[i] *= 3;
}
int main(int argc, char **argv) { for (int i = 0; i < 100; i++) work(4000 + argc, argc > 1); }
EOF
    train app.profdata clang-22 -O2 app.c
    contains "$(clang-22 -O2 -fprofile-use=app.profdata -S -emit-llvm app.c -o -)" ' x float>'
    temper cc --no-repo --profile app.profdata --cold 0 clang-22 -O2 -S -emit-llvm app.c
    lacks "$(cat app.ll)" ' x float>'
    contains "$(cat app.ll)" ' x i32>'
}

@test "what never ran is moved out of a warm function, and from 50 percent out of a hot one" {
    cat >app.c <<'EOF'
#include <stdio.h>
#include <stdlib.h>
#define BODY(n, mode) { \
    long sum = 0, spare[2] = {1, 2}; \
    for (int i = 0; i < n; i++) { \
        if (mode) { \
            for (int k = 0; k < mode; k++) spare[k & 1] += (sum ^ k * i) % 7 + rand() % 3; \
            if (spare[0] % 5 == 0) continue; \
            if (spare[1] > 4000) break; \
        } \
        sum += rand() % 10; \
    } \
    return sum + spare[0] * spare[1]; }
__attribute__((noinline)) long warm(int n, int mode) BODY(n, mode)
__attribute__((noinline)) long hot(int n, int mode) BODY(n, mode)
int main(int argc, char **argv) { printf("%ld %ld\n", warm(50, argc - 1), hot(100000, argc - 1)); }
EOF
    train app.profdata clang-22 -O2 app.c
    equals "$(cold 0 | sed 's/\.[0-9]*\b//g')" warmcold
    equals "$(cold 50 | sed 's/\.[0-9]*\b//g')" "hotcold main warmcold"
    temper cc --no-repo --profile app.profdata --cold 50 clang-22 -O2 -g app.c 2>/dev/null
    equals "$(./a.out a b c)" "$(./instrumented a b c)"
}

# bats test_tags=slow
@test "C++ that training missed still throws, unwinds and returns the same" {
    cat >app.cc <<'EOF'
#include <cstdio>
#include <stdexcept>
struct Noisy { ~Noisy() { puts("unwound"); } };
template <class T> __attribute__((noinline)) T checked(T n) { Noisy noisy; if (n > 1) throw std::range_error("big"); return n; }
int main(int argc, char **) try { return argc > 1 ? checked(argc) : 0; } catch (std::exception &e) { puts(e.what()); }
EOF
    train app.profdata clang++-22 -O2 app.cc
    launcher=(temper cc --no-repo --profile app.profdata --cold 0 clang++-22 -O2 -g app.cc)
    contains "$("${launcher[@]}" -S -emit-llvm -o - | unoptimised)" _Z7checkedIiET_S0_
    "${launcher[@]}"
    equals "$(./a.out throw | xargs)" "unwound big"
}

# bats test_tags=slow
@test "the step reports how many functions it touched" {
    mkdir project && mv app.c project && cd project
    optimize pgo,cold=50 'cc -O2 app.c -o app' ./app
    contains "$(cat temper-out/report.json)" "4 of 8 functions left unoptimised"
    equals "$(temper-out/tree/app never)" 6
}
