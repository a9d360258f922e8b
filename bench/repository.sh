#!/usr/bin/env bash
# repository.sh [CASE...]: what the program repository costs and saves, in CPU time beside clang and
# ccache. Every object is also compared with clang's.
#
#   lua ninja sqlite sqlite-g    a cold build, and one with unchanged IR
#   tidy brotli                  the same, for programs that the repository was not tuned on
#   one-file                     short programs of one file, each with an empty repository
#   crowded                      Lua beside the entries of ten times as many compiles
#   edits edits-g                EDITS one-function edits to sqlite3.c
#   header                       changes to Ninja's graph.h
#   retrain                      Lua, rebuilt with the profile of a similar workload
#   again                        Tidy, optimised a second time with a similar training
#   whole                        Lua and Ninja through their own builds, and their tests
#
# TIMING_PREFIX, such as "nice -n -20", goes before each measurement.
set -euo pipefail
cd "$(dirname "$0")/.."
JOBS=1
# shellcheck source=corpus/corpus.bash
source bench/corpus/corpus.bash
scripts/need clang-22 libclang-rt-22-dev ccache

root=$PWD
work=$root/build/bench/repository
read -r -a prefix <<<"${TIMING_PREFIX-}"
export PATH=$root/build:$PATH CCACHE_DIR=$work/ccache ROUNDS=1
unset CCACHE_DISABLE
mkdir -p "$work"
(($#)) || set -- lua tidy brotli one-file crowded ninja sqlite edits sqlite-g edits-g header retrain again whole

# choose PROJECT [FLAG...]: enters the project's tree, and sets `files` and `flags`.
choose() {
    local project=$1
    shift
    [[ -d $work/$project ]] || corpus_prepare "$project" "$work/$project"
    cd "$work/$project"
    flags="-O2 -w $*"
    case $project in
    lua) files=$(find src -name '*.c' ! -name luac.c -printf '%p ') flags+=" -DLUA_USE_POSIX" ;;
    ninja) files=$(echo src/{build,build_log,clean,deps_log,dyndep,graph,graphviz,state}.cc) ;;
    tidy) files=$(echo src/{attrs,config,gdoc,lexer,message,pprint,streamio,tags,tidylib}.c) flags+=" -Iinclude" ;;
    brotli) files=$(echo c/{common,dec}/*.c) flags+=" -Ic/include" ;;
    sqlite)
        [[ -f sqlite3.c ]] || { ./configure -q --disable-tcl && make sqlite3.c; } &>make.log
        files=sqlite3.c
        ;;
    esac
}

# build FOLDER COMMAND: a shell command that compiles `files` into the folder.
build() {
    mkdir -p "$1"
    echo "for f in $files; do $2 $flags -c \$f -o $1/\${f##*/}.o || exit; done"
}

stock() { build stock.out clang-22; }
cached() { build ccache.out "ccache clang-22"; }
front_end() { build none.out "clang-22 -Xclang -disable-llvm-passes -Xclang -emit-llvm-only"; }
reusing() { build temper.out "temper cc --repo repo clang-22"; }
start_cold() { rm -rf repo "$CCACHE_DIR" ./*.out; }
same_objects() { diff -r stock.out temper.out >&2; }

# ratios COMMAND...: on one line, each one's CPU time over the first's.
ratios() {
    "${prefix[@]}" "$root/bench/side-by-side" "$@" | paste -s
}

cpu_seconds() {
    # shellcheck disable=SC2016 # For the inner shell.
    "${prefix[@]}" bash -c 'TIMEFORMAT="%U %S"; time sh -c "$1"' - "$1" 2>&1 | awk '{ print $1 + $2 }'
}

# row CASE STATE TEMPER CCACHE [NOTE]: the times are shares of clang's.
row() {
    awk -v name="$1" -v state="$2" -v temper="$3" -v ccache="$4" -v note="${5-}" '
        function show(t) { return t == "" ? "a miss" : t > 1 ? sprintf("%+.1f%%", 100 * (t - 1)) \
                                                             : sprintf("%.2fx as fast", 1 / t) }
        BEGIN { print "| " name " | " state " | " show(temper) " | " show(ccache) " | " note " |" }'
}

cold_and_unchanged() {
    local name=$1 temper ccache front warm hit
    start_cold
    read -r _ temper ccache front < <(ratios "$(stock)" "$(reusing)" "$(cached)" "$(front_end)")
    same_objects
    row "$name" cold "$temper" "$ccache" "$(temper repo stats --repo repo | awk '/^size/ { print $2, $3 }') stored"
    read -r _ warm hit < <(ratios "$(front_end)" "$(reusing)" "$(cached)")
    same_objects
    read -r warm hit gone < <(awk -v f="$front" -v w="$warm" -v h="$hit" \
        'BEGIN { printf "%f %f %.1f\n", w * f, h * f, 100 * (1 - w * f) / (1 - f) }')
    row "$name" "unchanged IR" "$warm" "$hit" "$gone% of the time after the front end is gone"
}

# one_file FILE: compiles it ten times, each time with a new repository.
one_file() {
    local temper seconds
    files=$1
    start_cold
    local ten="for n in 0 1 2 3 4 5 6 7 8 9; do"
    # shellcheck disable=SC2016 # For the inner shell.
    read -r _ temper < <(ratios "$ten $(stock); done" "$ten $(build temper.out 'temper cc --repo repo/$n clang-22'); done")
    same_objects
    seconds=$(cpu_seconds "$(stock)")
    row "${1##*/}" cold "$temper" "" "clang takes $seconds s"
}

