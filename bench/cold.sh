#!/usr/bin/env bash
# cold.sh [PROJECT...]: the CPU time that `temper cc --cold` saves on the corpus, and what it costs
# at run time, beside clang's own flag. LEVELS and MODES choose the columns and the tables.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=common.bash
source bench/common.bash

work=$PWD/build/bench/cold
read -r -a variants <<<"none stock ${LEVELS:-0 25 50 75}"
read -r -a modes <<<"${MODES:-compile link}"
(($#)) || set -- "${CORPUS_PROJECTS[@]}"
# Static functions are then named alike in every copy of the tree.
portable=(-mllvm -static-func-full-module-prefix=false)

train() {
    local tree=$work/$1/instrumented
    corpus_prepare "$1" "$work/$1/source"
    cp -a "$work/$1/source" "$tree"
    corpus_build "$tree" clang-22 -fprofile-generate "${portable[@]}"
    (cd "$tree" && LLVM_PROFILE_FILE=$work/$1/raw/%m.profraw sh -c "$TRAIN" >/dev/null)
    temper merge -o "$work/$1/profile" "$work/$1/raw"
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
{ time temper cc --no-repo ${*@Q} $(command -v "$name") "\$@" 2>&3; } 3>&2 2>>${folder@Q}/times
EOF
        chmod +x "$folder/$name"
    done
}

build_variant() {
    local variant=$1
    local tree=$work/$project/$mode-$variant options=(--profile "$work/$project/profile")
    local flags=("${portable[@]}" -Wno-backend-plugin)
    [[ $variant != [0-9]* ]] || options+=(--cold "$variant")
    [[ $variant != stock ]] || flags+=(-mllvm -pgo-cold-func-opt=optnone)
    [[ $mode != link ]] || flags+=(-flto=full -fuse-ld=lld)
    cp -a "$work/$project/source" "$tree"
    timed_compilers "$tree/.timed" "${options[@]}"
    PATH=$tree/.timed:$PATH corpus_build "$tree" clang-22 "${flags[@]}"
}

seconds() {
    awk -v kind="$mode" '$1 == kind { sum += $2 + $3 } END { print sum }' \
        "$work/$project/$mode-$1/.timed/times"
}

# Prints "PROJECT VARIANT BUILD TRAINED HELD-OUT", each relative to the variant "none".
ratios() {
    local variant trees=("${variants[@]/#/$work/$project/$mode-}")
    same_output "$BENCH" "${trees[@]}"
    for variant in "${variants[@]}"; do
        echo "$project $variant $(awk "BEGIN { print $(seconds "$variant") / $(seconds none) }")"
    done >"$work/builds"
    run_times "$TRAIN" "${trees[@]}" >"$work/trained"
    run_times "$BENCH" "${trees[@]}" | paste "$work/builds" "$work/trained" - | tail -n +2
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
    for mode in "${modes[@]}"; do
        together build_variant "${variants[@]}"
        ratios >"$work/$project/$mode.txt"
    done
done
for mode in "${modes[@]}"; do
    for project; do cat "$work/$project/$mode.txt"; done |
        table "$([[ $mode == link ]] && echo 'Full-LTO link' || echo Compile)"
done
