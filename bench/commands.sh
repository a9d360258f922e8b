#!/usr/bin/env bash
# The commands that no other benchmark times, each beside its peer, on a small and a large input.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=common.bash
source bench/common.bash
scripts/need hyperfine ccache
rm -rf build/bench/commands
mkdir -p build/bench/commands
cd build/bench/commands
export CCACHE_DIR=$PWD/ccache TEMPER_REPO=$PWD/repo
unset CCACHE_DISABLE

# row INPUT PEER COMMAND
row() {
    temper compare --budget 4 --export-json times.json "$2" "$3" &>/dev/null
    jq -r --arg input "$1" '.results | map(.median * 1e4 | round / 10) as $ms |
        "| `\(.[1].command)` | \($input) | `\(.[0].command)` | \($ms[1]) | \($ms[0]) |" +
        " \(.[0].median / .[1].median * 100 | round / 100)x |"' times.json
}

# Stores compiles of different files, in both caches, until there are so many.
stored=0
store() {
    for (( ; stored < $1; stored++)); do
        echo "int f$stored(int x) { return x * $stored; }" >"$stored.c"
        CCACHE_PREFIX='temper cc' ccache clang-22 -O2 -c "$stored.c" -o out.o
    done
}

echo "| Command | Input | Peer | temper, ms | Peer, ms | Speed-up |"
echo "|---|---|---|--:|--:|--:|"
for runs in 10 200; do
    row "$runs runs a side" "hyperfine -N --warmup 1 --runs $runs true true" "temper compare --runs $runs true true"
done
for count in 5 300; do
    store "$count"
    row "$count compiles" 'ccache --show-stats' 'temper repo stats'
    row "$count compiles" 'ccache --cleanup' 'temper repo gc'
done
