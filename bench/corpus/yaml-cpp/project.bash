# yaml-cpp: a parser and printer of YAML in C++. CMake, a static library.
# shellcheck disable=SC2034 # corpus.bash describes the variables.
PACKAGE=(--patched yaml-cpp)
NEEDS=(g++ cmake make googletest)
BUILD="cmake -B out -DCMAKE_BUILD_TYPE=Release -DYAML_CPP_BUILD_TESTS=OFF && make -C out -j$JOBS yaml-cpp-parse"
BINARY=out/util/parse
TRAIN='out/util/parse workload/train.yaml'
BENCH='out/util/parse workload/bench.yaml'
CHECK="cmake -B out -DYAML_CPP_BUILD_TESTS=ON && make -C out -j$JOBS yaml-cpp-tests && ctest --test-dir out"

generate_inputs() {
    corpus_text log 51 6000 |
        awk '{ printf "- host: %s\n  request: {verb: %s\", status: %s}\n  sizes:\n    - %s\n", $1, $4, $6, $7 }' >train.yaml
    corpus_text csv 52 7000 |
        awk -F, '{ printf "sale %s:\n  name: %s\n  at: \"%s\"\n  lines: [%s, %s, %s]\n", $1, $2, $6, $3, $4, $5 }' >bench.yaml
}
