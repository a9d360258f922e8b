# The rows of bench/profdata.sh for instrumentation profiles.

# build_program NAME FILES FUNCTIONS FLAG...: a generated program with FUNCTIONS in each file.
build_program() {
    local name=$1 parts=$2 functions=$3 part
    shift 3
    mkdir -p "$name.source"
    for ((part = 0; part < parts; part++)); do
        awk -v part="$part" -v parts="$parts" -v functions="$functions" \
            -f "$ROOT/bench/profdata/program.awk" >"$name.source/$part.c"
    done
    (cd "$name.source" && clang-22 -fprofile-generate -Wl,--build-id "$@" ./*.c -o ../"$name")
}

# make_profiles SIZE FILES FUNCTIONS RUNS TRACES TRACED: fills the folder SIZE.
make_profiles() (
    [[ ! -f $1/done ]] || exit 0
    mkdir -p "$1/raw"
    cd "$1" || exit
    build_program program "$2" "$3" -mllvm -vp-counters-per-site=8
    for run in $(seq "$4"); do LLVM_PROFILE_FILE=raw/$run.profraw ./program "$run"; done
    for way in debug-info binary; do
        build_program "$way" $((($2 + 3) / 4)) "$3" -g -mllvm -profile-correlate="$way" -mllvm -disable-vp
        LLVM_PROFILE_FILE=$way.profraw "./$way"
    done
    "$LLVM" merge raw/[1-5].profraw -o a.profdata
    "$LLVM" merge raw/[6-9].profraw -o b.profdata
    "$LLVM" merge --text a.profdata -o a.proftext
    awk -v traces="$5" -v functions="$6" -f "$ROOT/bench/profdata/traces.awk" >traces.proftext
    "$LLVM" merge traces.proftext -o traces.profdata
    touch "done"
)

make_profiles tiny 1 20 9 3 25
make_profiles large 40 1000 200 100 10000

for size in tiny large; do
    row "merge one raw file" $size merge $size/raw/1.profraw -o out
    row "merge indexed + indexed" $size merge $size/a.profdata $size/b.profdata -o out
    row "merge --sparse, weighted" $size merge --sparse --weighted-input 3,$size/a.profdata -o out
    row "merge text in" $size merge $size/a.proftext -o out
    row "merge text out" $size merge --text $size/a.profdata -o out
    row "merge --debug-info" $size merge --debug-info $size/debug-info $size/debug-info.profraw -o out
    row "merge --binary-file" $size merge --binary-file $size/binary $size/binary.profraw -o out
    row "show --topn, indexed" $size show --topn 20 $size/a.profdata
    row "show --topn, raw" $size show --topn 20 $size/raw/1.profraw
    row "show --topn, text" $size show --topn 20 $size/a.proftext
    row "show --all-functions --counts" $size show --all-functions --counts $size/a.profdata
    row "show --detailed-summary" $size show --detailed-summary $size/a.profdata
    row "overlap" $size overlap $size/a.profdata $size/b.profdata
    row "order" $size order $size/traces.profdata
done
row "merge 9 raw files" tiny merge tiny/raw -o out
RUNS=3 row "merge 200 raw files" large merge large/raw -o out

# A figure of speed means nothing unless the result is the same.
if [[ "same content" =~ ${pattern:?} ]]; then
    "$TEMPER" merge --for-llvm 22 large/raw -o ours
    "$LLVM" merge -j 1 large/raw -o theirs
    cmp ours theirs
    echo "| the 200-file merge has the same bytes as llvm-profdata's | large | | | | | |"
fi
if [[ "2000 raw files" =~ $pattern ]]; then
    for _ in {1..10}; do echo large/raw; done >ten-times
    /usr/bin/time -f '%e %M' "$TEMPER" merge -f ten-times -o out 2>&1 |
        awk '{ printf "| merge 2,000 raw files (the 200, ten times) | large | | %.0f | | | %.0f |\n", 1000 * $1, $2 / 1024 }'
fi
