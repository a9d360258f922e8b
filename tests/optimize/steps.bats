# Each step builds a working program that shows its mark, and its recipe repeats the same code.
# needs: clang-14 lld-14 llvm-14 libclang-rt-14-dev bolt-22 libbolt-22-dev libmimalloc-dev
load ../common
load ../project

code_of() {
    objcopy -O binary --only-section=.text "$1" /dev/stdout | cksum
}

# Optimises with these options, then replays the recipe in another folder.
optimize_and_replay() {
    enter_project make
    run -0 optimize "$@"
    equals "$(report '.fallbacks | length')" 0
    result=$PWD/temper-out
    enter_project make ../elsewhere
    run -0 temper build --recipe "$result/recipe" --min-match 100 -- make
    equals "$(code_of app)" "$(code_of "$result/tree/app")"
    gcc -O2 main.c walk.c mix.c -o plain
    equals "$(./app 4321)" "$(./plain 4321)"
}

calls_across_files() {
    objdump -d app | grep -c 'call.*<shapes_mix>' || true
}

@test "pgo" {
    optimize_and_replay --steps pgo
    [[ $(calls_across_files) -gt 0 ]]
}

@test "fe-pgo,full" {
    optimize_and_replay --steps fe-pgo,full
    contains "$(llvm-profdata-22 show "$result/recipe/profile.profdata")" Front-end
    equals "$(calls_across_files)" 0
}

@test "pgo,cs,thin" {
    optimize_and_replay --steps pgo,cs,thin
    contains "$(llvm-profdata-22 show --showcs --topn 9 "$result/recipe/profile.profdata")" "turn, max count"
    equals "$(calls_across_files)" 0
}

@test "gcc: pgo,thin" {
    optimize_and_replay --steps pgo,thin --compiler gcc
    equals "$(./app)" gcc
    equals "$(calls_across_files)" 0
}

# bats test_tags=slow
@test "gcc: pgo,full" {
    optimize_and_replay --steps pgo,full --compiler gcc
    equals "$(calls_across_files)" 0
}

@test "clang 14: pgo,thin, with an archive that a plain linker reads" {
    optimize_and_replay --steps pgo,thin --compiler clang-14
    equals "$(calls_across_files)" 0
    gcc -fno-use-linker-plugin main.c libshapes.a -o from-archive
    equals "$(./from-archive)" clang
}

@test "bolt: the result survives strip, and its stack is not executable" {
    optimize_and_replay --steps pgo,thin,bolt
    contains "$(readelf -S app)" .note.bolt
    strip app
    equals "$(./app 4321)" "$(./plain 4321)"
    [[ $(readelf -lW app | grep GNU_STACK) =~ \ RW\  ]]
}

@test "a program that replaces a function of its own library still does" {
    echo 'int hook(void) { return 1; } int ask(void) { return hook(); }' >library.c
    echo 'int ask(void); int hook(void) { return 0; } int main(void) { return ask(); }' >main.c
    run -0 temper optimize --steps pgo,thin --train ./app \
        --build 'gcc -O2 -shared -fPIC library.c -o libask.so && gcc -O2 main.c ./libask.so -o app'
    (cd temper-out/tree && ./app)
}

# bats test_tags=slow
@test "candidates share a repository, which a run after an edit reuses" {
    enter_project make
    run -0 optimize --steps pgo,thin
    echo 'int added(void) { return 1; }' >>mix.c
    temper repo stats --repo temper-out/repo --zero
    run -0 optimize --steps pgo,thin
    [[ $(temper repo stats --repo temper-out/repo --json | jq '[.. | .module_hits? | numbers] | add') -ge 2 ]]
}

@test "size drops what nothing uses, with every flag accepted" {
    enter_project make
    echo 'int never_called(int x) { return x * 3; }' >>mix.c
    run -0 optimize --steps os,pgo,full,size=0
    equals "$(report '.fallbacks | length')" 0
    lacks "$(nm temper-out/tree/app)" never_called
    [[ $(report '(.candidates[1].text_bytes | numbers) < .candidates[0].text_bytes') == true ]]
}

# bats test_tags=slow
@test "steps that change how a program can run need --allow" {
    enter_project make
    run -2 optimize --steps pgo,static
    contains "$output" "needs --allow static"
    run -0 optimize --steps pgo,static,native --allow static,native
    contains "$(ldd temper-out/tree/app)" "statically linked"
    run -0 optimize --steps no-pie,allocator --allow no-pie,allocator
    contains "$(readelf -hd temper-out/tree/app)" "EXEC (Executable file)"
    contains "$(readelf -hd temper-out/tree/app)" libmimalloc
}

@test "a bad list of steps is refused before any build" {
    enter_project make
    run -2 optimize --steps pgo,thick
    contains "$output" "unknown step 'thick'"
    run -2 optimize --steps thin,full
    contains "$output" "exclude each other"
    run -1 optimize --steps cs
    contains "$output" "it needs the step pgo"
    run -1 optimize --steps fe-pgo --compiler gcc
    contains "$output" "it needs clang"
    [[ ! -e temper-out ]]
}

@test "doctor names each compiler's steps, and the package for a missing one" {
    run -0 temper doctor
    contains "$output" "clang-22 (22."
    mkdir -p alone/bin
    cp "$(realpath "$(command -v clang-14)")" alone/bin/clang
    run -0 env PATH="$PWD/alone/bin" "$TEMPER" doctor
    contains "$output" "ld.lld is not installed (package lld-14)"
    contains "$output" "gcc is missing"
    run -1 env PATH=/nonexistent "$TEMPER" doctor
}
