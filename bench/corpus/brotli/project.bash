# Brotli: a compressor, with a dictionary. CMake and make.
# shellcheck disable=SC2034 # corpus.bash describes the variables.
PACKAGE=(brotli)
NEEDS=(gcc make cmake)
BUILD="cmake -B out -DCMAKE_BUILD_TYPE=Release && make -C out -j$JOBS brotli"
BINARY=out/brotli
# shellcheck disable=SC2016 # The command's own variable.
TRAIN='for q in 1 5 9 11; do out/brotli -c -q $q workload/train.txt | out/brotli -dc; done'
# shellcheck disable=SC2016
BENCH='for q in 2 4 6 10; do out/brotli -c -q $q workload/bench.txt | out/brotli -dc; done'
CHECK='ctest --test-dir out'

generate_inputs() {
    corpus_text prose 44 6000 >train.txt
    corpus_text json 45 6000 >bench.txt
}
