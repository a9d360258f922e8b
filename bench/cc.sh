#!/usr/bin/env bash
# What `temper cc` adds to each compile. A program that does nothing stands in for ccache, so temper
# does all its work on a real compiler's command line, and no compile hides it.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=common.bash
source bench/common.bash
scripts/need hyperfine
rm -rf build/bench/cc
mkdir -p build/bench/cc
cd build/bench/cc

echo 'int main(void) { return 0; }' >app.c
printf ':ir\nmain\n1\n1\n1\n' >app.proftext
temper merge -o app.profdata app.proftext
ln -s /bin/true ccache
compile='./ccache clang-22 -O2 -c app.c'
${TIMING_PREFIX:-} hyperfine -N --warmup 20 --runs 300 --export-json times.json "$compile" \
    "temper cc --no-repo $compile" \
    "temper cc --profile app.profdata --cold 25 --repo repo $compile" >/dev/null 2>&1

echo "| Options | Added to a compile |"
echo "|---|---|"
jq -r '.results[0].median as $base | .results[1:][] |
    "| `\(.command | sub("temper cc "; "") | sub(" ./ccache.*"; ""))` | \((.median - $base) * 1e5 | round / 100) ms |"' times.json
