#!/usr/bin/env bash
# heap.sh [PROGRAM...]: the allocator of the step heap, with and without huge-pages, beside glibc's,
# mimalloc, jemalloc and tcmalloc. Each is preloaded, so all are called alike: under Debian's own
# build of each program, and under a plain build of each project of the corpus, named corpus/NAME.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/need gcc g++ time libmimalloc-dev libjemalloc-dev libgoogle-perftools-dev gawk \
    original-awk mawk jq lua5.4 perl bc m4 sqlite3 ninja-build cmake bison xsltproc
# shellcheck source=corpus/corpus.bash
source bench/corpus/corpus.bash
root=$PWD
inputs=$root/bench/heap
mkdir -p build/bench/heap
cd build/bench/heap

declare -A commands=(
    [lua]="lua5.4 $CORPUS/lua/train.lua"
    [gawk]="gawk -f $inputs/words.awk prose.txt"
    [original-awk]="original-awk -f $inputs/words.awk prose.txt"
    [mawk]="mawk -f $inputs/words.awk prose.txt prose.txt"
    [jq]="jq -s 'group_by(.tags[0]) | map(map(.note | split(\" \")) | add | length)' rows.json"
    [perl]="perl $inputs/index.pl prose.txt"
    [bc]="bc -lq $inputs/series.bc"
    [m4]="m4 $inputs/loops.m4"
    [sqlite]="sqlite3 :memory: '.read $CORPUS/sqlite/train.sql'"
    [ninja]="ninja -f graph.ninja -t commands"
    [cmake]="cmake -P $inputs/lists.cmake"
    [bison]="bison -o parser.c grammar.y"
    [xsltproc]="xsltproc $inputs/rows.xsl rows.xml"
)
allocators=(glibc heap heap+huge-pages mimalloc jemalloc tcmalloc)

make_inputs() {
    corpus_text prose 51 14000 >prose.txt
    corpus_text json 52 30000 >rows.json
    corpus_text csv 53 50000 | awk -F, 'BEGIN { print "<rows>" } END { print "</rows>" } {
        printf "<row id=\"%s\"><name>%s</name><count>%s</count><price>%s</price></row>\n", $1, $2, $4, $5
    }' >rows.xml
    awk -v levels=150 -f "$inputs/grammar.awk" >grammar.y
    awk -v style=scoped -v seed=32 -v modules=420 -f "$CORPUS/random.awk" \
        -f "$CORPUS/ninja/manifest.awk" >graph.ninja
}

build_allocators() {
    local parts=$root/runtime/heap flags=(-O2 -fPIC -fno-plt -fcf-protection -DHEAP_AS_LIBRARY)
    gcc "${flags[@]}" -c "$parts"/{family,cache,arena,pool,large,recent,growth,start,new,huge}.c
    local core=({family,cache,arena,pool,large,recent,growth,start}.o)
    gcc -shared "${core[@]}" -o heap.so
    gcc -shared "${core[@]}" huge.o -o heap+huge-pages.so
    gcc -shared "${core[@]}" new.o -o heap-cxx.so
    gcc -shared "${core[@]}" new.o huge.o -o heap+huge-pages-cxx.so
    gcc -O2 -fno-builtin "$inputs/threads.c" -o threads
}

# under ALLOCATOR PROGRAM: what goes before the program's command.
under() {
    case $1:$2 in
    glibc:*) echo env ;;
    heap*:*ninja | heap*:cmake | heap*:*cpp | heap*:*re2c) echo "env LD_PRELOAD=$PWD/$1-cxx.so" ;;
    heap*) echo "env LD_PRELOAD=$PWD/$1.so" ;;
    tcmalloc:*) echo env LD_PRELOAD=libtcmalloc_minimal.so ;;
    *) echo "env LD_PRELOAD=lib$1.so" ;;
    esac
}

