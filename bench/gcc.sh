#!/usr/bin/env bash
# gcc.sh [PROJECT...]: what counters and samples gain under a current gcc from conda-forge, over the
# same gcc's plain build, on a workload that was not trained on. GCC_RELEASE chooses the release.
# only by name
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=common.bash
source bench/common.bash
(($#)) || set -- lua
release=${GCC_RELEASE:-16}
prefix=$PWD/build/bench/conda-$release
[[ -x $prefix/bin/g++ ]] || micromamba create -qy -p "$prefix" -c conda-forge "gxx=$release" >&2
PATH=$prefix/bin:$PATH

optimize() {
    (cd "$work/source" && temper optimize --out "$work/$1" --compiler gcc --steps "$1" --budget 1h \
        --build "$BUILD" --train "$TRAIN" --bench true) >"$work/$1.log" 2>&1
}

echo "| Project | gcc | pgo | sample |"
echo "|---|---|---|---|"
for project; do
    work=$PWD/build/bench/gcc/$project
    rm -rf "$work"
    mkdir -p "$work"
    corpus_prepare "$project" "$work/source"
    cp -a "$work/source" "$work/plain"
    corpus_build "$work/plain" gcc
    optimize pgo
    optimize sample
    trees=("$work"/{plain,pgo/tree,sample/tree})
    same_output "$BENCH" "${trees[@]}"
    speeds=$(run_times "$BENCH" "${trees[@]}" | awk 'NR > 1 { printf " %.3f |", 1 / $1 }')
    echo "| $project | $(gcc -dumpfullversion) |$speeds"
done
