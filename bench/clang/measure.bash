# What bench/clang.sh measures once the toolchains are built. Each function runs in the work folder
# and prints Markdown.
# shellcheck disable=SC2154 # That script sets the toolchains' folders.

# timed NAME ROUNDS [OPTION...] OLD NEW: keeps the runs in NAME.json, and prints three cells.
timed() {
    local name=$1 runs=$2
    shift 2
    [[ -f $name.json ]] || temper compare --runs "$runs" --warmup 0 --export-json "$name.json" "$@" >&2
    jq -j 'def x: . * 1000 | round / 1000;
        .temper.comparisons[0].metrics.exec.programs[0] |
        " \(.old | x) s | \(.new | x) s | \(.ratio.value | x)x" +
        (.ratio | if .low then " (\(.low | x) to \(.high | x))" else "" end) + " |"' "$name.json"
}

# record_project PROJECT DIR: builds it in DIR/tree with the plain toolchain, and writes the scripts
# DIR/compile and DIR/link. They leave out what cannot be repeated, such as the tests of configure.
record_project() {
    local tool kind call
    rm -rf "$2"
    mkdir -p "$2/bin" "$2/calls"
    corpus_prepare "$1" "$2/tree"
    for tool in clang clang++; do ln -s "$files/record" "$2/bin/$tool"; done
    for tool in llvm-{ar,ranlib,nm}; do ln -s "$(command -v "$tool-22")" "$2/bin/$tool"; done
    TOOLCHAIN=$plain CALLS=$PWD/$2/calls PATH=$PWD/$2/bin:$PATH corpus_build "$2/tree" clang
    for kind in compile link; do
        for call in "$2"/calls/*."$kind"; do
            if bash "$call" "$plain" &>/dev/null; then cat "$call"; fi
        done >"$2/$kind.partial"
    done
    mv "$2/link.partial" "$2/link"
    mv "$2/compile.partial" "$2/compile"
}

# rebuild DIR SIDE: compiles and links with that toolchain, and keeps the result as DIR/SIDE.
rebuild() {
    bash "$1/compile" "${!2}"
    bash "$1/link" "${!2}"
    rm -rf "${1:?}/$2"
    cp -a "$1/tree" "$1/$2"
    (cd "$1/$2" && find . -name '*.o' -exec sha256sum {} + | sort) >"$1/$2.objects"
}

measure_project() {
    local name=${1##*/} folder=projects/${1##*/} objects=same job
    [[ -f $folder/compile ]] || record_project "$1" "$folder" >&2
    corpus_load "$1"
    rebuild "$folder" plain
    rebuild "$folder" trained
    cmp -s "$folder"/{plain,trained}.objects || objects=DIFFERENT
    for job in compile link; do
        printf '| %s | %s |' "$name" "$job"
        timed "$folder/$job" "$ROUNDS" "bash $folder/$job $plain" "bash $folder/$job $trained"
        if [[ $job == compile ]]; then echo " $objects |"; else echo " |"; fi
    done
    printf '| %s | run |' "$name"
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
    local compile="bash projects/${HELD_OUT[0]##*/}/compile $instrumented" TIMEFORMAT='%3U %3S'
    rm -rf raw
    LLVM_PROFILE_FILE=$PWD/raw/%p.profraw $compile
    printf '%s\n' "| Merging | llvm-profdata | temper | Speed-up |" "|---|---:|---:|---|"
    printf '| %s raw profiles, %s |' "$(find raw -type f | wc -l)" "$(du -sh raw | cut -f1)"
    timed merge "$ROUNDS" 'llvm-profdata-22 merge -o theirs.profdata raw' 'temper merge -o ours.profdata raw'
    rm -r raw
    { time temper collect --fresh --output collected.profdata -- \
        bash -c "TIMEFORMAT='$TIMEFORMAT'; { time $compile; } 2>inner.time" 2>collect.log; } 2>outer.time
    printf "\n\nThe collector took %s s of CPU time beside the compiler's %s s. %s\n" \
        "$(tail -qn 1 outer.time inner.time | xargs | awk '{ print $1 + $2 - $3 - $4 }')" \
        "$(awk 'END { print $1 + $2 }' inner.time)" "$(tail -n 1 collect.log)"
}

# Writes sample/compile, which compiles every 25th file of LLVM's core with $CXX.
prepare_sample() {
    local objects
    rm -rf sample
    mkdir sample
    tar -C sample -xf llvm.tar
    cmake -S sample/llvm -B sample/build -G Ninja -C llvm.cmake
    mapfile -t objects < <(ninja -C sample/build -t targets all |
        grep -oE '^lib/(Analysis|IR|Support|Transforms)/.*\.cpp\.o' | sort | awk 'NR % 25 == 1')
    ninja -C sample/build "${objects[@]}"
    # shellcheck disable=SC2016 # For that script.
    ninja -C sample/build -t commands -s "${objects[@]}" | sed 's/^[^ ]*/$CXX/' >sample/compile.partial
    mv sample/compile.partial sample/compile
}

measure_sample() {
    [[ -f sample/compile ]] || prepare_sample >&2
    local compile='sh -e ../compile' build
    build="CXX=clang++-22 temper build --compiler clang-22 --profile $(jq -r .profile out/report.json) --steps"
    cd sample/build || return
    printf '%s\n' "| $(wc -l <../compile) of LLVM's files | Without | With | Speed-up |" "|---|---:|---:|---|"
    printf '| pgo with cold=0 |'
    timed ../cold "$ROUNDS" "$build pgo -- $compile" "$build pgo,cold=0 -- $compile"
    printf '\n| an empty repository |'
    timed ../empty "$ROUNDS" --prepare 'rm -rf ../repo' "CXX=clang++-22 $compile" \
        "CXX='temper cc --repo ../repo clang++-22' $compile"
    printf '\n| a warm repository |'
    timed ../warm "$ROUNDS" --warmup 1 "CXX=clang++-22 $compile" \
        "CXX='temper cc --repo ../repo clang++-22' $compile"
    echo
}
