# JsonCpp: a C++ library with exceptions. CMake and make.
# shellcheck disable=SC2034 # corpus.bash describes the variables.
PACKAGE=(libjsoncpp)
NEEDS=(g++ make cmake python3)
BUILD="cmake -B out -DCMAKE_BUILD_TYPE=Release -DBUILD_STATIC_LIBS=OFF -DBUILD_OBJECT_LIBS=OFF \
-DJSONCPP_WITH_POST_BUILD_UNITTEST=OFF && make -C out -j$JOBS jsontestrunner_exe"
BINARY=out/lib/libjsoncpp.so
TRAIN='out/bin/jsontestrunner_exe workload/train.json'
BENCH='out/bin/jsontestrunner_exe --json-writer BuiltStyledStreamWriter workload/bench.json'
CHECK="make -C out -j$JOBS && ctest --test-dir out"

generate_inputs() {
    echo "[$(corpus_text json 33 8000 | paste -sd,)]" >train.json
    echo "[$(corpus_text csv 34 10000 |
        awk -F, '{ printf "[%s, {\"%s\": %s, \"%s\": %s}, \"%s\"]\n", $1, $2, $4, $3, $5, $6 }' |
        paste -sd,)]" >bench.json
}
