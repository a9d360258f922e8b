#!/usr/bin/env bash
# The collector beside batch merges with llvm-profdata: RUNS runs of a program whose raw profile is
# 2 MB, 16 at a time, with 256 MiB for raw files. CPU time is that of gathering alone, without the
# program's own. ONLY=temper leaves the batches out.
set -euo pipefail
cd "$(dirname "$0")/.."
temper=${TEMPER:-$PWD/build/temper}
runs=${RUNS:-5000}
mkdir -p build/bench/collect
cd build/bench/collect

# 12,500 functions, each with branches, and every tenth with an indirect call. All of them run.
generate_program() {
    awk 'BEGIN {
        print "volatile int sink; void work(void) { sink++; } void (*volatile hook)(void) = work;"
        for (f = 0; f < 12500; f++) {
            printf "void function_%d(int n) { switch (n %% 11) {", f
            for (c = 0; c < 10; c++) printf " case %d: sink = %d; break;", c, c
            print f % 10 ? " } }" : " } hook(); }"
        }
        print "int main(int argc, char **argv) { int n = __builtin_atoi(argv[1]);"
        for (f = 0; f < 12500; f++) printf "function_%d(n + %d);\n", f, f
        print "}"
    }' | sed 's/__builtin_atoi/atoi/; 1i #include <stdlib.h>'
}

# Runs a command, and writes its CPU seconds, with its children's, to file $1.
cpu_time() {
    local TIMEFORMAT='%U %S'
    { time "${@:2}" 2>&3; } 3>&2 2>"$1"
}

seconds() {
    awk '{ sum += $1 + $2 } END { printf "%.2f", sum }' "$@"
}

start_runs() {
    seq "$1" "$2" | xargs -P 16 -n 1 ./program
}
export -f cpu_time start_runs

merge_batch() {
    llvm-profdata-22 merge -j 1 -o next.profdata raw/* ${merged:+"$merged"}
    rm raw/*
    mv next.profdata batches.profdata
}

[[ -x program ]] || generate_program | clang-22 -x c - -fprofile-generate -o program
LLVM_PROFILE_FILE=one.profraw ./program 1
size=$(stat -c %s one.profraw)
rm -rf raw ./*.cpu ./*.profdata ./*.collect

cpu_time all.cpu "$temper" collect --output temper.profdata --max-disk 256M -- \
    bash -c "cpu_time runs.cpu start_runs 1 $runs" 2>collect.log
ours=$(awk -v all="$(seconds all.cpu)" -v runs="$(seconds runs.cpu)" 'BEGIN { printf "%.2f", all - runs }')
counted=$(llvm-profdata-22 show --function=work --counts temper.profdata | grep -oP 'Block counts: \[\K\d+')
((counted == runs * 1250)) || { echo "work() ran $((runs * 1250)) times, not $counted" >&2 && exit 1; }

echo "$runs runs, $((runs * size / 1000000)) MB of raw profiles, $(seconds runs.cpu) CPU seconds of their own."
echo
echo "| Gathered by | CPU seconds | Peak disk use |"
echo "|---|---:|---|"
echo "| temper collect | $ours | $(grep -oP 'peak disk use \K.*' collect.log) |"
[[ ${ONLY-} != temper ]] || exit 0

batch=$(((256 << 20) / size)) merged=
for ((first = 1; first <= runs; first += batch)); do
    LLVM_PROFILE_FILE=raw/%p.profraw start_runs "$first" $((first + batch > runs ? runs : first + batch - 1))
    cpu_time "batch-$first.cpu" merge_batch
    merged=batches.profdata
done
theirs=$(seconds batch-*.cpu)
echo "| llvm-profdata 22, $batch files at a time | $theirs | $((batch * size >> 20)) MiB |"
cmp <(llvm-profdata-22 merge --text -o - temper.profdata) <(llvm-profdata-22 merge --text -o - batches.profdata)
echo
awk -v ours="$ours" -v theirs="$theirs" \
    'BEGIN { printf "The two profiles are equal. llvm-profdata takes %.1f times the CPU time.\n", theirs / ours }'
