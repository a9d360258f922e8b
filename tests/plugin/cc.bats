#!/usr/bin/env bats
# temper cc, the launcher.
# needs: clang-22 clang-14 gcc make cmake ccache
load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    cat >app.c <<'EOF'
#include <stdio.h>
int unused(int n) { return printf("%d\n", n); }
int main(void) { return puts("hello") < 0; }
EOF
    train app.profdata clang-22 -O2 app.c
}

setup() {
    cd "$BATS_TEST_TMPDIR" && cp "$BATS_FILE_TMPDIR"/{app.c,app.profdata,run.profraw} .
}

@test "with nothing to add, the object is the compiler's own" {
    for compiler in clang-22 clang-14 gcc; do
        "$compiler" -O2 -c app.c -o plain.o
        run -0 temper cc --no-repo "$compiler" -O2 -c app.c -o launched.o
        equals "$output" ""
        cmp plain.o launched.o
    done
}

@test "the compiler's status and messages come through" {
    echo 'int broken(' >broken.c
    run -1 temper cc --no-repo clang-22 -c broken.c
    contains "$output" 'broken.c:1:'
    run -127 temper cc no-such-compiler -c app.c
    equals "$output" "temper: cannot run 'no-such-compiler': No such file or directory"
}

@test "--profile gives the object that -fprofile-use gives" {
    clang-22 -O2 -fprofile-use=app.profdata -c app.c -o plain.o
    temper cc --no-repo --profile app.profdata clang-22 -O2 -c app.c -o launched.o
    cmp plain.o launched.o
}

@test "it works as CC, for C, assembly, preprocessing and links under -Werror" {
    printf '.section .note.GNU-stack,"",@progbits\n' | tee plain.s >preprocessed.S
    printf 'app: app.o preprocessed.o\n' >Makefile
    launcher='temper cc --no-repo --profile app.profdata --cold 50 clang-22 -Werror'
    run -0 make -s CC="$launcher" CFLAGS=-O2
    equals "$output" ""
    equals "$(./app)" hello
    $launcher -c plain.s
    $launcher -E app.c >/dev/null
    $launcher -O2 app.c preprocessed.S plain.s -o all
}

# bats test_tags=slow
@test "it works as CMake's compiler launcher" {
    printf 'cmake_minimum_required(VERSION 3.20)\nproject(app C)\nadd_executable(app app.c)\n' >CMakeLists.txt
    cmake -B out -DCMAKE_C_COMPILER=clang-22 -DCMAKE_C_FLAGS=-O2 \
        "-DCMAKE_C_COMPILER_LAUNCHER=temper;cc;--no-repo;--profile;$PWD/app.profdata;--cold;0"
    cmake --build out
    equals "$(out/app)" hello
    contains "$(readelf -SW out/CMakeFiles/app.dir/app.c.o)" .text.unlikely
}

@test "ccache tells a cold build from another" {
    export CCACHE_DIR=$PWD/ccache
    launcher=(temper cc --no-repo --profile app.profdata)
    "${launcher[@]}" ccache clang-22 -O2 -S -emit-llvm app.c -o warm.ll
    "${launcher[@]}" --cold 0 ccache clang-22 -O2 -S -emit-llvm app.c -o cold.ll
    equals "$(unoptimised <warm.ll)" ""
    equals "$(unoptimised <cold.ll)" unused
}

@test "--cold refuses a compiler that the plugin does not fit, by name" {
    for compiler in clang-14 gcc; do
        run -1 temper cc --profile app.profdata --cold 0 "$compiler" -O2 -c app.c
        contains "$output" "needs clang 22, and does not load into '$compiler'"
        [[ ! -e app.o ]]
    done
}

@test "a profile that cannot be used is named, with the cause" {
    run -1 temper cc --profile missing.profdata clang-22 -c app.c
    contains "$output" "'missing.profdata': No such file"
    run -1 temper cc --profile run.profraw clang-22 -c app.c
    contains "$output" "temper merge -o FILE run.profraw"
    : >empty.profdata
    run -1 temper cc --profile empty.profdata clang-22 -c app.c
    contains "$output" "'empty.profdata': it is empty"
    run -1 temper cc --profile app.profdata gcc -c app.c
    contains "$output" "it is a profile for clang"
    [[ ! -e app.o ]]
}

@test "bad usage is refused" {
    run -2 temper cc
    run -2 temper cc --cold 0 clang-22 -c app.c
    contains "$output" "--cold needs --profile"
    run -2 temper cc --profile app.profdata --cold 101 clang-22 -c app.c
    run -2 temper cc --repo here --no-repo clang-22 -c app.c
}
