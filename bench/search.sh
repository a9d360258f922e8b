#!/usr/bin/env bash
# search.sh [PROJECT...]: plain `temper optimize` on each project of the corpus, trained on one
# workload and timed on another. The stock recipes are among its candidates, so its report has them.
# $GOAL and $EFFORT are passed on.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=corpus/corpus.bash
source bench/corpus/corpus.bash
scripts/need jq
temper=${TEMPER:-$PWD/build/temper}
work=$PWD/build/bench/search-${GOAL:=speed}

# shellcheck disable=SC2016 # jq's variables.
row='def x: . * 1000 | round / 1000 | "\(.)x";
    (.candidates[] | select(.status == "winner")) as $winner | .candidates[0] as $baseline |
    ([.candidates[] | select(.speedup and (.steps - ["pgo", "thin", "full", "cs", "bolt"] == []))] |
        max_by(.speedup.value)) as $stock |
    [$project, $winner.name, (.gain // {value: 1, low: 1, high: 1} |
        "\(.value | x) (\(.low | x) to \(.high | x))"),
     (if $stock then "\($stock.name), \($stock.speedup.value | x)" else "" end),
     ($winner.text_bytes / $baseline.text_bytes | x), .builds, "\(.wall_seconds | round) s"] |
    "| \(join(" | ")) |"'

(($#)) || set -- "${CORPUS_PROJECTS[@]}"
echo "| Project | Winner | Speed-up | Best stock recipe | Text | Builds | Time |"
echo "|---|---|---|---|---|---|---|"
for project; do
    rm -rf "${work:?}/$project"
    corpus_prepare "$project" "$work/$project"
    (cd "$work/$project" && "$temper" optimize --goal "$GOAL" --effort "${EFFORT:-normal}" \
        --build "$BUILD" --train "$TRAIN" --bench "$BENCH") >&2
    jq -r --arg project "$project" "$row" "$work/$project/temper-out/report.json"
done
