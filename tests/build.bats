# temper build: stages in place, stale profiles, recipes as people save them, and fallbacks.
# needs: cmake ninja-build
load common
load project

train_in_place() {
    run -0 temper build --instrument "$@" -- make
    run -0 temper collect --output ../app.profdata -- ./app 20000
}

write_recipe() {
    mkdir -p ../recipe
    # shellcheck disable=SC2059
    printf "$1" >../recipe/recipe.txt
}

@test "instrument, collect and profile need no clean in between" {
    enter_project make
    train_in_place
    run -0 temper build --profile ../app.profdata --steps pgo,thin -- make
    contains "$output" "100.0% of the profile's counts match"
    lacks "$(nm app)" __llvm_profile
    run -1 temper build --profile ../app.profdata --steps pgo,thin -- make
    contains "$output" "compiled no C or C++ source"
}

@test "a stale profile does not break -Werror, and fails only below --min-match" {
    for options in "--steps pgo" "--steps fe-pgo"; do
        enter_project make "$BATS_TEST_TMPDIR/${options##* }"
        # shellcheck disable=SC2086
        train_in_place $options
        sed -i 's/value % 64 == 0)/value % 64 == 0 || shapes_compiler()[0] == 0)/' walk.c
        run -0 temper build --profile ../app.profdata -- make
        [[ $output =~ \ [56][0-9]\.[0-9]%\ of\ the\ profile ]]
        run -1 temper build --profile ../app.profdata --min-match 90 -- make -B
        contains "$output" "--min-match is 90"
    done
}

@test "counters are atomic unless plain ones are asked for" {
    enter_project make
    train_in_place
    contains "$(objdump -d walk.o)" lock
    train_in_place --counters plain
    lacks "$(objdump -d walk.o)" lock
    run -2 temper build --counters plain --profile ../app.profdata -- make
}

@test "a child that temper inherits from the shell is not ended as a leftover" {
    enter_project make
    bash -c 'exec temper build --instrument -- make 2> >(cat >../said; touch ../ended)'
    timeout 20 sh -c 'until [ -e ../ended ]; do sleep 0.1; done'
    contains "$(<../said)" "compiled 3 sources"
}

@test "slim objects hold only bitcode" {
    enter_project make
    train_in_place
    run -0 temper build --profile ../app.profdata --steps pgo,thin,slim -- make
    equals "$(ar p libshapes.a walk.o | head -c 2)" BC
    made_by_clang app
    ./app 10
}

@test "a function that is gone no longer matches" {
    enter_project make
    train_in_place
    sed -i 's/\bturn\b/twist/' walk.c
    run -1 temper build --profile ../app.profdata --min-match 90 -- make
    contains "$output" "changed or gone since the training: turn (33.3%)"
}

@test "gcc: counts go to a folder, and a stale one is measured" {
    enter_project make
    run -0 temper build --instrument --compiler gcc -- make
    ./app 20000
    run -0 temper build --profile .temper/gathered --min-match 100 -- make
    sed -i 's/value % 64 == 0)/value % 64 == 0 || shapes_compiler()[0] == 0)/' walk.c
    run -1 temper build --profile .temper/gathered --min-match 90 -- make -B
    contains "$output" "of the profile's counts match"
}

# bats test_tags=slow
@test "static functions match in another folder, though CMake names files by their full paths" {
    build='cmake -G Ninja -B build >/dev/null && cmake --build build'
    for compiler in clang-22 gcc; do
        enter_project cmake "$BATS_TEST_TMPDIR/first-$compiler"
        run -0 temper optimize --build "$build" --train 'build/app 20000 && build/tool x' --steps pgo --compiler $compiler
        equals "$(temper-out/tree/build/tool)" "$PWD/temper-out/tree/tool.cpp"
        enter_project cmake "../deeper/second-$compiler"
        run -0 temper build --recipe "../../first-$compiler/temper-out/recipe" --min-match 100 -- sh -c "$build"
    done

    enter_project cmake "$BATS_TEST_TMPDIR/trained"
    run -0 temper build --instrument -- sh -c "$build"
    run -0 temper collect --output ../app.profdata -- build/app 20000
    enter_project cmake ../moved
    run -0 temper build --profile ../app.profdata --min-match 100 -- sh -c "$build"
}

