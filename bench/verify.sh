#!/usr/bin/env bash
# verify.sh [PROJECT...]: the corpus's own tests, on a build with every step of the plugin and with
# LLVM's verifier on.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=common.bash
source bench/common.bash
work=$PWD/build/bench/verify
export TEMPER_VERIFY=1

(($#)) || set -- "${CORPUS_PROJECTS[@]}"
echo "| Project | Passed its tests with | Sources | Fallbacks |"
echo "|---|---|---|---|"
for project; do
    corpus_load "$project"
    corpus_optimize "$project" "$work/$project" --bench true --check "$CHECK" \
        --steps "${STEPS:-pgo,callsite,lipo,cold=50,memops,cs}"
    report_row "$work/$project" 'winner.name, .compiles, ([.fallbacks[].count] | add // 0)'
done
