# re2c: a generator of lexers in C++. CMake and make.
# shellcheck disable=SC2034 # corpus.bash describes the variables.
PACKAGE=(re2c)
NEEDS=(g++ cmake make python3)
BUILD="cmake -B out -DCMAKE_BUILD_TYPE=Release -DRE2C_BUILD_RE2GO=OFF -DRE2C_BUILD_RE2RUST=OFF && make -C out -j$JOBS re2c"
BINARY=out/re2c
TRAIN='out/re2c --no-generation-date workload/train.re && out/re2c --no-generation-date -8 -I include examples/c/encodings/unicode_identifier.re'
BENCH='out/re2c --no-generation-date -b workload/bench.re && out/re2c --no-generation-date -T examples/c/submatch/http_rfc7230.re'
CHECK="cd out && python3 run_tests.py -j$JOBS"

generate_inputs() {
    corpus_text log 53 1500 | awk 'BEGIN { print "/*!re2c" } END { print "[a-z0-9/]+ { other(); }\n* { bad(); }\n*/" }
        { sub(/"/, "", $5); printf "\"%s\" [ ]+ [0-9]* { path(%d); }\n", substr($5, 1, 24), NR }' >train.re
    corpus_text csv 54 2000 | awk -F, 'BEGIN { print "/*!re2c" } END { print "[a-z_0-9]+ { name(); }\n* { bad(); }\n*/" }
        { printf "\"%s_%s\" (\"%s\" | \"%s\")? { sale(%d); }\n", $2, $1, $3, $4, $1 }' >bench.re
}
