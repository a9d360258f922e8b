#!/usr/bin/env bash
# Programs whose callers use one routine in different ways: pgo,callsite,thin beside stock
# context-sensitive PGO. They are trained on one input and timed on another.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=common.bash
source bench/common.bash
work=$PWD/build/bench/callsite
rm -rf "$work"

# optimize FOLDER STEPS BUILD: prints the optimised tree.
optimize() {
    mkdir -p "$1"
    cp bench/callsite/* "$1"
    (cd "$1" && temper optimize --compiler clang-22 --steps "$2" --build "$3" \
        --train './app 1 300' --bench true) >"$1.log" 2>&1
    echo "$1/temper-out/tree"
}

echo "| Callers differ in | Callers and routine are in | Speed-up over pgo,cs,thin |"
echo "|---|---|---|"
for case in callbacks flags sizes; do
    for files in 'one file' 'two files'; do
        build="cc -O2 main.c routines.c $case.c -o app"
        [[ $files != one* ]] || build="cat routines.c $case.c >all.c && cc -O2 main.c all.c -o app"
        trees=()
        for steps in pgo,callsite,thin pgo,cs,thin; do
            trees+=("$(optimize "$work/$case-${files% *}-$steps" "$steps" "$build")")
        done
        same_output './app 777 100' "${trees[@]}"
        printf '| %s | %s | %.2f |\n' "$case" "$files" \
            "$(run_times './app 777 10000' "${trees[@]}" | tail -n 1)"
    done
done
