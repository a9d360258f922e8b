#!/usr/bin/env bash
# How close the block counts inferred from timer samples come to exact ones, from callgrind.
#     bench/sampling-accuracy.sh [PROJECT...]
# The model of costs was fitted to lua, pcre2 and sqlite.
set -euo pipefail
ROOT=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=corpus/corpus.bash
source "$ROOT/bench/corpus/corpus.bash"
(($#)) || set -- "${CORPUS_PROJECTS[@]}"
"$ROOT/scripts/need" valgrind linux-perf binutils
work=$ROOT/build/bench/sampling
mkdir -p "$work"
gcc -O1 -D_GNU_SOURCE -I"$ROOT/src" "$ROOT/bench/sampling/accuracy.c" "$ROOT/build/libtemper.a" \
    -ldw -lelf -lZydis -lzstd -lm -o "$work/accuracy"

count_exactly() {
    local file
    file=$(realpath "$BINARY")
    # valgrind 3.19 cannot read clang's DWARF 5.
    objcopy --strip-debug "$file"
    valgrind -q --tool=callgrind --trace-children=yes --dump-instr=yes --dump-line=no \
        --compress-pos=no --compress-strings=no --callgrind-out-file="$PWD/callgrind.%p" \
        sh -c "$TRAIN" >/dev/null 2>&1
    awk -v object="ob=$file" '
        /^ob=/ { inside = $0 == object }
        /^calls=/ { getline; next }
        inside && /^0x/' callgrind.*
}

echo "| Project | Samples per instruction | Inferred |"
echo "|---|--:|--:|"
for project; do
    tree=$work/$project/counted
    if [[ ! -d $tree ]]; then
        mkdir -p "$work/$project"
        corpus_prepare "$project" "$tree"
        corpus_build "$tree" clang-22 -g1 -fpseudo-probe-for-profiling -flto=thin -fuse-ld=lld
    fi
    corpus_load "$project"
    cd "$tree"
    [[ -s exact ]] || count_exactly >exact
    [[ -f perf.data ]] || perf record -q -N -e cpu-clock:u -F 50000 --call-graph dwarf,256 -m 4096 \
        sh -c "$TRAIN" >/dev/null
    echo "| $project | $("$work/accuracy" "$BINARY" perf.data <exact) |"
done
