# Builds keep away from the user's files and from each other, and are repeated only when needed.
# needs: git cmake
# shellcheck disable=SC2016
# bats file_tags=slow
load ../common
load ../project

need_views() {
    temper doctor | grep -q 'isolation: .*namespace' || skip "no mount namespaces"
}

# A project of one file, whose program prints its compiler and $WORD.
enter_small_project() {
    mkdir -p project
    cd project || return
    cat >main.c <<'END'
#include <stdio.h>
#ifdef __clang__
#define COMPILER "clang"
#else
#define COMPILER "gcc"
#endif
int main(void) { return puts(COMPILER WORD) < 0; }
END
    printf '%s\n' 'TOP ?= .' 'CFLAGS = -O2 -DWORD=\"$(WORD)\"' '-include config.mk' \
        '$(TOP)/app: $(TOP)/main.o; $(CC) -o $@ $^' '$(TOP)/main.o: main.c; $(CC) $(CFLAGS) -c -o $@ $<' >Makefile
}

# pgo BUILD TRAIN [OPTION...]: unless the options name a benchmark, nothing is timed in earnest.
pgo() {
    [[ $* == *--bench* ]] || set -- "$@" --bench true
    temper optimize --steps pgo --effort quick --build "$1" --train "$2" "${@:3}"
}

git_here() {
    git -c user.name=test -c user.email=test@localhost "$@"
}

@test "a configured tree and \$PWD lead to the build's own files; with copies they are refused" {
    need_views
    enter_small_project
    echo "TOP = $PWD" >config.mk
    make -s
    before=$(state_of .)
    run -0 pgo "make -C $PWD" "$PWD/app" --check "$PWD/app | grep ."
    equals "$(temper-out/tree/app) $(cat temper-out/logs/check-*pgo*)" "clang clang"
    equals "$(cat temper-out/tree/config.mk)" "TOP = $PWD/temper-out/tree"

    TEMPER_ISOLATION=copies run -1 pgo 'make -B' ./app
    contains "$output" "the build command tried to change '$PWD/main.o'"
    TEMPER_ISOLATION=copies run -1 pgo make ./app --check "make -C $PWD"
    contains "$output" "names the project by its full path"
    # Another path may end like the project's, as ./app does in a project at /app.
    TEMPER_ISOLATION=copies run -0 pgo "mkdir -p .$PWD && make -B TOP=.$PWD" ".$PWD/app" --out "$BATS_TEST_TMPDIR/out"
    equals "$(state_of .)" "$before"
    equals "$(temper-out/tree/app)" clang
}

@test "each build has its own folder beside the project, with views and with copies" {
    enter_small_project
    for isolation in views copies; do
        TEMPER_ISOLATION=$isolation run -0 pgo 'mkdir ../build && make TOP=../build' ../build/app
        equals "$(temper-out/build/app)" clang
        [[ ! -e ../build ]]
    done
    run -0 pgo make ./app
    [[ ! -e temper-out/build ]]
}

@test "each build has its own linked folder, and its own of one that only the makefile names" {
    need_views
    enter_small_project
    mkdir ../linked ../elsewhere
    ln -s ../linked objects
    run -0 pgo 'make TOP=objects' objects/app
    equals "$(temper-out/tree/objects/app)" clang
    equals "$(ls ../linked)" ""

    echo "TOP = $BATS_TEST_TMPDIR/elsewhere" >config.mk
    run -0 pgo make "$BATS_TEST_TMPDIR/elsewhere/app"
    equals "$("temper-out/outside$BATS_TEST_TMPDIR/elsewhere/app") $(../elsewhere/app)" "clang gcc"
    contains "$(report '.warnings[]')" "the build writes to '$BATS_TEST_TMPDIR/elsewhere'"

    run -0 pgo "cc -DWORD= main.c -o $BATS_TEST_TMPDIR/above" "$BATS_TEST_TMPDIR/above"
    equals "$("temper-out/outside$BATS_TEST_TMPDIR/above") $(../above)" "clang gcc"
}

@test "git's data stays as it was: in a checkout, in a worktree, and above the project" {
    need_views
    enter_small_project
    cd ..
    git_here init -q
    git_here add project
    git_here commit -qm first
    git_here worktree add -q "$BATS_FILE_TMPDIR/worktree"
    git_here clone -q . "$BATS_FILE_TMPDIR/clone"
    before=$(state_of .)$(state_of "$BATS_FILE_TMPDIR/clone")
    for folder in "$PWD/project" "$BATS_FILE_TMPDIR"/{worktree,clone}; do
        cd "$folder"
        run -0 pgo 'git tag built && git rm -qr --cached :/project && git reset -q &&
            { ! test -d project || { git add -A && git clean -qfdx && cd project; }; } && make' './app || project/app'
    done
    equals "$(state_of "$BATS_TEST_TMPDIR")$(state_of "$BATS_FILE_TMPDIR/clone")" "$before"
}

