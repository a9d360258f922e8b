#!/usr/bin/env bash
# search.sh [PROJECT...]: plain `temper optimize` on each project of the corpus, trained on one
# workload and timed on another. Its result then runs beside the stock recipes built by hand, which
# are kept in $REFERENCES for later runs. $EFFORT is passed on.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=common.bash
source bench/common.bash
# shellcheck source=stock.bash
source bench/stock.bash
work=$PWD/build/bench/search
references=${REFERENCES:-$PWD/build/bench/references}

# The fastest stock recipe is chosen on some runs, and compared on others.
beside_stock() {
    local trees=("${STOCK_RECIPES[@]/#/$references/$1/}") best
    best=$(run_times "$BENCH" "${trees[@]}" | paste - <(printf '%s\n' "${STOCK_RECIPES[@]}") |
        sort -g | awk 'NR == 1 { print $2 }')
    ROUNDS=11 run_times "$BENCH" "$work/$1/temper-out/tree" "$references/$1"/{"$best",clang-thin,clang-o2} |
        xargs | awk -v best="$best" '{ printf "%s | %.3fx | %.3fx | %.3fx", best, $2, $4, $4 / $3 }'
}

(($#)) || set -- "${CORPUS_PROJECTS[@]}"
echo "| Project | Winner | Over the build as typed | Builds | Time | Best stock recipe | Over that" \
    "| Over clang -O2 | PGO + ThinLTO over clang -O2 |"
echo "|---|---|---|---|---|---|---|---|---|"
for project; do
    stock_recipes "$project" "$references/$project"
    corpus_optimize "$project" "$work/$project" --effort "${EFFORT:-normal}"
    report_row "$work/$project" 'winner.name, gain, .builds, seconds' "$(beside_stock "$project")"
done
