#!/usr/bin/env bash
# How often temper compare and hyperfine see a difference between a command and itself, and how
# often temper sees a real one.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=bursts.bash
source bench/bursts.bash
scripts/need hyperfine
temper=$PWD/build/temper
TRIALS=${TRIALS:-200}
mkdir -p build/bench/compare
cd build/bench/compare
head -c 200000 /dev/zero >same
head -c 300000 /dev/zero >longer

# Each prints one line if it finds the two commands different.
temper_claim() {
    "$temper" compare --runs 20 "$@" | grep -E '(faster|slower)$' || true
}

# hyperfine gives no verdict, so this applies Welch's test at 5% to its means and deviations.
hyperfine_claim() {
    hyperfine -N --warmup 1 --runs 20 --export-csv runs.csv "$@" >/dev/null 2>&1
    awk -F , 'NR > 1 { gap = $2 - gap; variance += $3 * $3 / 20 }
              END { if (gap * gap > 2.02 * 2.02 * variance) print "different" }' runs.csv
}

claims() {
    local trial
    for ((trial = 0; trial < TRIALS; trial++)); do "$1" 'md5sum same' "md5sum $2"; done | wc -l
}

verdicts() {
    echo "| $1 | $(claims temper_claim same) | $(claims hyperfine_claim same) | $(claims temper_claim longer) |"
}

echo "| Of $TRIALS trials | temper: false differences | hyperfine: false differences | temper: finds a longer input |"
echo "|---|---|---|---|"
verdicts "no added load"
start_bursts $(($(nproc) + 1))
verdicts "bursts of load on every core"
