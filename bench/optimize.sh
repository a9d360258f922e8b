#!/usr/bin/env bash
# optimize.sh [PROJECT...]: each project of the corpus through temper's PGO and ThinLTO, beside the
# same done by hand and the build as typed. All are timed on a workload that none was trained on.
#
# The two reference builds are kept in $REFERENCES for later runs. $TIMER goes before each timing,
# for a command such as taskset.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=corpus/corpus.bash
source bench/corpus/corpus.bash
scripts/need jq
temper=${TEMPER:-$PWD/build/temper}
work=$PWD/build/bench/optimize
references=${REFERENCES:-$PWD/build/bench/references}
read -r -a timer <<<"${TIMER-}"

build_references() {
    local folder=$references/$1
    if [[ ! -e $folder/baseline/$BINARY ]]; then
        rm -rf "$folder/baseline"
        corpus_prepare "$1" "$folder/baseline"
        corpus_build "$folder/baseline" gcc
    fi
    [[ -e $folder/pgo-thin/$BINARY && -e $folder/train.profdata ]] || corpus_by_hand "$1" "$folder"
}

# The search never sees the held-out workload.
optimize() {
    rm -rf "${work:?}/$1"
    corpus_prepare "$1" "$work/$1"
    (cd "$work/$1" && "$temper" optimize --steps pgo,thin --compiler clang-22 --build "$BUILD" \
        --train "$TRAIN") >&2
}

# Prints the speed-up of temper's build over the baseline, then over the one made by hand, and the
# latter again from CPU times taken side by side.
time_builds() {
    local tree reference commands=()
    for tree in "$references/$1"/{baseline,pgo-thin} "$work/$1/temper-out/tree"; do
        commands+=("cd ${tree@Q} && $BENCH")
    done
    "${timer[@]}" "$temper" compare --budget 40 --export-json "$work/$1.json" "${commands[@]}" >&2
    for reference in 0 1; do
        jq ".results |= [.[$reference], .[2]]" "$work/$1.json" | "$temper" compare /dev/stdin |
            grep -oP '[\d.]+x \(.*\)' | xargs -I{} printf '%s | ' {}
    done
    "${timer[@]}" bench/side-by-side "${commands[2]}" "${commands[1]}" | awk 'END { printf "%.3fx", $1 }'
}

(($#)) || set -- "${CORPUS_PROJECTS[@]}"
status=0
echo "| Project | over the build as typed | over PGO + ThinLTO by hand | the same, side by side | own tests |"
echo "|---|---|---|---|---|"
for project; do
    corpus_load "$project"
    build_references "$project"
    optimize "$project"
    speedups=$(time_builds "$project")
    tests=pass
    (cd "$work/$project/temper-out/tree" && sh -c "$CHECK") >"$work/$project-check.log" 2>&1 ||
        tests=FAIL status=1
    echo "| $project | $speedups | $tests |"
done
exit "$status"
