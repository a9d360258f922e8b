#!/usr/bin/env bash
# libc.sh [COMPILER...]: what the step libc adds to PGO and full LTO on Debian's original-awk, which
# is trained on one script and timed on two others.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=common.bash
source bench/common.bash
source bench/libc/workloads.bash
scripts/need bison
(($#)) || set -- gcc clang-22
work=$PWD/build/bench/libc
export LC_ALL=C.UTF-8

train="./a.out -f $CORPUS/gawk/train.awk $work/log.txt"
declare -A benches=(
    [report]="./a.out \"\$AWK_REPORT\" $work/sales.csv"
    [checksum]="./a.out 'BEGIN { for (i = 0; i < 1e6; i++) seen[(x = (x * 1103 + i) % 65537) % 5000]++; print x }'"
)

rm -rf "$work"
mkdir -p "$work"
corpus_text log 37 50000 >"$work/log.txt"
corpus_text csv 1 200000 >"$work/sales.csv"

echo "| Compiler | Script | Speed over \`pgo,full\` |"
echo "|---|---|--:|"
for compiler; do
    trees=()
    for steps in pgo,full libc,pgo,full; do
        bench/corpus/fetch original-awk "$work/$compiler-$steps"
        (cd "$work/$compiler-$steps" && temper optimize --compiler "$compiler" --steps "$steps" \
            --build 'make CFLAGS=-O2' --train "$train" --bench true) >"$work/log" 2>&1 ||
            { cat "$work/log" >&2 && exit 1; }
        trees+=("$work/$compiler-$steps/temper-out/tree")
    done
    for name in "${!benches[@]}"; do
        same_output "${benches[$name]}" "${trees[@]}"
        run_times "${benches[$name]}" "${trees[@]}" |
            awk -v row="| $compiler | $name |" 'END { printf "%s %.2f |\n", row, 1 / $1 }'
    done
done
