# needs: bolt-22 libbolt-22-dev
# What the builds of one run share. With the step bolt, the build for its training and the last one
# differ only in their links.
load ../common
load ../project

# bats test_tags=slow
@test "a link-only step compiles again only what has changed between its builds" {
    mkdir project && cd project
    cat >main.c <<'END'
#include <stdio.h>
#warning "a word of warning"
int plain(void), for_clang(void), shadowed(void);
extern const char included[];
int main(void) { return printf("%d %d %d %.1s\n", plain(), for_clang(), shadowed(), included) < 0; }
END
    printf '#include "number.h"\nint plain(void) { return NUMBER; }\n' >plain.c
    printf '#ifdef __clang__\n#include "number.h"\n#else\n#define NUMBER 0\n#endif\n' >for_clang.c
    echo 'int for_clang(void) { return NUMBER; }' >>for_clang.c
    printf '#include <late.h>\nint shadowed(void) { return LATE; }\n' >shadowed.c
    printf %s '__asm__(".section .rodata\n.globl included\nincluded: .incbin \"number\"\n.text");' >included.c
    mkdir first second && echo '#define LATE 0' >second/late.h
    # The builds are numbered: the baseline, the two for training, and the last.
    cat >build <<END
echo >>'$BATS_TEST_TMPDIR/builds'
wc -l <'$BATS_TEST_TMPDIR/builds' >number
echo "#define NUMBER \$(cat number)" >number.h
[ \$(cat number) != 4 ] || echo '#define LATE 4' >first/late.h
cc -O2 -MMD -c main.c && cc -O2 -Ifirst -Isecond -c plain.c for_clang.c shadowed.c included.c && cc -o app *.o
find ../work/scratch -name '*.o' -printf '%T@ %p\n' | sort >'$BATS_TEST_TMPDIR/shelved-'\$(cat number)
END
    run -0 temper optimize --build 'sh build' --train ./app --bench true --steps pgo,full,bolt \
        --allow different-output
    equals "$(report .builds) $(temper-out/tree/app)" "4 4 4 4 4"
    equals "$(cat temper-out/tree/main.d)" "main.o: main.c"
    contains "$(cat temper-out/logs/build-clang-22-pgo-full-bolt.log)" "a word of warning"
    # Of the four on the shelf, only for_clang.c's entry was made again under its old name.
    equals "$(wc -l <../shelved-3) $(comm -12 ../shelved-[34] | wc -l) $(wc -l <../shelved-4)" "4 3 6"
    # LTO can make it local only if main.o came with its twin.
    [[ $(nm temper-out/tree/app) != *"T plain"* ]]
}

# bats test_tags=slow
@test "a link-only step still leaves the files that a compile or an LTO link writes on the side" {
    enter_project make
    run -0 temper optimize --build 'cc -O2 -g -gsplit-dwarf -o app main.c walk.c mix.c' \
        --train './app 20000' --bench true --steps pgo,thin,bolt
    [[ $(find temper-out/tree -name '*.dwo' -size +0) ]]
}

# A project in ./source whose configure script deletes a file, and notes each of its runs.
configured_project() {
    enter_project make source
    touch stale
    cat >configure <<END
#!/bin/sh
echo "\$1" >>'$BATS_TEST_TMPDIR/configured'
rm ../stale && cp ../*.[ch] ../Makefile . && $1
END
    chmod +x configure
    build="mkdir b && cd b && WHO=me && ../configure 'a && b' 2>&1 && test \"\$WHO\" && test ! -e ../stale && make"
}

# bats test_tags=slow
@test "builds start from one configuring, unless that compiles with the recipe" {
    for mode in '' copies; do
        configured_project true
        TEMPER_ISOLATION=$mode run -0 temper optimize --build "$build" --train 'b/app 20000' \
            --bench true --steps libc,pgo,thin,bolt
        # The baseline, the builds with counters, and the other three.
        equals "$(report .builds) $(uniq -c ../configured | xargs)" "5 3 a && b"
        made_by_clang temper-out/tree/b/app
        [[ ! -e temper-out/tree/stale && -e stale ]]
        cd .. && rm -r source configured
    done

    configured_project 'make mix.o'
    run -0 temper optimize --build "$build" --train 'b/app 20000' --bench true --steps libc,pgo
    # Each build, and the one try at a snapshot.
    equals "$(report .builds) $(wc -l <../configured)" "4 5"
}

# bats test_tags=slow
@test "clang's builds parse each C++ source once, and a replay makes the same program" {
    enter_project make
    cat >shape.cpp <<'END'
#include <cstdio>
#include <vector>
#warning "a word of warning"
int main(int count, char **) { std::vector<int> sides(count, 4); std::printf("%zu\n", sides.size()); }
END
    local build="c++ -O2 -c shape.cpp && c++ shape.o -o shape && make &&
        { find ../work/scratch -name '*.bc' -printf '%T@ %p\n' | tee -a '$BATS_TEST_TMPDIR/parses'; }"
    run -0 temper optimize --build "$build" --train './shape && ./app 2000' --bench true --steps pgo,thin
    lacks "$output" "fell back"
    equals "$(uniq -c ../parses | awk '{ print $1 }')" 2
    contains "$(<temper-out/logs/build-clang-22-pgo-thin.log)" "a word of warning"
    temper build --recipe temper-out/recipe -- sh -c "${build%% && make*}"
    equals "$(objdump -d shape | tail -n +3 | cksum)" "$(objdump -d temper-out/tree/shape | tail -n +3 | cksum)"
}