@test "a compiler's full path is redirected, and objects that bypass temper are named" {
    need_views
    enter_small_project
    echo 'int other(void) { return 1; }' >other.c
    run -0 pgo "make CC=/usr/bin/gcc && $(realpath /usr/bin/gcc) -c other.c" ./app
    equals "$(temper-out/tree/app)" clang
    contains "$(report '.warnings[]')" "1 object bypassed temper, and got none of the recipe: other.o"
    run -0 temper build --instrument -- sh -c 'make && /usr/bin/gcc -c other.c'
    contains "$output" "1 object bypassed temper"
}

@test "a benchmark that runs nothing that was built stops the run" {
    enter_small_project
    run -1 pgo make ./app --bench '/usr/bin/sort main.c'
    contains "$output" "uses no program or library that the build made; it ran '/usr/bin/sort'"
}

@test "a phase is done again exactly when an input has changed" {
    enter_small_project
    outside=$BATS_TEST_TMPDIR
    echo '#define UNUSED 1' >../extra.h
    echo one >../input
    echo "CFLAGS += -include $outside/extra.h" >config.mk
    # Prints the number of builds and of trainings.
    counts() {
        pgo make "./app <$outside/input" --bench "$1" >../output 2>&1 || cat ../output >&2
        echo "$(report .builds) $(grep -c '^temper: training' ../output)"
    }
    equals "$(counts true)" "3 1"
    echo notes >run.log
    equals "$(counts :)" "0 0"
    echo two >../input
    equals "$(counts :)" "0 1" # The counts are the same, so the result is too.
    echo '#define UNUSED 2' >../extra.h
    equals "$(counts :)" "3 1"
    sed 's/"clang"/"CLANG"/' main.c >../edited # It keeps its size and date.
    touch -r main.c ../edited
    cp -p ../edited main.c
    equals "$(counts :)" "3 1"
    equals "$(WORD=+ counts :)" "3 1"
    equals "$(temper-out/tree/app)" CLANG+
    equals "$(find temper-out/work -name app | wc -l)" 3
}

@test "the result is a plain folder without what the build removed, and the user's files stay" {
    enter_small_project
    mkdir -p gone/deep remade closed temper-out/recipe/docs
    touch gone/deep/file remade/old removed
    truncate -s 64M sparse
    chmod 0 closed
    printf 'temper-recipe 1\nsteps none\n' >temper-out/recipe/recipe.txt
    echo mine | tee temper-out/recipe/{notes.txt,docs/page} >/dev/null
    build='rm -r gone remade removed && mkdir remade && touch remade/new && make CC="cc -Wl,-rpath,$PWD/lib"'
    for user in command unprivileged; do
        run -0 "$user" temper optimize --steps pgo --build "$build" --train ./app --bench true
        equals "$(cd temper-out/tree && echo * remade/*)" "Makefile app closed main.c main.o remade sparse remade/new"
        equals "$(cat temper-out/recipe/{notes.txt,docs/page} | xargs)" "mine mine"
        contains "$(report '.warnings[]')" "'app' has the RUNPATH '$PWD/temper-out/tree/lib' built in"
        [[ $(du -sm temper-out | cut -f1) -lt 32 && ! main.c -ef temper-out/tree/main.c ]]
    done
    chmod 700 closed
}

@test "each training's share of the profile is its weight, however long it runs" {
    enter_project make
    echo 'volatile int sink; __attribute__((noinline)) void left(void) { sink++; } __attribute__((noinline)) void right(void) { sink--; }
        int main(int count, char **words) { if (count > 1) for (int i = 0; i < 900000; i++) left(); else for (int i = 0; i < 3000; i++) right(); }' >two.c
    run -0 pgo 'cc -O2 two.c -o two' './two left' --weight 1 --train ./two --weight 3
    profile=temper-out/recipe/profile.profdata
    total_of() { llvm-profdata-22 show --function="$1" --counts --text "$profile" | grep -A1 'Counter Values' | tail -n 1; }
    equals "$((($(total_of right) * 10 + $(total_of left) / 2) / $(total_of left)))" 30
}

@test "whatever a build does to the project's files, the result is what it would leave in a copy" {
    enter_small_project
    RANDOM=16
    names=({a,b,c}{,/{a,b,c}{,/{a,b}}})
    change() {
        local one=data/${names[RANDOM % ${#names[@]}]} other=data/${names[RANDOM % ${#names[@]}]}
        local changes=("mkdir -p $one" "mkdir -p $one/a" "echo $RANDOM >>$one" "echo $RANDOM >$one/b" "rm -r $one"
            "mv -T $one $other" "chmod +x $one")
        echo "${changes[RANDOM % ${#changes[@]}]}"
    }
    mkdir -p data/{a,b,c}/{a,b}
    for _ in {1..60}; do change; done >../before
    for _ in {1..40}; do change; done >../during
    sh ../before 2>/dev/null || true
    cp -a . ../plain
    (cd ../plain && sh ../during 2>/dev/null) || true
    before=$(state_of .)
    run -0 pgo "sh $BATS_TEST_TMPDIR/during; make" ./app
    diff -r ../plain/data temper-out/tree/data
    run -1 diff -rq data temper-out/tree/data
    equals "$(state_of .)" "$before"
}
