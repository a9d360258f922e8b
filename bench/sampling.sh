#!/usr/bin/env bash
# How much of the gain of pgo,thin the steps sample,thin get from timer samples, on workloads that
# neither was trained on.
#     bench/sampling.sh [PROJECT...]
# Builds are kept in build/bench/sampling; remove one to make it again. The stock builds are those of
# search.sh.
set -euo pipefail
ROOT=$(cd "$(dirname "$0")/.." && pwd)
TEMPER=$ROOT/build/temper
# shellcheck source=corpus/corpus.bash
source "$ROOT/bench/corpus/corpus.bash"
# shellcheck source=stock.bash
source "$ROOT/bench/stock.bash"
references=${REFERENCES:-$ROOT/build/bench/references}
(($#)) || set -- "${CORPUS_PROJECTS[@]}"

# temper_build PROJECT TREE OPTION...
temper_build() {
    local tree=$2
    corpus_prepare "$1" "$tree.new"
    shift 2
    (cd "$tree.new" && "$TEMPER" build --compiler clang-22 --steps sample,thin "$@" -- sh -c "$BUILD") \
        >"$tree.log" 2>&1
    mv "$tree.new" "$tree"
}

build_all() {
    local project=$1
    rm -rf ./*.new
    if [[ ! -d plain ]]; then
        corpus_prepare "$project" plain.new && corpus_build plain.new clang-22 && mv plain.new plain
    fi
    stock_recipes "$project" "$references/$project" >&2
    [[ -d sampled ]] || temper_build "$project" sampled --for-sampling
    corpus_load "$project"
    # At the rate of the step in temper optimize.
    [[ -f train.prof ]] || (cd sampled &&
        "$TEMPER" sample --binary "$BINARY" --rate 50000 --output ../train.prof -- sh -c "$TRAIN" >/dev/null)
    [[ -d sample-thin ]] || temper_build "$project" sample-thin --profile "$PWD/train.prof"
}

echo "| Project | pgo,thin over -O2 | sample,thin over -O2 | Share of the gain |"
echo "|---|--:|--:|--:|"
for project; do
    mkdir -p "$ROOT/build/bench/sampling/$project"
    cd "$ROOT/build/bench/sampling/$project"
    build_all "$project"
    ROUNDS=${ROUNDS:-9} "$ROOT/bench/side-by-side" "cd plain && $BENCH" \
        "cd $references/$project/clang-thin && $(stock_command "$BENCH")" "cd sample-thin && $BENCH" | xargs echo "$project"
done | awk '
    function row(name, pgo, sample) {
        share = pgo > 1.01 ? sprintf("%.0f%%", 100 * (sample - 1) / (pgo - 1)) : "no gain to share"
        printf "| %s | %.3fx | %.3fx | %s |\n", name, pgo, sample, share
    }
    { row($1, 1 / $3, 1 / $4); pgo -= log($3); sample -= log($4) }
    END { row("geometric mean", exp(pgo / NR), exp(sample / NR)) }'
