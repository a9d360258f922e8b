#!/usr/bin/env bash
# projects.sh [PROJECT...]: `temper optimize` as a new user types it, on projects that temper was not
# tuned on, and then their own tests in the tree that it leaves. $EFFORT is passed on.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=corpus/corpus.bash
source bench/corpus/corpus.bash
scripts/need jq
temper=${TEMPER:-$PWD/build/temper}
work=$PWD/build/bench/projects

# shellcheck disable=SC2016 # jq's variables.
row='include "report"; [$project, winner.name, gain, .builds, "\(.wall_seconds | round) s", $tests] | row'

(($#)) || set -- "${UNSEEN_PROJECTS[@]}"
status=0
echo "| Project | Recipe chosen | Speed-up | Builds | Time | Own tests |"
echo "|---|---|---|---|---|---|"
for project; do
    rm -rf "${work:?}/$project"
    corpus_prepare "$project" "$work/$project"
    if ! (cd "$work/$project" && "$temper" optimize --effort "${EFFORT:-normal}" --build "$BUILD" \
        --train "$TRAIN" --bench "$BENCH") >&2; then
        echo "| $project | FAILED | | | | |"
        status=1
        continue
    fi
    tests=pass
    (cd "$work/$project/temper-out/tree" && sh -c "$CHECK") >"$work/$project-check.log" 2>&1 </dev/null ||
        tests=FAIL status=1
    jq -r -L bench --arg project "$project" --arg tests "$tests" "$row" \
        "$work/$project/temper-out/report.json"
done
exit "$status"
