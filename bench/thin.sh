#!/usr/bin/env bash
# thin.sh [PROJECT...]: the CPU time of a build with PGO and ThinLTO through temper, over that of the
# same build by hand. By hand, objects hold only bitcode, as they do with the step slim.
# temper optimises code that the training missed for speed, which takes longer; the variant
# "thorough" does that by hand.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=common.bash
source bench/common.bash
# shellcheck source=stock.bash
source bench/stock.bash

work=${WORK:-$PWD/build/bench/thin}
variants=(by-hand thorough thin slim parsed)
(($#)) || set -- lua tidy ninja

train() {
    stock_train clang-22 "-fprofile-generate=$stock/raw"
    llvm-profdata-22 merge -o "$stock/by-hand.profdata" "$stock/raw"
    llvm-profdata-22 merge --sparse -o "$stock/thorough.profdata" "$stock/raw"
    corpus_prepare "$project" "$stock/parsed"
    (
        cd "$stock/parsed"
        temper build --instrument --counters plain --parsed "$stock/kept" -- sh -c "$BUILD"
        temper collect --output "$stock/temper.profdata" -- sh -c "$TRAIN"
    ) &>"$stock/training.log"
}

# build VARIANT: in the folder where its profile was made, if that matters.
build() {
    local tree=$stock/$1 options=(--profile "$stock/temper.profdata" --steps "pgo,thin")
    local flags=("-fprofile-use=$stock/$1.profdata" -flto=thin -fuse-ld=lld)
    case $1 in
    by-hand) tree=$stock/pgo-thin ;;
    thorough) flags+=(-mllvm -pgso=false "-Wl,-mllvm,-pgso=false") ;;
    slim) options[3]+=,slim ;;
    parsed) options+=(--parsed "$stock/kept") ;;
    esac
    rm -rf "$tree"
    corpus_prepare "$project" "$tree"
    cd "$tree"
    if [[ $1 == by-hand || $1 == thorough ]]; then
        time corpus_build . clang-22 "${flags[@]}"
    else
        time temper build "${options[@]}" -- sh -c "$BUILD" &>build.log
    fi 2>"$stock/$1.time"
}

echo "| Project | By hand | By hand, thorough | \`pgo,thin\` | \`pgo,thin,slim\` | \`pgo,thin\` from kept parses |"
echo "|---|--:|--:|--:|--:|--:|"
for project; do
    stock=$work/$project
    rm -rf "$stock"
    mkdir -p "$stock"
    corpus_load "$project"
    train
    together build "${variants[@]}"
    same_output "$BENCH" "$stock"/{pgo-thin,thorough,thin,slim,parsed}
    (cd "$stock" && tail -qn 1 "${variants[@]/%/.time}") | awk -v project="$project" '
        NR == 1 { printf "| %s | %.1f s |", project, by_hand = $1 + $2; next }
        { printf " %.2fx |", ($1 + $2) / by_hand }
        END { print "" }'
done
