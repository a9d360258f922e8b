# GNU awk: an interpreter with loadable extensions. Automake.
# shellcheck disable=SC2034 # corpus.bash describes the variables.
PACKAGE=(gawk)
NEEDS=(gcc make)
# Debian's source has no manual, which a plain make would need.
BUILD="./configure -q --disable-nls --disable-dependency-tracking CFLAGS=-O2 && \
make -j$JOBS -C support && make -j$JOBS gawk && make -j$JOBS -C extension"
BINARY=gawk
TRAIN='./gawk -f workload/train.awk workload/train.txt'
BENCH='./gawk -f workload/bench.awk workload/bench.txt'
CHECK='make -C test basic unix-tests shlib-tests && make -C test pass-fail'

generate_inputs() {
    corpus_text log 37 100000 >train.txt
    corpus_text csv 38 200000 >bench.txt
}
