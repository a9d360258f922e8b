#!/usr/bin/env bash
# projects.sh [PROJECT...]: `temper optimize` as a new user types it, on projects that temper was not
# tuned on, and then their own tests in the tree that it leaves. $EFFORT is passed on.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=common.bash
source bench/common.bash
work=$PWD/build/bench/projects

(($#)) || set -- "${UNSEEN_PROJECTS[@]}"
status=0
echo "| Project | Recipe chosen | Speed-up | Builds | Time | Own tests |"
echo "|---|---|---|---|---|---|"
for project; do
    corpus_optimize "$project" "$work/$project" --effort "${EFFORT:-quick}"
    tests=pass
    (cd "$work/$project/temper-out/tree" && sh -c "$CHECK") &>"$work/$project-check.log" </dev/null ||
        tests=FAIL status=1
    report_row "$work/$project" 'winner.name, gain, .builds, seconds' "$tests"
done
exit "$status"
