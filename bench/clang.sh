#!/usr/bin/env bash
# clang.sh [--dry-run]: trains Debian's clang and lld on package builds with bench/clang/plan, and
# times them beside a plain build on the corpus. It builds LLVM three times, which takes
# hours. Run it again after any interruption, and it goes on from there.
#
# WORK is the folder to work in. LLVM_SOURCE, PLAN, PROJECTS, ROUNDS, NEEDED_GB and RESULT replace
# the defaults below. CS=1 also tries the step cs, which takes two more ThinLTO links.
# only by name
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=corpus/corpus.bash
source bench/corpus/corpus.bash
# shellcheck source=clang/measure.bash
source bench/clang/measure.bash
# shellcheck source=clang/steps.bash
source bench/clang/steps.bash
# shellcheck source=clang/variants.bash
source bench/clang/variants.bash

[[ $* =~ ^(--dry-run)?$ ]] || { echo "usage: $0 [--dry-run]" >&2 && exit 2; }
files=$PWD/bench/clang need=$PWD/scripts/need
PATH=$(dirname "${TEMPER:-$PWD/build/temper}"):$PATH
PLAN=${PLAN:-$files/plan} RESULT=${RESULT:-$PWD/bench/results/clang.json}
ROUNDS=${ROUNDS:-6} NEEDED_GB=${NEEDED_GB:-20} CS=${CS:-}
read -r -a HELD_OUT <<<"${PROJECTS:-${CORPUS_PROJECTS[*]}}"
export SOURCE_DATE_EPOCH=1 # __DATE__ must not make objects differ.

check_space() {
    local free used
    free=$(df -BG --output=avail . | tr -dc 0-9)
    used=$(du -sBG . | cut -dG -f1)
    ((free + used >= NEEDED_GB)) ||
        { echo "$0: '$PWD' needs $NEEDED_GB GB in all, and $free GB are free" >&2 && exit 1; }
}

# fetch [--patched] PACKAGE: leaves the folder PACKAGE whole or not at all.
fetch() {
    rm -rf partial
    "$CORPUS/fetch" "$@" partial/source
    mv partial/source "${!#}"
}

# Tests and other projects are most of the source, and every stage would unpack them.
pack_llvm() {
    local source=${LLVM_SOURCE:-llvm-toolchain-22}
    [[ -d $source ]] || fetch llvm-toolchain-22
    (cd "$source" && find . -mindepth 1 -maxdepth 1 -regextype egrep \
        -regex '\./(llvm|clang|lld|cmake|third-party|libc|libunwind)' |
        tar -c --exclude='./*/test' --exclude='./*/unittests' -T -) >partial.tar
    mv partial.tar llvm.tar
    rm -rf llvm-toolchain-22
}

lay_out_plan() {
    local package
    cp "$files"/{llvm.spec,*.cmake} .
    cp "$PLAN" plan
    [[ -f llvm.tar ]] || pack_llvm
    while read -r package; do
        [[ -d $package ]] || fetch --patched "$package"
    done < <(awk '$1 == "train" || $1 == "time" { print $2 }' plan)
}

# The local engine leaves the packages' build dependencies to its user.
install_needs() {
    local control missing=()
    for control in */debian/control; do
        mapfile -t -O "${#missing[@]}" missing < <(LC_ALL=C dpkg-checkbuilddeps -B "$control" 2>&1 |
            sed -E 's/.*dependencies: //; s/ \([^)]*\)//g; s/ \| [^ ]+//g; s/:(any|native)//g' | xargs -rn 1)
    done
    "$need" bolt-22 libbolt-22-dev "${missing[@]}"
}

# once NAME COMMAND...: prints what the command printed, running it only if it has not yet succeeded.
once() {
    if [[ ! -f tables/$1.md ]]; then
        ("${@:2}") >"tables/$1.partial"
        mv "tables/$1.partial" "tables/$1.md"
    fi
    cat "tables/$1.md"
}

# keep_only_if STAMP TEXT PATH...: removes the paths unless they were made when STAMP held that text.
keep_only_if() {
    [[ -f $1 && $(<"$1") == "$2" ]] || rm -rf "${@:3}"
    echo "$2" >"$1"
}

mkdir -p "${WORK:=build/bench/clang}"
cd "$WORK"
exec 9>lock
flock -n 9 || { echo "$0: another run is using '$PWD'" >&2 && exit 1; }
check_space
"$need" build-essential debhelper fakeroot rpm cmake ninja-build python3 zlib1g-dev jq time clang-tools-22
lay_out_plan
(($# == 0)) || exec temper distro run --out out --dry-run plan
install_needs

# The plain build comes last, so that a fault in a harder one shows early. It takes the place of the
# optimised tree, so the variants are linked before it.
grep -v '^time ' plan >untimed-plan
temper distro run --keep --out out untimed-plan >&2
keep_only_if linked "$(tr -d '\0' <out/optimized/llvm/state)" steps
link_variants >&2
temper distro run --out out plan >&2

plain=$PWD/out/toolchains/baseline/root
instrumented=$PWD/out/toolchains/instrumented/root
trained=$PWD/out/toolchains/optimized/root
keep_only_if measured "$(cat out/toolchains/*/state | tr -d '\0') $ROUNDS $CS ${HELD_OUT[*]}" tables projects merge.json
mkdir -p tables
printf '%s\n' "| Project | Time to | Plain | Trained | Speed-up (95% interval) | Objects |" "|---|---|---:|---:|---|---|"
for project in "${HELD_OUT[@]}"; do
    once "${project##*/}" measure_project "$project"
done
measure_total
echo
once steps measure_steps
echo
once others measure_others
echo
jq -s '.[0] + {steps: .[1].results, others: .[2].results}' total.json steps.json others.json >samples.json
install -D -m 644 samples.json "$RESULT"
once profiles measure_profiles
! grep -q DIFFERENT tables/*.md || { echo "$0: the toolchains' objects differ" >&2 && exit 1; }
