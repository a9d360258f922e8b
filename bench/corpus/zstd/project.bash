# zstd: a compressor in C and assembly, already tuned by hand. Meson, a static library.
# shellcheck disable=SC2034 # corpus.bash describes the variables.
PACKAGE=(libzstd)
NEEDS=(gcc g++ meson ninja-build file)
BUILD="meson setup out build/meson --buildtype=release -Ddefault_library=static -Ddebug_level=0 \
-Dlegacy_level=0 -Dauto_features=disabled -Dbin_tests=true && ninja -C out -j$JOBS programs/zstd"
BINARY=out/programs/zstd
TRAIN='sh workload/round-trip.sh workload/train.txt 1 3 5 7 9'
BENCH='sh workload/round-trip.sh workload/bench.txt 2 3 4 6 8'
CHECK="ninja -C out -j$JOBS tests/datagen && \
meson test -C out --no-rebuild test-zstd-fast"

generate_inputs() {
    { corpus_text log 21 25000 && corpus_text prose 22 20000; } >train.txt
    { corpus_text json 23 14000 && corpus_text csv 24 35000; } >bench.txt
}
