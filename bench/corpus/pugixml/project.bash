# pugixml: an XML library in one C++ file, here with a small program that uses it. CMake.
# shellcheck disable=SC2034 # corpus.bash describes the variables.
PACKAGE=(pugixml)
NEEDS=(g++ cmake make)
BUILD="cmake -B out -DBUILD_SHARED_LIBS=ON -DCMAKE_BUILD_TYPE=Release -DCMAKE_POLICY_VERSION_MINIMUM=3.5 && \
make -C out && \${CXX:-c++} -O2 -I. workload/xml.cpp -Lout -lpugixml -Wl,-rpath,'\$ORIGIN' -o out/xml"
BINARY=out/libpugixml.so
TRAIN='out/xml workload/train.xml'
BENCH='out/xml workload/bench.xml'
CHECK="cmake -B out -DPUGIXML_BUILD_TESTS=ON && make -C out -j$JOBS && ctest --test-dir out"

generate_inputs() {
    corpus_text log 53 2000 |
        awk 'BEGIN { print "<log>" } END { print "</log>" }
             { printf "<hit from=\"%s\"><status>%s &amp; more</status><price>%s</price></hit>\n", $1, $6, $7 }' >train.xml
    corpus_text csv 54 3000 |
        awk -F, 'BEGIN { print "<sales>" } END { print "</sales>" }
                 { printf "<sale id=\"%s\" at=\"%s\"><%s>%s</%s><price>%s</price></sale>\n", $1, $6, $3, $2, $3, $5 }' >bench.xml
}
