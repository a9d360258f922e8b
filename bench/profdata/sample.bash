# The rows of bench/profdata.sh for sample profiles.

# make_sample_profiles FOLDER FUNCTIONS
make_sample_profiles() (
    [[ ! -f $1/done ]] || exit 0
    mkdir -p "$1"
    cd "$1" || exit
    for seed in 1 2 3 4; do
        awk -v functions="$2" -v seed=$seed -f "$ROOT/tests/sample/profile.awk" >$seed.txt
        "$LLVM" merge --sample $seed.txt -o $seed.prof
    done
    "$LLVM" merge --sample --binary 1.txt -o 1.binary
    "$TEMPER" merge --sample --gcc --for-llvm 22 1.txt -o 1.gcov
    awk -v functions="$2" -v seed=1 -v contexts=1 -v probes=1 -f "$ROOT/tests/sample/profile.awk" |
        "$LLVM" merge --sample - -o contexts.prof
    touch "done"
)

make_sample_profiles sample-tiny 10
make_sample_profiles sample-large 5000

for size in tiny large; do
    in=sample-$size
    row "merge --sample, 4 extbinary" $size merge --sample $in/[1-4].prof -o out
    row "merge --sample, binary" $size merge --sample --binary $in/1.binary -o out
    row "merge --sample, text in" $size merge --sample $in/1.txt -o out
    row "merge --sample, text out" $size merge --sample --text $in/1.prof -o out
    row "merge --sample, gcov in" $size merge --sample $in/1.gcov -o out
    row "merge --sample, contexts" $size merge --sample $in/contexts.prof -o out
    row "merge --sample, compressed MD5" $size merge --sample --compress-all-sections --use-md5 $in/1.prof -o out
    row "show --sample" $size show --sample $in/1.prof
    row "show --sample --json" $size show --sample --json $in/1.prof
    row "overlap --sample" $size overlap --sample $in/1.prof $in/2.prof
done
