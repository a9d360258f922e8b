#!/usr/bin/env bash
# What counting costs a training run: Lua with clang's own runtime, and with temper's.
set -euo pipefail
cd "$(dirname "$0")/.."
temper=${TEMPER:-$PWD/build/temper}
runtime=$(dirname "$temper")/runtime/clang-interposing.o
scripts/need hyperfine jq
# shellcheck source=corpus/corpus.bash
source bench/corpus/corpus.bash
mkdir -p build/bench/runtime
cd build/bench/runtime

[[ -d lua ]] || corpus_prepare lua lua
corpus_load lua
cd lua
mapfile -t sources < <(find . -name 'l*.c' ! -name luac.c ! -name ltests.c)
flags=(-O2 -DLUA_USE_POSIX -fuse-ld=lld "${sources[@]}" -lm)
[[ -x stock ]] || clang-22 "${flags[@]}" -fprofile-generate -o stock
[[ -x plain ]] || clang-22 "${flags[@]}" -fprofile-generate \
    -mllvm -do-counter-promotion=false "$runtime" -o plain
[[ -x atomic ]] || "$temper" build --instrument --compiler clang-22 -- cc "${flags[@]}" -o atomic

LLVM_PROFILE_FILE=$PWD/%m.profraw hyperfine --style none --runs 5 --export-json times.json \
    -n "clang's runtime" "${TRAIN//$BINARY/./stock}" \
    -n "temper's, plain counters" "${TRAIN//$BINARY/./plain}" \
    -n "temper's, atomic counters" "${TRAIN//$BINARY/./atomic}" >&2
echo "| Lua's training with | Seconds | Relative |"
echo "|---|---:|---:|"
jq -r 'def x: . * 100 | round / 100; .results[0].median as $first | .results[] |
    "| \(.command) | \(.median | x) | \(.median / $first | x) |"' times.json
