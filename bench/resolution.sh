#!/usr/bin/env bash
# How often `temper optimize` finds a true gain of 2% on a busy machine, and how often it claims one
# where there is none. $BURSTS jobs keep the machine busy; set it to 0 if other work does.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=common.bash
source bench/common.bash
# shellcheck source=bursts.bash
source bench/bursts.bash
work=${WORK:-$PWD/build/bench/resolution}

# row GAIN TRIALS
row() {
    local trial
    rm -rf "${work:?}/$1"
    mkdir -p "$work/$1"
    cp bench/resolution/spin.c "$work/$1"
    for ((trial = 0; trial < $2; trial++)); do
        (cd "$work/$1" && temper optimize --effort quick --without libc,heap,huge-pages \
            --build "gcc -O2 -DGAIN=$1 -o spin spin.c" --train ./spin &>>../log)
        jq --argjson load "$(cut -d' ' -f1 /proc/loadavg)" '{winner, wall_seconds, $load}' \
            "$work/$1/temper-out/report.json"
    done | jq -rs -L bench --arg gain "$1" 'include "report";
        def mean(f): map(f) | add / length | round;
        ["\($gain)x", length, (map(select(.winner != "baseline")) | length), mean(.load), "\(mean(.wall_seconds)) s"] | row'
}

start_bursts "${BURSTS:-$(($(nproc) + 1))}"
echo "| True gain | Trials | Claims a gain | Load average | Time of a trial |"
echo "|---|--:|--:|--:|--:|"
row 1.02 10
row 1.00 20
