#!/usr/bin/env bash
# What temper's launcher adds to the time of one compile.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
PATH=$root/build:$PATH
work=$root/build/bench/launcher
"$root/scripts/need" jq ccache
rm -rf "$work"
mkdir -p "$work/recipe"
cd "$work"
export XDG_CACHE_HOME=$work/cache

# The median of the differences between the runs of commands $1 and 0, in milliseconds.
added() {
    jq -r "[.results[0].times, .results[$1].times] | transpose | map(.[1] - .[0]) | sort |
        .[length / 2 | floor] * 1e5 | round / 100" times.json
}

clang=$(command -v clang-22)
echo 'int f(int x) { return x + 1; }' >one.c
printf 'temper-recipe 1\ncompiler clang-22\nsteps o3\n' >recipe/recipe.txt
temper build --recipe recipe -- temper compare --runs 300 --export-json times.json \
    "$clang -O3 -c one.c" "gcc -O3 -c one.c" "temper cc --no-repo $clang -O3 -c one.c" \
    "ccache $clang -O3 -c one.c" >/dev/null 2>&1
echo "| Launcher | Added to a compile |"
echo "|---|---|"
echo "| the links of \`optimize\` and \`build\` | $(added 1) ms |"
echo "| \`temper cc --no-repo\` | $(added 2) ms |"
echo "| ccache, disabled | $(added 3) ms |"
