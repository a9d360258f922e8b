#!/usr/bin/env bash
# steps.sh [PROJECT...]: the plugin's steps beside stock recipes, on the corpus's held-out workloads.
# RECIPES chooses the recipes; the first is the yardstick.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=common.bash
source bench/common.bash
(($#)) || set -- "${CORPUS_PROJECTS[@]}"
read -r -a recipes <<<"${RECIPES:-pgo pgo,thin pgo,lipo pgo,callsite,thin}"

train() {
    cp -a "$work/source" "$work/training"
    (
        cd "$work/training"
        temper build --instrument --counters plain --compiler clang-22 --steps pgo,lipo -- sh -c "$BUILD"
        temper collect --output "$work/profile" -- sh -c "$TRAIN"
    ) >"$work/training.log" 2>&1
}

# callsite trains twice, which only "optimize" does. Both instrumented trees are kept aside.
train_callsite() {
    local keep="mkdir -p ${work@Q}/rounds && cp -a . ${work@Q}/rounds/\$(ls ${work@Q}/rounds | wc -l)"
    cp -a "$work/source" "$work/optimize"
    (cd "$work/optimize" && temper optimize --compiler clang-22 --steps "$1" --build "$BUILD" \
        --train "$TRAIN && $keep" --bench true) >"$work/optimize.log" 2>&1
}

build() {
    local tree=$work/$1 options=(--compiler clang-22 --profile "$work/profile" --steps "$1")
    if [[ $1 == *callsite* ]]; then
        options=(--recipe "$work/optimize/temper-out/recipe")
    fi
    cp -a "$work/source" "$work/$1.new"
    if [[ $1 == *lipo* ]]; then # It plans from what the training build left in its folder.
        mv "$work/training/.temper" "$work/$1.new"
        rm -r "$work/training"
        tree=$work/training
    fi
    mv "$work/$1.new" "$tree"
    cd "$tree"
    { time temper build "${options[@]}" -- sh -c "$BUILD" >"$work/$1.log" 2>&1; } 2>"$work/$1.time"
    [[ $1 != *lipo* ]] || ln -s training "$work/$1"
}

# The time of callsite's training run over that of the first.
second_training() {
    run_times "export LLVM_PROFILE_FILE=unused.profraw && $TRAIN" "$work"/rounds/{0,1} |
        awk 'END { printf "%.3f", $1 }'
}

echo "| Project | Recipe | Speed | Text | Build CPU | Second training |"
echo "|---|---|---|---|---|---|"
for project; do
    work=$PWD/build/bench/steps/$project
    rm -rf "$work"
    mkdir -p "$work"
    corpus_prepare "$project" "$work/source"
    train
    for recipe in "${recipes[@]}"; do
        [[ $recipe != *callsite* ]] || train_callsite "$recipe"
    done
    together build "${recipes[@]}"
    same_output "$BENCH" "${recipes[@]/#/$work/}"
    mapfile -t times < <(run_times "$BENCH" "${recipes[@]/#/$work/}")
    for i in "${!recipes[@]}"; do
        recipe=${recipes[i]}
        cpu=$(awk '{ printf "%.1f s", $1 + $2 }' "$work/$recipe.time")
        printf '| %s | %s | %.3f | %s | %s | %s |\n' "$project" "$recipe" \
            "$(awk "BEGIN { print 1 / ${times[i]} }")" "$(text_size "$work/$recipe/$BINARY")" "$cpu" \
            "$([[ $recipe != *callsite* ]] || second_training)"
    done
done