@test "cs trains in place in a second round" {
    enter_project make
    train_in_place
    run -1 temper build --profile ../app.profdata --steps pgo,thin,cs -- make
    contains "$output" "has no counts for the step 'cs'"
    run -0 temper build --instrument --profile ../app.profdata --steps pgo,thin,cs -- make
    run -0 temper collect --output ../second.profdata -- ./app 20000
    run -0 temper merge -o ../both.profdata ../app.profdata ../second.profdata
    run -0 temper build --profile ../both.profdata --steps pgo,thin,cs --min-match 100 -- make
}

@test "a recipe with CRLF, a byte-order mark and blank lines reads like a clean one" {
    enter_project make
    write_recipe '\xef\xbb\xbftemper-recipe 1\r\n\r\n  compiler\tclang-22 \r\n\r\nsteps o3, thin'
    run -0 temper build --recipe ../recipe -- make
    contains "$output" "compiled 3 sources with clang-22 o3,thin"
}

@test "a bad recipe is named with its line, and runs nothing" {
    enter_project make
    printf '#!/bin/sh\ntouch ran\n' >clang-22
    chmod +x clang-22
    while IFS='|' read -r text message; do
        write_recipe "$text"
        run -1 temper build --recipe ../recipe -- touch ran
        contains "$output" "$message"
    done <<'END'
temper-recipe 1\ncompiler ./clang-22\nsteps thin|line 2: expected a compiler such as clang-22
temper-recipe 1\n\nflags -fplugin=x|line 3: unknown key 'flags'
temper-recipe 2\nsteps thin|line 1: version 2 is newer
temper-recipe 1\ncompiler clang-22\nsteps thin,-O0|line 3: unknown step '-O0'
temper-recipe 1\ncompiler clang-22\nsteps pgo|profile.profdata': the recipe has no such file
\xff\xfet\0e\0|UTF-16
END
    [[ ! -e ran ]]
}

@test "the command's own status is returned" {
    run -42 temper build --instrument -- sh -c 'exit 42'
}

@test "a file that only gcc compiles falls back, and is counted" {
    enter_project make
    write_recipe 'temper-recipe 1\ncompiler clang-22\nsteps thin\n'
    echo 'int outer(int x) { int inner(void) { return x; } return inner(); }' >>walk.c
    run -0 temper build --recipe ../recipe -- make
    contains "$output" "1 command fell back: clang-22 could not compile it"
    equals "$(./app)" clang
}

@test "OpenMP code keeps gcc's library, and the rest is still instrumented" {
    enter_project make
    printf '#include <omp.h>\nint team(void) { int n = 0;\n#pragma omp parallel\nn = omp_get_num_threads(); return n; }\n' >team.c
    run -0 temper build --instrument -- sh -c 'make && gcc -fopenmp -c team.c && gcc -fopenmp main.o team.o libshapes.a -o app'
    contains "$output" "1 command fell back: it uses another compiler's OpenMP library"
    contains "$(readelf -d app)" libgomp
    contains "$(nm app)" __llvm_profile
}

@test "-Werror fails exactly where the typed compiler would" {
    enter_project make
    write_recipe 'temper-recipe 1\ncompiler clang-22\nsteps thin\n'
    echo 'int same(int x) { x = x; return x; }' >>mix.c # Only clang warns.
    run -0 temper build --recipe ../recipe -- make
    lacks "$output" "fell back"
    equals "$(./app)" clang
    echo 'int unused(void) { int y; return 0; }' >>mix.c
    run -2 temper build --recipe ../recipe -- make
    contains "$output" "[-Werror=unused-variable]"
}

