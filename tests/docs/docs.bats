# Runs the commands that the manual shows, as it shows them, on the project beside this file. A test
# only lays out the files that its page's examples speak of.
# needs: git cmake ccache hyperfine jq rpm bolt-22 libbolt-22-dev
# bats file_tags=slow
load pages

setup() {
    export HOME=$BATS_TEST_TMPDIR
    cp -r "$ROOT/tests/docs/project" "$HOME"
    cd "$HOME/project" || return
}

# A search takes as long as the machine's noise makes it, and has tests of its own.
without_search() {
    # shellcheck disable=SC2317 # The pages' commands call it.
    temper() {
        if [[ $1 == optimize && $* != *--effort* ]]; then set -- "$@" --effort quick; fi
        command temper "$@"
    }
    export -f temper
}

# Copies one result of temper optimize here.
optimized() {
    if [[ ! -d $BATS_FILE_TMPDIR/temper-out ]]; then
        temper optimize --steps pgo --build make --train './app input' --bench true
        mv temper-out "$BATS_FILE_TMPDIR"
    fi
    cp -r "$BATS_FILE_TMPDIR/temper-out" .
}

script() {
    printf '%s\n' '#!/bin/sh' "$2" >"$1"
    chmod +x "$1"
}

@test "README.md" {
    without_search
    run_page README.md '^make (demo|test)'
    [[ -x temper-out/tree/app ]]
}

@test "docs/tutorial.md" {
    export GIT_{AUTHOR,COMMITTER}_NAME=test GIT_{AUTHOR,COMMITTER}_EMAIL=test@example.org
    git init -q
    run_page docs/tutorial.md
    equals "$(grep -v '^#' temper.conf | grep .)" "$(blocks docs/tutorial.md '')"
    contains "$(git ls-files)" temper-out/recipe/recipe.txt
    lacks "$(git ls-files)" temper-out/tree
    [[ -x build/app ]]
}

@test "docs/optimize.md" {
    without_search
    run_page docs/optimize.md
    [[ -x temper-out/tree/app ]]
}

@test "docs/ci.md" {
    optimized
    run_page docs/ci.md
}

@test "docs/collect.md" {
    run_page docs/collect.md
}

@test "docs/compare.md" {
    optimized
    make app
    mkdir old new
    script old/app 'sleep 0.03'
    script new/app true
    hyperfine -N --runs 2 --export-json timings.json old/app new/app
    tee {old,new}/results.json {old,new}-{1,2}.json <timings.json >/dev/null
    # shellcheck disable=SC2317 # Without a limit, each timing may take five seconds.
    temper() {
        if [[ $* == *' input'* && $* != *--runs* && $* != *--budget* ]]; then set -- "$@" --runs 10; fi
        command temper "$@"
    }
    export -f temper
    run_page docs/compare.md
}

@test "docs/profdata.md" {
    optimized
    mkdir profiles ~/bin
    tee profiles/1.profdata {training,production}.profdata <temper-out/recipe/profile.profdata >/dev/null
    run_page docs/profdata.md
}

@test "docs/report.md" {
    optimized
    jq '.gain |= map_values(. * 1000)' temper-out/report.json >gained.json
    mv gained.json temper-out/report.json
    run_page docs/report.md
}

@test "docs/plugin.md" {
    without_search
    optimized
    cp temper-out/recipe/profile.profdata app.profdata
    script train.sh './app input'
    run_page docs/plugin.md
}

@test "docs/repository.md" {
    optimized
    mkdir profiles
    tee profiles/1.profdata app.profdata <temper-out/recipe/profile.profdata >/dev/null
    MAKEFLAGS=--always-make run_page docs/repository.md
    [[ -d $XDG_CACHE_HOME/temper/repo ]]
}

@test "docs/sampling.md" {
    [[ $(temper doctor | grep -m 1 '^  steps:') == *sample* ]] || skip "sampling is not allowed here"
    without_search
    script run-workload ./app
    run_page docs/sampling.md
}