# Workloads write files and run at once, so each allocator gets its own copy of the built project.
lay_out_project() {
    local allocator tree=$PWD/$1
    corpus_load "${1#corpus/}"
    if [[ ! -f $tree/bench.sh ]]; then
        rm -rf "$tree"
        corpus_prepare "${1#corpus/}" "$tree" >&2
        corpus_build "$tree" gcc
        echo "$BENCH" >"$tree/bench.sh"
    fi
    rm -rf copies
    mkdir copies
    for allocator in "${allocators[@]}"; do cp -a "$tree" "copies/$allocator"; done
    sync
}

# Prints the command's peak memory in KiB, and leaves the checksum of its output in the file "sum".
peak_of() {
    sh -c "/usr/bin/time -f %M -o peak $1" </dev/null | cksum >sum
    cat peak
}

# varies COMMAND CHECKSUM: whether another run prints something else, as one that shows addresses does.
varies() {
    [[ $(sh -c "$1" | cksum) != "$2" ]]
}

# Prints the name, each allocator's time over glibc's, and each one's peak memory.
measure_program() {
    local allocator runs=() peaks=() expected='' times
    [[ $1 != corpus/* ]] || lay_out_project "$1"
    for allocator in "${allocators[@]}"; do
        runs+=("$(under "$allocator" "$1") ${commands[$1]:-env -C copies/$allocator sh bench.sh} </dev/null")
        peaks+=("$(peak_of "${runs[-1]}")")
        [[ $(<sum) == "${expected:=$(<sum)}" ]] || varies "${runs[0]}" "$expected" ||
            { echo "$1 differs under $allocator" >&2 && exit 1; }
    done
    times=$(ROUNDS=${ROUNDS:-3} "$root/bench/side-by-side" "${runs[@]}" | xargs)
    echo "$1 $times ${peaks[*]}"
}

# The same for a number of threads, which may run on every core. CPU time holds on a busy machine. It
# has the cost of sharing memory and of calls to wait for a lock, but not the wait itself.
measure_threads() {
    local allocator runs=() peaks=() cores times
    cores=$(taskset -pc $$ | sed 's/.* //')
    for allocator in "${allocators[@]}"; do
        runs+=("taskset -c $cores $(under "$allocator" threads) ./threads $1")
        peaks+=("$(peak_of "${runs[-1]}")")
    done
    times=$(ROUNDS=${ROUNDS:-3} "$root/bench/side-by-side" "${runs[@]}" | xargs)
    echo "$1 $times ${peaks[*]}"
}

# table HEADING [MEAN]: turns those lines into speed over glibc's, with peak MiB in brackets.
table() {
    awk -v heading="$1" -v mean="${2:-}" -v names="${allocators[*]}" '
        BEGIN { count = split(names, name)
                printf "| %s |", heading
                for (i = 1; i <= count; i++) { printf " %s |", name[i]; rule = rule "--:|" }
                print "\n|---|" rule }
        { printf "| %s |", $1
          for (i = 1; i <= count; i++) {
              printf " %.2f (%.1f) |", 1 / $(1 + i), $(1 + count + i) / 1024
              logs[i] -= log($(1 + i))
          }
          print "" }
        END { if (!mean) exit
              printf "| %s |", mean
              for (i = 1; i <= count; i++) printf " %.3f |", exp(logs[i] / NR)
              print "" }'
}

programs_table() {
    local program
    for program; do measure_program "$program"; done | table Program "geometric mean"
}

[[ -s graph.ninja ]] || make_inputs
build_allocators
if (($#)); then
    programs_table "$@"
    exit
fi
mapfile -t programs < <(printf '%s\n' "${!commands[@]}" | sort)
echo "Speed by CPU time over the allocator of $(getconf GNU_LIBC_VERSION), and in brackets peak memory in MiB."
echo
programs_table "${programs[@]}"
echo
# Redis brings its own jemalloc.
mapfile -t programs < <(printf 'corpus/%s\n' "${CORPUS_PROJECTS[@]}" "${UNSEEN_PROJECTS[@]}" "${HELD_OUT_PROJECTS[@]}" |
    grep -vx corpus/redis | sort)
programs_table "${programs[@]}"
echo
for count in 1 2 8; do measure_threads "$count"; done | table Threads
