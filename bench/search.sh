#!/usr/bin/env bash
# search.sh [PROJECT...]: plain `temper optimize` on each project of the corpus, trained on one
# workload and timed on another. Its result then runs beside the best of the stock recipes built by
# hand, which are kept in $REFERENCES for later runs. STOCK=no leaves those out. $EFFORT is passed
# on. With $CHECKED set, the project's own tests then run on the result. Each row is kept in
# bench/results/search-EFFORT/, and the table shows all that are there.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=common.bash
source bench/common.bash
# shellcheck source=stock.bash
source bench/stock.bash
work=${WORK:-$PWD/build/bench/search}
references=${REFERENCES:-$PWD/build/bench/references}
effort=${EFFORT:-normal}
results=bench/results/search-$effort

# The fastest stock recipe is chosen on some runs, and compared on others.
best_stock() {
    ROUNDS=3 run_times "$(stock_command "$BENCH")" "${STOCK_RECIPES[@]/#/$references/$1/}" |
        paste - <(printf '%s\n' "${STOCK_RECIPES[@]}") | sort -g | awk 'NR == 1 { print $2 }'
}

measure() {
    local tree=$work/$1/temper-out/tree best='' ratio=null tests='not run'
    corpus_optimize "$1" "$work/$1" --effort "$effort"
    if [[ ${STOCK:-yes} == yes ]]; then
        stock_recipes "$1" "$references/$1" >&2
        best=$(best_stock "$1")
        ratio=$(ROUNDS=7 run_times "$(stock_command "$BENCH")" "$tree" "$references/$1/$best" | tail -n 1)
    fi
    if [[ ${CHECKED-} ]]; then
        tests=pass
        (cd "$tree" && sh -c "$CHECK") &>"$work/$1-check.log" </dev/null || tests=FAIL
    fi
    jq --arg stock "$best" --argjson over "$ratio" --arg tests "$tests" \
        '{project, effort, winner, gain, builds, wall_seconds, comparing_seconds, same: .same.summary, stock: $stock,
          over_stock: $over, tests: $tests,
          outside: ([.time_by_file[] | select(.place == "library" or .place == "kernel") | .before] | add)}' \
        "$work/$1/temper-out/report.json" >"$results/$1.json"
}

(($#)) || set -- "${CORPUS_PROJECTS[@]}" "${UNSEEN_PROJECTS[@]}" "${HELD_OUT_PROJECTS[@]}"
mkdir -p "$results"
for project; do measure "$project"; done

echo "| Project | Outside its code | Winner | Over the build as typed | Builds | Time | Best stock recipe | Over that | Own tests |"
echo "|---|--:|---|---|--:|--:|---|--:|---|"
jq -rs -L bench --arg held "${HELD_OUT_PROJECTS[*]}" 'include "report";
    def mean($name): map(select(.over_stock)) | select(length > 0) |
        ["\($name) (\(length))", "", "", "", "", "", "", (map(.over_stock | log) | add / length | exp | times), ""];
    (.[] | [.project, "\((.outside // 0) * 100 | round)%", "`\(.winner)`", gain, .builds, seconds, .stock,
            (.over_stock | if . then times else "" end), .tests]),
    mean("Mean of all"), (map(select(.outside >= 0.15)) | mean("Mean, 15% or more outside")),
    (map(select(.project | IN($held | split(" ")[]))) | mean("Mean of the held-out")) | row' "$results"/*.json