@test "a hand-written configure script gets the plain compiler's answers" {
    enter_project make
    write_recipe 'temper-recipe 1\ncompiler clang-22\nsteps thin\n'
    printf '#!/bin/sh\ngcc -Werror -Weverything -w -c mix.c -o try.o 2>/dev/null && echo yes || echo no\n' >configure
    chmod +x configure
    run -0 temper build --recipe ../recipe -- sh -c './configure >answer && make'
    equals "$(cat answer)" no
}

@test "response files, and objects that objcopy has changed" {
    enter_project make
    write_recipe 'temper-recipe 1\ncompiler clang-22\nsteps thin\n'
    echo '-O2 -c main.c walk.c "mix.c"' >arguments
    echo 'const char *shapes_compiler(void) { return "replaced"; }' >"new name.c"
    run -0 temper build --recipe ../recipe -- sh -c \
        'gcc @arguments && objcopy --weaken mix.o && gcc main.o walk.o mix.o "new name.c" -o app'
    contains "$output" "1 command fell back: objects that another tool made or changed"
    equals "$(./app)" replaced
}

@test "a stage that failed after its last compile goes on, unless --min-match needs every source" {
    enter_project make
    train_in_place
    run -1 temper build --profile ../app.profdata -- sh -c 'make; false'
    run -0 temper build --profile ../app.profdata -- make
    contains "$output" "compiled 0 sources"
    lacks "$output" stale
    run -1 temper build --profile ../app.profdata --steps pgo,thin -- sh -c 'make; false'
    run -0 temper build --profile ../app.profdata --steps pgo,thin --min-match 99 -- make
    contains "$output" "100.0% of the profile's counts match"
}

@test "callsite trains by stages, in fresh trees" {
    stage() {
        enter_project make "$BATS_TEST_TMPDIR/tree"
        rm -rf .temper ./*.o
        temper build --learned ../learned --steps pgo,callsite "$@" -- make
    }
    cd "$BATS_TEST_TMPDIR"
    stage --instrument
    temper collect --output ../first.profdata -- ./app 20000
    run -1 stage --profile ../first.profdata
    contains "$output" "has no counts for the step 'callsite'"
    stage --instrument --profile ../first.profdata
    temper collect --output ../second.profdata -- ./app 30000
    run -0 stage --profile ../second.profdata --min-match 99
    contains "$output" "compiled 3 sources with clang-22 pgo,callsite"
    equals "$(count_of .temper/bin/materials/profile.profdata shapes_walk)" 30000
    [[ -s .temper/bin/materials/callsites.txt ]]
}

@test "no result holds instrumented code, wherever its objects are" {
    enter_project make
    write_recipe 'temper-recipe 1\nsteps none\n'
    mkdir ../objects
    printf '%s\n' 'app: ../objects/main.o walk.o mix.o; cc -o $@ $^' '../objects/%.o: %.c; cc -O2 -c -o $@ $<' >Makefile
    run -0 temper build --instrument --compiler gcc -- make
    run -1 temper build --recipe ../recipe -- true
    contains "$output" "app' is still instrumented for training"
    run -0 temper build --recipe ../recipe -- make
    lacks "$(nm app ../objects/main.o)" gcov

    rm ./*.o ../objects/*.o
    run -0 temper build --instrument -- make
    rm -r .temper mix.o
    write_recipe 'temper-recipe 1\ncompiler clang-22\nsteps o3\n'
    run -1 temper build --recipe ../recipe -- make
    contains "$output" "app' has code that was instrumented for training"
}

@test "gathered counts outlive a repeated stage, and another one" {
    enter_project make
    run -0 temper build --instrument --compiler gcc -- make
    ./app 200
    counts=$(cat .temper/gathered/*.gcda | cksum)
    run -0 temper build --instrument --compiler gcc -- make -B
    equals "$(cat .temper/gathered/*.gcda | cksum)" "$counts"
    run -0 temper build --instrument --compiler gcc --steps o3 -- make
    equals "$(cat .temper/gathered-1/*.gcda | cksum)" "$counts"
}
