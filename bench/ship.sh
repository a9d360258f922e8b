#!/usr/bin/env bash
# ship.sh [PROJECT...]: builds each project from a kit, in another folder and with temper off PATH,
# by each way in that fits its build system. Prints whether that gave each function the instructions
# that it has in optimize's result, and if not, the benchmark's CPU time over the result's. $STEPS is
# the recipe.
set -euo pipefail
cd "$(dirname "$0")/.."
bare_path=$PATH
# shellcheck source=common.bash
source bench/common.bash
work=$PWD/build/bench/ship
export TEMPER_KIT_CACHE=$work/cache

# command_for WAY KIT: the loaded project's build by that way. Fails if it has no such way. A build
# that does not start with make is run from a makefile, as debian/rules would run it.
command_for() {
    case $1:$BUILD in
    PATH:*) echo "PATH=$2/bin:\$PATH; $BUILD" ;;
    CMake:*'cmake -B'*) echo "${BUILD/cmake -B/cmake --toolchain $2/temper.cmake -B}" ;;
    Meson:*'meson setup'*) echo "${BUILD/meson setup/meson setup --native-file $2/temper.ini}" ;;
    make:make*) echo "${BUILD/make/make -f Makefile -f $2/temper.mk}" ;;
    make:*) printf 'make -f - <<"END"\ninclude %s\nall: ; %s\nEND\n' "$2/temper.mk" "$BUILD" ;;
    *) return 1 ;;
    esac
}

# instructions FILE: a line for each function, sorted. It lacks padding, and the addresses of data,
# which move with the length of a path.
instructions() {
    objdump -d --no-addresses --no-show-raw-insn "$1" |
        sed -E '1,3d; /nop|int3|xchg +%ax,%ax/d; s/-?0x[0-9a-f]+\(%rip\)/(%rip)/; s/ *#.*//; s/\.llvm\.[0-9]+//g' |
        awk -v RS= '{ $1 = $1; print }' | sort
}

# likeness TREE RESULT
likeness() {
    if cmp -s <(instructions "$1/$BINARY") <(instructions "$2/$BINARY"); then
        echo same
    else
        printf '%.3f\n' "$(run_times "$BENCH" "$2" "$1" | tail -n 1)"
    fi
}

(($#)) || set -- lua tcc expat fribidi jsoncpp
echo "| Project | PATH | make | CMake | Meson |"
echo "|---|---|---|---|---|"
for project; do
    folder=$work/$project row="| $project |"
    rm -rf "$folder"
    corpus_prepare "$project" "$folder/optimized"
    (cd "$folder/optimized" && temper optimize --steps "${STEPS:-libc,pgo,thin,heap}" \
        --build "$BUILD" --train "$TRAIN" --bench true) >&2
    temper export --recipe "$folder/optimized/temper-out/recipe" --to "$folder/exported"
    mv "$folder/exported" "$folder/kit"
    for way in PATH make CMake Meson; do
        if command=$(command_for "$way" "$folder/kit"); then
            corpus_prepare "$project" "$folder/$way"
            (cd "$folder/$way" && PATH=$bare_path sh -c "$command") &>"$folder/$way.log"
            test -s "$folder/$way/$BINARY"
            row+=" $(likeness "$folder/$way" "$folder/optimized/temper-out/tree")"
        fi
        row+=" |"
    done
    echo "$row"
done
