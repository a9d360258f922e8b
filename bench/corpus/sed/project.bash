# GNU sed: a stream editor, with gnulib. Automake.
# shellcheck disable=SC2034 # corpus.bash describes the variables.
PACKAGE=(sed)
NEEDS=(gcc make perl)
BUILD="./configure -q --disable-nls --disable-dependency-tracking CFLAGS=-O2 && make -j$JOBS SUBDIRS=. MANS= INFO_DEPS="
BINARY=sed/sed
TRAIN='LC_ALL=C.UTF-8 sed/sed -E -f workload/train.sed workload/train.txt'
BENCH='LC_ALL=C.UTF-8 sed/sed -E -f workload/bench.sed workload/bench.txt'
CHECK="make -j$JOBS check-TESTS"

generate_inputs() {
    corpus_text log 46 60000 >train.txt
    corpus_text csv 47 80000 >bench.txt
}
