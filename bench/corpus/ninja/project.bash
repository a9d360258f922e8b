# Ninja: a build tool in C++. CMake, with -O2 as distributions build it.
# shellcheck disable=SC2034 # corpus.bash describes the variables.
PACKAGE=(ninja-build)
NEEDS=(g++ cmake make)
BUILD="cmake -B out -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS='-O2 -DNDEBUG' && \
make -C out -j$JOBS ninja"
BINARY=out/ninja
TRAIN='sh workload/query.sh train.ninja'
BENCH='sh workload/query.sh bench.ninja'
CHECK="make -C out -j$JOBS ninja_test && cd out && ./ninja_test"

generate_inputs() {
    awk -v style=flat -v seed=31 -v modules=260 -f "$CORPUS/random.awk" -f manifest.awk >train.ninja
    awk -v style=scoped -v seed=32 -v modules=420 -f "$CORPUS/random.awk" -f manifest.awk >bench.ninja
}
