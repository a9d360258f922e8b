# XZ Utils: a compressor with threads, as a shared library with symbol versions. Automake, libtool.
# shellcheck disable=SC2034 # corpus.bash describes the variables.
PACKAGE=(xz-utils)
NEEDS=(gcc make)
BUILD="./configure -q --disable-static --disable-nls --disable-doc CFLAGS=-O2 && make -j$JOBS"
BINARY=src/liblzma/.libs/liblzma.so
TRAIN='src/xz/xz -2 <workload/train.txt | src/xz/xz -d && src/xz/xz <workload/train.txt | src/xz/xz -d'
BENCH='src/xz/xz -1 <workload/bench.txt | src/xz/xz -d && src/xz/xz -5 <workload/bench.txt | src/xz/xz -d'
CHECK="make -j$JOBS check"

generate_inputs() {
    corpus_text log 42 15000 >train.txt
    corpus_text json 43 10000 >bench.txt
}
