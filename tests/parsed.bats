# temper build --parsed: stages that share the front end's work.
# needs: strace
load common
load project

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    mkdir 'a $# b'
    echo '#define ANSWER 41' >'a $# b/answer.h'
    printf '%s\n' '#include <stdio.h>' '#include "answer.h"' 'static int unused;' \
        'int main(void) { printf("%d", ANSWER + EXTRA); }' >app.c
}

# compile FLAG...: compiles and links app.c as typed, and leaves the number of parses in $parses.
compile() {
    run -0 strace -fqq -s 99 -e trace=execve -o calls temper build --parsed kept -- \
        clang-22 -O2 -I 'a $# b' "$@" -c app.c -o app.o
    parses=$(grep -c disable-llvm-passes calls || :)
    clang-22 app.o -o app
}

@test "a source is parsed again only when its flags or files change" {
    compile -DEXTRA=1
    equals "$parses $(./app)" "1 42"
    touch app.c
    compile -DEXTRA=1
    equals "$parses $(./app)" "0 42"
    compile -DEXTRA=2
    equals "$parses $(./app)" "1 43"
    echo '#define ANSWER 51' >'a $# b/answer.h'
    compile -DEXTRA=2
    equals "$parses $(./app)" "1 53"
}

@test "warnings and dependency files come back, and errors are given once" {
    compile -DEXTRA=1 -Wall -MD
    local first=$output
    contains "$first" "unused variable"
    mv app.d first.d
    compile -DEXTRA=1 -Wall -MD
    equals "$parses $output" "0 $first"
    cmp app.d first.d
    clang-22 -O2 -I 'a $# b' -DEXTRA=1 -MD -c app.c -o app.o
    cmp app.d first.d
    run -1 temper build --parsed kept -- clang-22 -c app.c -o app.o
    equals "$(grep -c 'file not found' <<<"$output")" 1
}

@test "a change behind a precompiled header is noticed" {
    echo '#include "extra.h"' >all.h
    for extra in 1 2; do
        echo "#define EXTRA $extra" >extra.h
        clang-22 -O2 all.h -o all.pch
        compile -include-pch all.pch
        equals "$parses $(./app)" "1 4$((extra + 1))"
    done
}

@test "a source sees a new SOURCE_DATE_EPOCH, and the macro of its stage" {
    sed -i 's/EXTRA/__DATE__[10]/' app.c
    SOURCE_DATE_EPOCH=0 compile
    SOURCE_DATE_EPOCH=40000000 compile
    equals "$(./app)" $((41 + 0x31))
    printf '%s\n' '#ifdef __LLVM_INSTR_PROFILE_GENERATE' 'int counted;' '#endif' >app.c
    temper build --parsed kept --instrument -- clang-22 -c app.c -o app.o
    contains "$(nm app.o)" counted
}

@test "a source sees a header that hides another, one that __has_include finds, and the time" {
    mkdir first
    printf '%s\n' '#if __has_include("extra.h")' '#define EXTRA 100' '#else' '#define EXTRA 0' '#endif' "$(<app.c)" >app.c
    compile -iquote first
    echo '#define ANSWER 7' >first/answer.h
    compile -iquote first
    equals "$(./app)" 7
    touch extra.h
    compile -iquote first
    equals "$(./app)" 107
    echo 'int puts(const char *); int main(void) { puts(__TIME__); }' >app.c
    TZ=AAA+1 compile
    local first
    first=$(./app)
    TZ=AAA+5 compile
    [[ $(./app) != "$first" ]]
}

@test "a precompiled header that is rebuilt with other flags is noticed" {
    printf '%s\n' '#ifdef MORE' '#define EXTRA 2' '#else' '#define EXTRA 1' '#endif' >all.h
    clang-22 -O2 all.h -o all.pch
    compile -include-pch all.pch
    clang-22 -O2 -DMORE all.h -o all.pch
    compile -include-pch all.pch
    equals "$(./app)" 43
}

@test "stages share the parses of sources that use a precompiled header" {
    printf '%s\n' '#include "extra.h"' >all.h
    echo '#define EXTRA 1' >extra.h
    local build="clang-22 -O2 -x c-header all.h -o all.h.pch && clang-22 -O2 -I 'a \$# b' \
        -Xclang -include-pch -Xclang all.h.pch -Xclang -include -Xclang all.h -c app.c -o app.o && clang-22 app.o -o app"
    temper build --parsed kept --instrument -- sh -c "$build"
    temper collect --output app.profdata -- ./app
    local before
    before=$(ls kept/*.bc)
    touch -d 2001-01-01 extra.h
    temper build --parsed kept --profile app.profdata --steps pgo,thin -- sh -c "$build"
    temper build --parsed kept -- sh -c "$build"
    equals "$(ls kept/*.bc) $(./app)" "$before 42"

    printf '%s\n' '#ifdef __LLVM_INSTR_PROFILE_GENERATE' '#define EXTRA 2' '#else' '#define EXTRA 1' '#endif' >extra.h
    temper build --parsed kept -- sh -c "$build"
    run -0 temper build --parsed kept --instrument -- sh -c "$build"
    lacks "$output" "fell back"
    equals "$(./app)" 43
}

@test "a damaged entry is made again" {
    compile -DEXTRA=1
    truncate -s 100 kept/*.bc
    compile -DEXTRA=1
    equals "$output$(./app)" 42
    compile -DEXTRA=1
    equals "$parses $(./app)" "1 42"
}

@test "every stage uses one parse, and makes the objects that it makes alone" {
    enter_project make
    local make=(make -B CC=clang-22 'CFLAGS=-O2 -g') before
    "${make[@]}"
    cksum ./*.o >../plain
    temper build --parsed ../kept -- "${make[@]}"
    cksum ./*.o | cmp - ../plain
    before=$(state_of ../kept)
    contains "$before" .bc
    temper build --parsed ../kept --instrument -- "${make[@]}"
    temper collect --output ../app.profdata -- ./app 20000
    run -0 temper build --parsed ../kept --profile ../app.profdata -- "${make[@]}"
    contains "$output" "100.0% of the profile's counts match"
    equals "$(state_of ../kept)" "$before"
    cksum ./*.o >../shared
    run -0 temper build --parsed ../kept --profile ../app.profdata --steps pgo,cold=0 -- "${make[@]}"
    lacks "$output" "fell back"
    equals "$(state_of ../kept)" "$before"
    temper build --profile ../app.profdata -- "${make[@]}"
    cksum ./*.o | cmp - ../shared
}

@test "--parsed alone takes no steps" {
    run -2 temper build --parsed kept --steps pgo -- true
}
