#!/usr/bin/env bash
# Times merge, show, overlap and order beside llvm-profdata 22, on tiny and large inputs.
#     bench/profdata.sh [PATTERN]    only the rows whose "label (size)" matches the expression
# The inputs are made once, in build/bench/profdata. Each file bench/profdata/*.bash adds rows.
set -euo pipefail
ROOT=$(cd "$(dirname "$0")/.." && pwd)
TEMPER=$ROOT/build/temper
LLVM=llvm-profdata-22
pattern=${1:-.}
"$ROOT/scripts/need" clang-22 llvm-22 libclang-rt-22-dev jq time
mkdir -p "$ROOT/build/bench/profdata"
cd "$ROOT/build/bench/profdata"

peak_kib() {
    /usr/bin/time -f %M -o peak "$@" >/dev/null 2>&1
    cat peak
}

# row LABEL SIZE ARGUMENT...: runs both tools with the arguments, in turns, and prints their medians.
# RUNS, which defaults to 40 for the size "tiny" and else to 9, says how often.
row() {
    local label=$1 size=$2 runs=9
    shift 2
    [[ "$label ($size)" =~ $pattern ]] || return 0
    [[ $size != tiny ]] || runs=40
    local peaks
    peaks="$(peak_kib "$LLVM" "$@") $(peak_kib "$TEMPER" "$@")"
    "$TEMPER" compare --warmup 0 --runs "${RUNS:-$runs}" --export-json times.json \
        "$LLVM ${*@Q}" "${TEMPER@Q} ${*@Q}" >/dev/null
    echo "$(jq -r '[.results[].median] | @tsv' times.json) $peaks" | tee -a rows |
        awk -v label="$label | $size" '{
            printf "| %s | %.1f | %.1f | %.1fx | %.0f | %.0f |\n",
                label, 1000 * $1, 1000 * $2, $1 / $2, $3 / 1024, $4 / 1024 }'
}

: >rows
echo "| Command | Input | llvm-profdata 22, ms | temper, ms | Speed-up | llvm-profdata, MiB | temper, MiB |"
echo "|---|---|--:|--:|--:|--:|--:|"
for rows in "$ROOT"/bench/profdata/*.bash; do
    # shellcheck source=/dev/null
    source "$rows"
done
awk '{ sum += log($1 / $2) } END { if (NR) printf "| geometric mean of %d rows | | | | %.1fx | | |\n", NR, exp(sum / NR) }' rows
