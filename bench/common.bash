# Shared by the benchmarks that build the corpus. Source it from the repository's root.
#
# Variants are built at once on one core, and later run so, because then whatever else slows the
# machine slows them alike. TIMING_PREFIX, such as "nice -n -20", goes before each timing.
JOBS=1
# shellcheck source=corpus/corpus.bash
source bench/corpus/corpus.bash
scripts/need clang-22 lld-22 llvm-22 jq
PATH=$PWD/build:$PATH
TIMEFORMAT='%3U %3S'

# together FUNCTION ARGUMENT...: calls the function with each argument, all at once on one core.
together() {
    local argument jobs=() core
    core=$(taskset -pc $$ | sed 's/.*: \([0-9]*\).*/\1/')
    for argument in "${@:2}"; do
        (taskset -pc "$core" "$BASHPID" >/dev/null && "$1" "$argument") &
        jobs+=($!)
    done
    for argument in "${jobs[@]}"; do wait "$argument"; done
}

# run_times COMMAND FOLDER...: the command's CPU time in each folder over the first's, one a line.
run_times() {
    local folder commands=()
    for folder in "${@:2}"; do commands+=("cd ${folder@Q} && $1"); done
    ${TIMING_PREFIX:-} bench/side-by-side "${commands[@]}"
}

# same_output COMMAND FOLDER...: fails unless the command prints the same in each folder.
same_output() {
    local folder expected
    expected=$(cd "$2" && sh -c "$1" | cksum)
    for folder in "${@:3}"; do
        [[ $(cd "$folder" && sh -c "$1" | cksum) == "$expected" ]] ||
            { echo "the output differs in '$folder'" >&2 && return 1; }
    done
}

text_size() {
    size -A "$1" | awk '$1 ~ /^\.text/ { sum += $2 } END { print sum }'
}

# corpus_optimize PROJECT DIR [OPTION...]: optimises a new copy of the project, timed on its held-out
# workload.
corpus_optimize() {
    rm -rf "$2"
    corpus_prepare "$1" "$2"
    (cd "$2" && temper optimize --build "$BUILD" --train "$TRAIN" --bench "$BENCH" "${@:3}") >&2
}

# report_row DIR CELLS [CELL]: a table's row from the report in DIR. CELLS is in jq; see report.jq.
report_row() {
    jq -r -L bench "include \"report\"; [.project, $2] + \$ARGS.positional | row" \
        "$1/temper-out/report.json" --args "${@:3}"
}