@test "docs/distro.md" {
    diff <(blocks docs/distro.md spec) "$ROOT/packaging/rpm/example/myapp.spec"
    mkdir -p packaging/rpm ~/bin
    cp -r "$ROOT/packaging/rpm/example" packaging/rpm
    clang-22 -fprofile-generate app.c -o ~/bin/instrumented
    script ~/bin/clang 'instrumented input && exec clang-22 "$@"'
    PATH=~/bin:$PATH run -0 run_page docs/distro.md ^podman
    contains "$output" "turn, max count"
}

@test "docs/install.md" {
    # tests/install has the installation itself, which would change the build under test.
    cd "$ROOT"
    MAKEFLAGS=--dry-run run -0 run_page docs/install.md
    contains "$output" "meson install"
}

# stand_in SOURCE: makes an empty source package with that file name.
stand_in() {
    local name=${1%%[-_][0-9]*}
    name=${name%.spec}
    printf '%s\n' "Name: $name" 'Version: 1' 'Release: 1' 'Summary: -' 'License: -' %description >"$name.spec"
    case $1 in
    *.src.rpm) rpmbuild -bs --define "_srcrpmdir $PWD/made" "$name.spec" && mv made/* "$1" ;;
    *.dsc) mkdir -p debian && touch debian/rules && tar -czf "${name}_1.tar.gz" debian &&
        printf '%s\n' "Source: $name" "Files: ${name}_1.tar.gz" >"$1" ;;
    *.spec | distgit:*) ;;
    *) mkdir -p "$1/debian" && touch "$1/debian/rules" && echo "Source: $1" >"$1/debian/control" ;;
    esac
}

@test "docs/plan.md" {
    # tests/distro/clang.bats runs the page's benchmark.
    run_page docs/plan.md ^bench/clang.sh
    blocks docs/plan.md plan | csplit -szf plan- - '/^temper-plan/' '{*}'
    cp "$ROOT/bench/clang/plan" plan-clang
    for plan in plan-*; do
        while read -r source; do
            stand_in "$source"
        done < <(awk '$1 ~ /^(toolchain|train|time|temper)$/ { print $2 }' "$plan")
        run -0 temper distro run --dry-run "$plan"
        contains "$output" "# optimized: building llvm"
    done
}

@test "every page with commands has a test here" {
    for page in "${PAGES[@]}"; do
        [[ ! $(commands_of "$page") ]] || contains "$(cat "$BATS_TEST_DIRNAME"/*.bats)" "run_page $page"
    done
}

@test "every option that a page names exists" {
    # Options of the linker, rpmbuild, dpkg-buildpackage, perf and llvm-profdata that the pages mention.
    local foreign='^any --(wrap|defsym|as-needed|gc-sections|with|rules-file|hook-buildinfo|threads|debuginfod)$' unknown=() count=0
    for page in "${PAGES[@]}"; do
        while read -r command option; do
            ((++count))
            takes "$command" "$option" || unknown+=("$page: $command $option;")
        done < <(options_of "$page" | grep -vE "$foreign")
    done
    equals "${unknown[*]}" ""
    ((count > 100))
    run -1 takes any --frobnicate
}

@test "every link and every path of the repository that a page names exists" {
    local missing=()
    for page in "${PAGES[@]}"; do
        while read -r path; do
            [[ -e $ROOT/$path ]] || missing+=("$page: $path;")
        done < <(grep -oP '\]\(\K[^:#)]+(?=[#)])' "$ROOT/$page" | sed "s|^|$(dirname "$page")/|" &&
            code_of "$page" | grep -oP '^(?!bench/results/)(bench|packaging|scripts|src|tests)/[a-z0-9_./-]*(?= |$)')
    done
    equals "${missing[*]}" ""
}

@test "every link to a heading finds it" {
    local missing=() count=0
    for page in "${PAGES[@]}"; do
        while IFS='#' read -r file anchor; do
            ((++count))
            sed -n 's/^#\+ //p' "$ROOT/$(dirname "$page")/${file:-${page##*/}}" |
                tr -dc '[:alnum:] \n-' | tr 'A-Z ' 'a-z-' | grep -qxF "$anchor" || missing+=("$page: $file#$anchor;")
        done < <(grep -oP '\]\(\K[^:#)]*#[^)]+' "$ROOT/$page")
    done
    equals "${missing[*]}" ""
    ((count > 20))
}
