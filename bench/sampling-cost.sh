#!/usr/bin/env bash
# What sampling costs: how much recording slows a program, and how fast recordings convert beside
# autofdo's create_llvm_prof.
#     bench/sampling-cost.sh [prepare|recording|conversion]...
set -euo pipefail
ROOT=$(cd "$(dirname "$0")/.." && pwd)
TEMPER=$ROOT/build/temper
# shellcheck source=corpus/corpus.bash
source "$ROOT/bench/corpus/corpus.bash"
mkdir -p "$ROOT/build/bench/sampling-cost"
cd "$ROOT/build/bench/sampling-cost"
corpus_load lua
LUA=$PWD/lua/$BINARY

prepare() {
    [[ ! -f "done" ]] || return 0
    "$ROOT/scripts/need" autofdo linux-perf jq time
    if [[ ! -f $LUA ]]; then
        rm -rf lua && corpus_prepare lua lua
        # create_llvm_prof reads neither DWARF 5 nor pseudo-probes.
        corpus_build lua clang-22 -gdwarf-4 -gline-tables-only -fdebug-info-for-profiling -no-pie
    fi
    gcc -O2 "$ROOT/bench/sampling/repeat.c" -o repeat
    gcc -O2 "$ROOT/tests/sample/stepper.c" -o stepper -lZydis
    (cd lua && perf record -q -N -e cpu-clock:u -F 10000 -o ../timer-small sh -c "$TRAIN" >/dev/null)
    ./stepper branches-small "$LUA" -e 'local t = {} for i = 1, 50 do t[i] = tostring(i * 7 % 31) end table.sort(t)'
    for kind in timer branches; do
        ./repeat 50000000 <$kind-small >$kind-50MB
        ./repeat 1000000000 <$kind-small >$kind-1GB
    done
    touch "done"
}

# The two run at once on one core, and each reports its own CPU time, without temper's. Each
# switch between them also sets the timer anew, so this overstates the cost.
recording() {
    local timed="TIMEFORMAT='%3U %3S'; time { $BENCH; $BENCH; } >/dev/null" core rate round
    core=$(taskset -pc $$ | grep -o '[0-9]*$')
    printf '| Samples per second | Slow-down of Lua |\n|---|--:|\n'
    for rate in "" 4000; do
        for ((round = 0; round < 15; round++)); do
            (cd lua && taskset -c "$core" bash -c "$timed" 2>../plain.time) &
            (cd lua && taskset -c "$core" "$TEMPER" sample --binary "$LUA" --output /dev/null \
                ${rate:+--rate "$rate"} -- bash -c "{ $timed; } 2>../sampled.time" 2>/dev/null)
            wait
            paste plain.time sampled.time | awk '{ print 100 * (($3 + $4) / ($1 + $2) - 1) }'
        done | sort -g | awk -v rate="${rate:-default}" 'NR == 8 { printf "| %s | %.1f%% |\n", rate, $1 }'
    done
    echo
}

# Prints the least time of some runs, and the peak memory in KiB.
measure() {
    local run start
    for ((run = 0; run < $1; run++)); do
        start=$EPOCHREALTIME
        /usr/bin/time -f %M -o peak "${@:2}" >/dev/null 2>&1
        echo "$start $EPOCHREALTIME $(<peak)"
    done | awk '{ print $2 - $1, $3 }' | sort -g | sed -n 1p
}

conversion() {
    local file theirs ours runs
    echo "| Recording | create_llvm_prof, s | temper, s | Speed-up | create_llvm_prof, MiB | temper, MiB |"
    echo "|---|--:|--:|--:|--:|--:|"
    for file in {timer,branches}-{small,50MB,1GB}; do
        theirs="0 0" runs=3
        [[ $file != *small ]] || runs=9
        # Its memory grows with the recording, past what most machines have.
        [[ $file == *1GB ]] || theirs=$(measure $runs create_llvm_prof --binary="$LUA" --profile="$file" \
            --format=text --out=theirs.txt --use_lbr="$([[ $file == branches* ]] && echo true || echo false)")
        ours=$(measure $runs "$TEMPER" sample --binary "$LUA" --perf-data "$file" --format text --output ours.txt)
        grep -q '^luaV_execute:' theirs.txt && grep -q '^luaV_execute:' ours.txt || exit 1
        echo "$theirs $ours" | awk -v name="${file/-/, }" '
            $1 { printf "| %s | %.3f | %.3f | %.1fx | %.0f | %.0f |\n", name, $1, $3, $1 / $3, $2 / 1024, $4 / 1024 }
            !$1 { printf "| %s | not run | %.3f | | | %.0f |\n", name, $3, $4 / 1024 }'
    done
}

(($#)) || set -- prepare recording conversion
for part; do "$part"; done
