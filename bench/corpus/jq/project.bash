# jq: an interpreter with reference counts. Automake and libtool, from autoreconf.
# shellcheck disable=SC2034 # corpus.bash describes the variables.
PACKAGE=(--patched jq)
NEEDS=(gcc make autoconf automake libtool bison flex libonig-dev)
BUILD="autoreconf -fi && ./configure -q --disable-docs --disable-valgrind CFLAGS=-O2 && make -j$JOBS"
BINARY=.libs/libjq.so
TRAIN="./jq -s 'group_by(.tags[0]) | map({tag: .[0].tags[0], mean: (map(.score) | add / length)})' \
workload/train.json && ./jq -c 'select(.score > 20) | .note |= ascii_upcase' workload/train-few.json"
BENCH="./jq -r '[paths(scalars)] as \$all | to_entries | map(.value | tostring | split(\"a\") | length) |
    . + [\$all | length] | @csv' workload/bench.json"
CHECK='make check'

generate_inputs() {
    corpus_text json 39 40000 >train.json
    corpus_text json 40 6000 >train-few.json
    corpus_text json 41 10000 >bench.json
}
