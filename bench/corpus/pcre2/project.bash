# PCRE2: a backtracking matcher in C, without its JIT. Automake and libtool, a static library.
# shellcheck disable=SC2034 # corpus.bash describes the variables.
PACKAGE=(--patched pcre2)
NEEDS=(gcc make)
BUILD="./configure -q --disable-shared --disable-dependency-tracking CFLAGS=-O2 && \
make -j$JOBS pcre2grep"
BINARY=pcre2grep
TRAIN='./pcre2grep -c -f workload/train.patterns workload/train-?.txt'
BENCH='./pcre2grep -c -f workload/bench.patterns workload/bench-?.txt'
# pcre2grep flushes its output only after it forks a callout, so on a busy machine two lines of one
# test can swap, however it was built.
CHECK="make -j$JOBS check || make recheck || make recheck"

generate_inputs() {
    corpus_text log 11 50000 >train-1.txt
    corpus_text prose 12 50000 >train-2.txt
    corpus_text json 13 30000 >bench-1.txt
    corpus_text csv 14 40000 >bench-2.txt
    corpus_text prose 15 25000 >bench-3.txt
}
