#!/usr/bin/env bash
# cold.sh [PROJECT...]: the CPU time that `temper cc --cold` saves on the corpus, and what it costs
# at run time, beside clang's own flag. LEVELS and MODES choose the columns and the tables.
#
# All variants of a project are built at once on one core, so that they suffer the same noise.
# TIMING_PREFIX, such as "nice -n -20", goes before each timing of the results.
set -euo pipefail
cd "$(dirname "$0")/.."
JOBS=1
# shellcheck source=corpus/corpus.bash
source bench/corpus/corpus.bash
scripts/need clang-22 lld-22 llvm-22

temper=$PWD/build/temper
work=$PWD/build/bench/cold
read -r -a variants <<<"none stock ${LEVELS:-0 25 50 75}"
(($#)) || set -- "${CORPUS_PROJECTS[@]}"
# Static functions are then named alike in every copy of the tree.
portable=(-mllvm -static-func-full-module-prefix=false)

train() {
    local tree=$work/$1/instrumented
    corpus_prepare "$1" "$work/$1/source"
    cp -a "$work/$1/source" "$tree"
    corpus_build "$tree" clang-22 -fprofile-generate "${portable[@]}"
    (cd "$tree" && LLVM_PROFILE_FILE=$work/$1/raw/%m.profraw sh -c "$TRAIN" >/dev/null)
    "$temper" merge -o "$work/$1/profile" "$work/$1/raw"
}

# Writes compilers into folder $1 that run under `temper cc` and log their CPU time in $1/times.
timed_compilers() {
    local folder=$1 name
    shift
    mkdir -p "$folder"
    for name in clang-22 clang++-22; do
        cat >"$folder/$name" <<EOF
#!/usr/bin/env bash
case "\$PWD \$* " in
*conftest* | *CMakeScratch* | *CompilerId* | *meson-private*) kind=probe ;;
*" -c "*) kind=compile ;;
*.o\ *) kind=link ;;
*) kind=tool ;;
esac
TIMEFORMAT="\$kind %3U %3S"
{ time ${temper@Q} cc --no-repo ${*@Q} $(command -v "$name") "\$@" 2>&3; } 3>&2 2>>${folder@Q}/times
EOF
        chmod +x "$folder/$name"
    done
}

build_variant() {
    local project=$1 mode=$2 variant=$3
    local tree=$work/$project/$mode-$variant options=(--profile "$work/$project/profile")
    local flags=("${portable[@]}" -Wno-backend-plugin)
    [[ $variant != [0-9]* ]] || options+=(--cold "$variant")
    [[ $variant != stock ]] || flags+=(-mllvm -pgo-cold-func-opt=optnone)
    [[ $mode != link ]] || flags+=(-flto=full -fuse-ld=lld)
    cp -a "$work/$project/source" "$tree"
    timed_compilers "$tree/.timed" "${options[@]}"
    taskset -pc 0 "$BASHPID" >/dev/null
    PATH=$tree/.timed:$PATH corpus_build "$tree" clang-22 "${flags[@]}"
}

build_variants() {
    local variant builds=()
    for variant in "${variants[@]}"; do
        build_variant "$1" "$2" "$variant" &
        builds+=($!)
    done
    for variant in "${builds[@]}"; do wait "$variant"; done
}

seconds() {
    awk -v kind="$2" '$1 == kind { sum += $2 + $3 } END { print sum }' "$work/$1/$2-$3/.timed/times"
}

# Prints a line for each variant: its CPU time on the workload, relative to the first's.
run_times() {
    local project=$1 mode=$2 workload=$3 variant commands=()
    for variant in "${variants[@]}"; do
        commands+=("cd $work/$project/$mode-$variant && $workload")
    done
    ${TIMING_PREFIX:-} bench/side-by-side "${commands[@]}"
}

# Prints "PROJECT VARIANT BUILD TRAINED HELD-OUT", each relative to the variant "none".
ratios() {
    local project=$1 mode=$2 variant
    for variant in "${variants[@]}"; do
        awk -v a="$(seconds "$project" "$mode" "$variant")" -v b="$(seconds "$project" "$mode" none)" \
            -v name="$project $variant" 'BEGIN { print name, a / b }'
    done | paste - <(run_times "$project" "$mode" "$TRAIN") >"$work/$project/$mode.txt"
    paste "$work/$project/$mode.txt" <(run_times "$project" "$mode" "$BENCH") | tail -n +2
}

table() {
    awk -v title="$1" '
        function cell(b, t, h) { return sprintf(" %.1f / %.1f / %.1f |", 100 - 100 * b, 100 * t - 100, 100 * h - 100) }
        !($1 in row) { names[++projects] = $1 }
        !($2 in build) { columns[++variants] = $2; head = head " " $2 " |"; rule = rule "---|" }
        { row[$1] = row[$1] cell($3, $4, $5); build[$2] += log($3); trained[$2] += log($4); held[$2] += log($5) }
        END {
            printf "| %s |%s\n|---|%s\n", title, head, rule
            for (i = 1; i <= projects; i++) printf "| %s |%s\n", names[i], row[names[i]]
            printf "| geometric mean |"
            for (i = 1; i <= variants; i++)
                printf "%s", cell(exp(build[columns[i]] / projects), exp(trained[columns[i]] / projects), exp(held[columns[i]] / projects))
            printf "\n\n"
        }'
}

echo 'Time saved / cost on the trained workload / cost on another, in percent.'
echo
for project; do
    rm -rf "${work:?}/$project"
    mkdir -p "$work/$project"
    train "$project"
done
for mode in ${MODES:-compile link}; do
    for project; do
        corpus_load "$project"
        build_variants "$project" "$mode"
        ratios "$project" "$mode"
    done | table "$([[ $mode == link ]] && echo 'Full-LTO link' || echo Compile)"
done
