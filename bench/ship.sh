#!/usr/bin/env bash
# ship.sh [PROJECT...]: builds each project from a kit, in another folder and with temper off PATH,
# by each way in that its build system has. Prints the benchmark's CPU time and the size of the code
# over those of optimize's result. $STEPS is the recipe.
set -euo pipefail
cd "$(dirname "$0")/.."
bare_path=$PATH
# shellcheck source=common.bash
source bench/common.bash
work=$PWD/build/bench/ship
export TEMPER_KIT_CACHE=$work/cache

# command_for WAY KIT: the loaded project's build by that way. Fails if it has no such way.
command_for() {
    case $1:$BUILD in
    PATH:*) echo "PATH=$2/bin:\$PATH; $BUILD" ;;
    CMake:*'cmake -B'*) echo "${BUILD/cmake -B/cmake --toolchain $2/temper.cmake -B}" ;;
    Meson:*'meson setup'*) echo "${BUILD/meson setup/meson setup --native-file $2/temper.ini}" ;;
    make:make*) echo "${BUILD/make/make -f Makefile -f $2/temper.mk}" ;;
    *) return 1 ;;
    esac
}

(($#)) || set -- lua fribidi brotli jsoncpp expat
echo "| Project | Way in | CPU time | Code |"
echo "|---|---|--:|--:|"
for project; do
    folder=$work/$project result=$work/$project/optimized/temper-out/tree
    rm -rf "$folder"
    corpus_prepare "$project" "$folder/optimized"
    (cd "$folder/optimized" && temper optimize --steps "${STEPS:-libc,pgo,thin,heap}" \
        --build "$BUILD" --train "$TRAIN" --bench true) >&2
    temper export --recipe "$folder/optimized/temper-out/recipe" --to "$folder/exported"
    mv "$folder/exported" "$folder/kit"
    for way in PATH CMake Meson make; do
        command=$(command_for "$way" "$folder/kit") || continue
        corpus_prepare "$project" "$folder/$way"
        (cd "$folder/$way" && PATH=$bare_path sh -c "$command") &>"$folder/$way.log"
        printf '| %s | %s | %.3f | %.3f |\n' "$project" "$way" \
            "$(run_times "$BENCH" "$result" "$folder/$way" | tail -n 1)" \
            "$(jq -n "$(text_size "$folder/$way/$BINARY") / $(text_size "$result/$BINARY")")"
    done
done