# Fills `crowded-repo` from ten times as many files as Lua has, with as many functions in each.
crowd() {
    local n
    rm -rf crowded-repo
    for ((n = 0; n < 10 * $(wc -w <<<"$files"); n++)); do
        seq -f "int f${n}_%g(int n) { return n + 1; }" 32 >crowd.c
        temper cc --repo crowded-repo clang-22 -O2 -c crowd.c
    done
}

crowded() {
    local state temper
    start_cold
    crowd
    for state in cold "unchanged IR"; do
        read -r _ temper < <(ratios "$(reusing)" "$(build crowded.out "temper cc --repo crowded-repo clang-22")")
        diff -r temper.out crowded.out >&2
        row "Lua, crowded over not" "$state" "$temper" ""
    done
}

# Evenly spread over the functions that sqlite3.c compiles: the lines that open their bodies.
lines_to_edit() {
    clang-22 -w -S -emit-llvm -Xclang -disable-llvm-passes sqlite3.c -o - |
        sed -n 's/^define .*@\([A-Za-z0-9_]*\)(.*/\1/p' >functions
    awk -v count="${EDITS:-11}" 'NR == FNR { compiled[$1]; next }
        /^[a-zA-Z].*\)\{$/ { name = $0; sub(/\(.*/, "", name); sub(/.*[ *]/, "", name)
                             seen[name]++; line[name] = FNR; order[n++] = name }
        END { for (i = 0; i < n; i++) if (order[i] in compiled && seen[order[i]] == 1) kept[m++] = order[i]
              for (i = 0; i < count; i++) { name = kept[int((i + 0.5) * m / count)]; print line[name], name } }
        ' functions sqlite3.c
}

# Each edit adds a store to a volatile. That changes what the optimiser knows of the function, and
# so reaches further than most edits do. It also moves every later line.
edits() {
    local name=$1 line function clang times=()
    cp sqlite3.c edited.c
    files=edited.c
    cpu_seconds "$(reusing)" >/dev/null
    while read -r line function; do
        sed "${line}a { extern volatile int edited; edited = $line; }" sqlite3.c >edited.c
        times+=("$(cpu_seconds "$(reusing)") $function")
    done < <(lines_to_edit)
    clang=$(cpu_seconds "$(stock)")
    same_objects
    mapfile -t times < <(printf '%s\n' "${times[@]}" | sort -g | awk -v c="$clang" '{ print $1 / c, $2 }')
    printf '%s\n' "${times[@]}" >"$name.shares"
    row "$name" "median of ${#times[@]} edits" "${times[${#times[@]} / 2]% *}" "" "clang takes $clang s"
    row "$name" "worst edit" "${times[-1]% *}" "" "in ${times[-1]#* }"
}

header() {
    local change script temper
    [[ -f graph.h.original ]] || cp src/graph.h graph.h.original
    cp graph.h.original src/graph.h
    sh -c "$(reusing)"
    while IFS='|' read -r change script; do
        sed "$script" graph.h.original >src/graph.h
        read -r _ temper < <(ratios "$(stock)" "$(reusing)")
        same_objects
        row "Ninja, graph.h" "$change" "$temper" ""
    done <<'END'
a new method|s/^  bool dirty() const.*/&\n  bool clean() const { return !dirty_; }/
a changed inline method|s/void MarkDirty() { dirty_ = true; }/void MarkDirty() { dirty_ = id_ >= -1; }/
a new field in Node|s/^  bool dirty_;/&\n  long visits_ = 0;/
END
    cp graph.h.original src/graph.h
}

# retrained STATE PROFILE: rebuilds with that profile, after a build with the first.
retrained() {
    local temper
    rm -rf repo
    cp -r first-repo repo
    cp "$2" current.profdata
    read -r _ temper < <(ratios "$(stock)" "$(reusing)")
    same_objects
    clang-22 temper.out/*.o -lm -o "$2.lua"
    row Lua "$1" "$temper" ""
}

# The similar workload is the training with other random data, and a fifth more text.
retrain() {
    local speed
    corpus_load lua
    # shellcheck disable=SC2086
    clang-22 $flags -fprofile-generate $files -lm -o "$BINARY"
    sed 's/seed = 42/seed = 977/; s/70000/84000/; /^assert(results/d' workload/train.lua >similar.lua
    temper collect --output first.profdata -- sh -c "$TRAIN" &>train.log
    temper collect --output similar.profdata -- "$BINARY" similar.lua &>train.log
    temper merge --keep-similar first.profdata -o steady.profdata similar.profdata
    flags+=" -fprofile-use=current.profdata"
    start_cold
    cp first.profdata current.profdata
    sh -c "$(reusing)"
    rm -rf first-repo
    mv repo first-repo
    retrained "retrained" similar.profdata
    retrained "retrained, --keep-similar" steady.profdata
    read -r _ speed < <(ROUNDS=9 ratios ./{similar,steady}".profdata.lua similar.lua")
    row Lua "running the latter, over the former" "$speed" 1
}

# optimize_tidy INPUT: prints the CPU seconds of the whole run.
optimize_tidy() {
    cpu_seconds "temper optimize --compiler clang-22 --steps pgo --build ${BUILD@Q} --bench true \
        --train 'out/tidy -q $1' >optimize.log 2>&1"
}

# The similar workload is the training less a fifth. The two later runs come one after the other.
again() {
    local with without speed
    rm -rf "$work/again"
    corpus_prepare tidy "$work/again"
    cd "$work/again"
    sed '2,10001d' workload/train.html >similar.html
    optimize_tidy workload/train.html >/dev/null
    with=$(optimize_tidy similar.html)
    cp "temper-out/tree/$BINARY" ../steady.tidy
    rm -r temper-out/repo
    without=$(optimize_tidy ./similar.html)
    row "Tidy, optimize --steps pgo" "trained again, over the same without a repository" \
        "$(awk "BEGIN { print $with / $without }")" ""
    read -r _ speed < <(ROUNDS=9 ratios "temper-out/tree/$BENCH" "../steady.tidy ${BENCH#* }")
    row Tidy "running the former, over the latter" "$speed" 1
}

# whole PROJECT: the project's own build with -g, after an edit that moves every line, and its tests.
whole() {
    local tree=$work/whole-$1 compiler state
    mkdir -p "$work/bin"
    for compiler in clang-22 clang++-22; do
        # shellcheck disable=SC2016 # For the script.
        printf '#!/bin/sh\nexec temper cc $REUSE %s "$@"\n' "$(command -v "$compiler")" >"$work/bin/$compiler"
        chmod +x "$work/bin/$compiler"
    done
    local -x REUSE TEMPER_REPO=$tree.repo
    rm -rf "$TEMPER_REPO"
    for state in cold stock warm; do
        rm -rf "$tree"
        corpus_prepare "$1" "$tree"
        [[ $state == cold ]] || find "$tree/src" -regex '.*\.cc?' -exec sed -i '1i // moved' {} +
        REUSE=$([[ $state != stock ]] || echo --no-repo)
        PATH=$work/bin:$PATH corpus_build "$tree" clang-22 -g
        cp "$tree/$BINARY" "$tree.$state"
    done
    cmp "$tree".{stock,warm}
    temper repo stats >&2
    (cd "$tree" && sh -c "$CHECK") &>"$tree.log"
    echo "| $1, its own build with -g | every line moved | | | the same program as clang's; its tests pass |"
}

echo "| Program | Build | temper cc | ccache | |"
echo "|---|---|---|---|---|"
for case in "$@"; do
    case $case in
    lua) choose lua && cold_and_unchanged Lua ;;
    tidy) choose tidy && cold_and_unchanged "Tidy, 9 files" ;;
    brotli) choose brotli && cold_and_unchanged "Brotli's decoder" ;;
    one-file) choose tcc && one_file tests/tests2/30_hanoi.c && one_file conftest.c && choose brotli && one_file c/tools/brotli.c ;;
    crowded) choose lua && crowded ;;
    ninja) choose ninja && cold_and_unchanged "Ninja, 8 files" ;;
    sqlite) choose sqlite && cold_and_unchanged sqlite3.c ;;
    sqlite-g) choose sqlite -g && cold_and_unchanged "sqlite3.c -g" ;;
    edits) choose sqlite && edits sqlite3.c ;;
    edits-g) choose sqlite -g && edits "sqlite3.c -g" ;;
    header) choose ninja && header ;;
    retrain) choose lua && retrain ;;
    again) again ;;
    whole) for project in lua ninja; do whole "$project"; done ;;
    *) echo "$0: no case '$case'" >&2 && exit 2 ;;
    esac
done
