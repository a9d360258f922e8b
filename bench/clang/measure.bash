# What bench/clang.sh measures once the toolchains are built. Each function runs in the work folder
# and prints Markdown.
# shellcheck disable=SC2154 # That script sets the toolchains' folders.

# timed NAME ROUNDS [OPTION...] OLD NEW: keeps the runs in NAME.json, and prints three cells.
timed() {
    local name=$1 runs=$2
    shift 2
    [[ -f $name.json ]] || temper compare --runs "$runs" --warmup 0 --export-json "$name.json" "$@" >&2
    jq -j -L "$files/.." 'include "report"; .temper.comparisons[0].metrics.exec.programs[0] |
        " \(.old | digits) s | \(.new | digits) s | \(.ratio | ratio) |"' "$name.json"
}

# replay FILE TOOLCHAIN: prints the command that runs the calls in FILE. Links depend on each other.
replay() {
    local at_once=$JOBS
    [[ $1 == */compile ]] || at_once=1
    printf '%s\n' "TOOLCHAIN=$2 xargs -a $1 -d '\n' -n 1 -P $at_once sh -c"
}

# record_project PROJECT DIR: builds it in DIR/tree with the plain toolchain, and lists the calls in
# DIR/compile and DIR/link. They leave out the tests of configure, whose files are gone.
record_project() {
    local tool kind
    rm -rf "$2"
    mkdir -p "$2/bin" "$2/calls"
    corpus_prepare "$1" "$2/tree"
    for tool in clang clang++; do ln -s "$files/record" "$2/bin/$tool"; done
    for tool in llvm-{ar,ranlib,nm}; do ln -s "$(command -v "$tool-22")" "$2/bin/$tool"; done
    TOOLCHAIN=$plain CALLS=$PWD/$2/calls PATH=$PWD/$2/bin:$PATH corpus_build "$2/tree" clang
    for kind in link compile; do
        grep -hvE 'conftest|dummy\.c|CMakeScratch|CMakeTmp|CompilerId|meson-private' "$2"/calls/*."$kind" >"$2/partial"
        mv "$2/partial" "$2/$kind"
    done
}

list_objects() { (cd "$1" && find . -name '*.o' -exec sha256sum {} + | sort); }

# rebuild DIR SIDE: compiles and links with that toolchain, and keeps the result as DIR/SIDE.
rebuild() {
    sh -c "$(replay "$1/compile" "${!2}") && $(replay "$1/link" "${!2}")"
    rm -rf "${1:?}/$2"
    cp -a "$1/tree" "$1/$2"
    list_objects "$1/$2" >"$1/$2.objects"
}

measure_project() {
    local name=${1##*/} folder=projects/${1##*/} objects=same
    [[ -f $folder/compile ]] || record_project "$1" "$folder" >&2
    corpus_load "$1"
    rebuild "$folder" plain
    rebuild "$folder" trained
    cmp -s "$folder"/{plain,trained}.objects || objects=DIFFERENT
    printf '| %s | compile %s files |' "$name" "$(wc -l <"$folder/compile")"
    timed "$folder/compile" "$ROUNDS" "$(replay "$folder/compile" "$plain")" "$(replay "$folder/compile" "$trained")"
    printf ' %s |\n| %s | link |' "$objects" "$name"
    timed "$folder/link" $((5 * ROUNDS)) "$(replay "$folder/link" "$plain")" "$(replay "$folder/link" "$trained")"
    printf ' |\n| %s | run |' "$name"
    timed "$folder/run" "$ROUNDS" "cd $folder/plain && $BENCH" "cd $folder/trained && $BENCH"
    echo " |"
}

# The compiles of all projects, added up round by round.
measure_total() {
    local timings=("${HELD_OUT[@]##*/}")
    timings=("${timings[@]/#/projects/}")
    jq -s 'def side($command; $index): map(.results[$index]) |
            {$command, times: map(.times) | transpose | map(add), user: map(.user) | add, system: map(.system) | add};
        {temper: {interleaved: true}, results: [side("plain"; 0), side("trained"; 1)]}' \
        "${timings[@]/%//compile.json}" >sums.json
    rm -f total.json
    temper compare --export-json total.json sums.json >&2
    printf '| all | compile |'
    timed total 0
    echo " |"
}

# The merge and the collector, on what the instrumented clang writes while it compiles one project.
measure_profiles() {
    local compile TIMEFORMAT='%3U %3S'
    compile=$(replay "projects/${HELD_OUT[0]##*/}/compile" "$instrumented")
    rm -rf raw
    LLVM_PROFILE_FILE=$PWD/raw/%p.profraw sh -c "$compile"
    printf '%s\n' "| Merging | llvm-profdata | temper | Speed-up |" "|---|---:|---:|---|"
    printf '| %s raw profiles, %s |' "$(find raw -type f | wc -l)" "$(du -sh raw | cut -f1)"
    timed merge "$ROUNDS" 'llvm-profdata-22 merge -o theirs.profdata raw' 'temper merge -o ours.profdata raw'
    rm -r raw
    cmp -s <(llvm-profdata-22 merge --text theirs.profdata) <(llvm-profdata-22 merge --text ours.profdata) ||
        printf ' DIFFERENT'
    { time temper collect --fresh --output collected.profdata -- \
        bash -c "TIMEFORMAT='$TIMEFORMAT'; { time $compile; } 2>inner.time" 2>collect.log; } 2>outer.time
    printf "\n\nThe collector took %s s of CPU time beside the compiler's %s s. %s\n" \
        "$(tail -qn 1 outer.time inner.time | xargs | awk '{ print $1 + $2 - $3 - $4 }')" \
        "$(awk 'END { print $1 + $2 }' inner.time)" "$(tail -n 1 collect.log)"
}
