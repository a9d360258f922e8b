#!/usr/bin/env bash
# How often temper compare and hyperfine see a difference between a command and itself, and how
# often temper sees a real one.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/need hyperfine jq
temper=$PWD/build/temper
TRIALS=${TRIALS:-200}
mkdir -p build/bench/compare
cd build/bench/compare
head -c 1000000 /dev/zero >same
head -c 1100000 /dev/zero >more

# Keeps a core busy in bursts of up to a second.
bursts() {
    while true; do
        timeout "0.$((RANDOM % 9 + 1))" md5sum /dev/zero || true
        sleep "0.$((RANDOM % 9 + 1))"
    done
}

# Each prints one line if it finds the two commands different.
temper_claim() {
    "$temper" compare --runs 40 "$@" | grep -E '(faster|slower)$' || true
}

# hyperfine gives no verdict; its users apply Welch's test at 5% to the export.
hyperfine_claim() {
    hyperfine -N --warmup 1 --runs 40 --export-json runs.json "$@" >/dev/null 2>&1
    jq '.results | select((.[0].mean - .[1].mean | fabs) > 2 * (map(.stddev * .stddev / 40) | add | sqrt)) | 1' runs.json
}

claims() {
    local trial
    for ((trial = 0; trial < TRIALS; trial++)); do "$1" 'md5sum same' "md5sum $2"; done | wc -l
}

verdicts() {
    echo "| $1 | $(claims temper_claim same) | $(claims hyperfine_claim same) | $(claims temper_claim more) |"
}

echo "| Of $TRIALS trials | temper: false differences | hyperfine: false differences | temper: finds 10% more work |"
echo "|---|---|---|---|"
verdicts "no added load"
loads=()
trap 'kill "${loads[@]}" 2>/dev/null' EXIT
for ((i = 0; i <= $(nproc); i++)); do
    bursts &
    loads+=($!)
done
verdicts "bursts of load on every core"
