#!/usr/bin/env bash
# toolchains.sh [COMPILER:PROJECT...]: what counters and samples gain under a current compiler from
# conda-forge, over the same compiler's plain build, on a workload that was not trained on. A CMake
# project is built as C++20, by a CMake 4 that scans each source for modules.
# only by name
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=common.bash
source bench/common.bash
scripts/need ninja-build
(($#)) || set -- gcc-16:lua {gcc-16,gcc-15,clang-23}:pugixml
bench=$PWD/build/bench/toolchains

# use_compiler COMPILER: puts it first on PATH, with CMake.
use_compiler() {
    local prefix=$bench/$1 major=${1#*-} packages
    packages=("gxx=$major")
    if [[ $1 == clang-* ]]; then
        packages=({clangxx,compiler-rt}"=$major")
        export CC=clang CXX=clang++
    fi
    [[ -d $prefix ]] || micromamba create -y -p "$prefix" -c conda-forge cmake=4 "${packages[@]}" >&2
    PATH=$prefix/bin:$PATH
}

build_as_cxx20() {
    BUILD=${BUILD/cmake -B/cmake -G Ninja -DCMAKE_CXX_STANDARD=20 -DCMAKE_CXX_SCAN_FOR_MODULES=ON -B}
    BUILD=${BUILD/make -C out/ninja -C out}
}

# optimize_with FAMILY STEP: leaves the result in $work/STEP. Fails if anything ran as typed.
optimize_with() {
    (cd "$work/source" && temper optimize --compiler "$1" --steps "$2" --budget 1h \
        --build "$BUILD" --train "$TRAIN" --bench true) >"$work/$2.log" 2>&1
    jq -e '.fallbacks == []' "$work/source/temper-out/report.json" >/dev/null
    cp -a "$work/source/temper-out/tree" "$work/$2"
}

measure() (
    compiler=${1%:*} project=${1#*:} family=${1%-*} work=$bench/${1/:/-}
    use_compiler "$compiler"
    rm -rf "$work"
    corpus_prepare "$project" "$work/source"
    build_as_cxx20
    cp -a "$work/source" "$work/plain"
    corpus_build "$work/plain" "$family"
    optimize_with "$family" pgo
    optimize_with "$family" sample
    trees=("$work"/{plain,pgo,sample})
    same_output "$BENCH" "${trees[@]}"
    speeds=$(run_times "$BENCH" "${trees[@]}" | awk 'NR > 1 { printf " %.3f |", 1 / $1 }')
    echo "| $project | $family $("$family" -dumpfullversion -dumpversion) |$speeds"
)

echo "| Project | Compiler | pgo | sample |"
echo "|---|---|--:|--:|"
for pair; do measure "$pair"; done
