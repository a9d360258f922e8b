#!/usr/bin/env bash
# size.sh [PROJECT...]: `temper optimize --goal size` on each project of the corpus. $EFFORT is
# passed on.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=common.bash
source bench/common.bash
work=$PWD/build/bench/size

(($#)) || set -- "${CORPUS_PROJECTS[@]}"
echo "| Project | Winner | Text | Speed | Builds | Time |"
echo "|---|---|---|---|---|---|"
for project; do
    corpus_optimize "$project" "$work/$project" --goal size --effort "${EFFORT:-normal}"
    report_row "$work/$project" \
        'winner.name, (winner.text_bytes / .candidates[0].text_bytes | times), gain, .builds, seconds'
done
