# HTML Tidy: a parser and printer of HTML. CMake, a static library.
# shellcheck disable=SC2034 # corpus.bash describes the variables.
PACKAGE=(tidy-html5)
NEEDS=(gcc g++ cmake make)
BUILD="cmake -B out -DCMAKE_BUILD_TYPE=Release -DBUILD_SHARED_LIB=OFF && make -C out -j$JOBS tidy"
BINARY=out/tidy
TRAIN='out/tidy -q workload/train.html'
BENCH='out/tidy -q -i -asxhtml -wrap 100 workload/bench.html'
# Its tests are not in the package. Tidying its own output must change nothing.
CHECK="$TRAIN >once.html && out/tidy -q once.html | cmp - once.html"

generate_inputs() {
    local head='<!DOCTYPE html><html><head><title>t</title></head><body>'
    corpus_text prose 49 50000 | awk -v head="$head" 'BEGIN { print head }
        { $3 = "<a href=\"#" NR "\">" $3 "</a> &amp;"; print NR % 9 ? "<p class=text>" $0 "</p>" : "<ul><li>" $0 "</li></ul>" }
        END { print "</body></html>" }' >train.html
    corpus_text csv 50 20000 | awk -F, -v head="$head" 'BEGIN { print head "<table summary=sales>" }
        { printf "<tr title=\"%s\"><th>%s</th><td><em>%s</em> &lt;%s&gt;</td><td>%s</td></tr>\n", $6, $1, $2, $3, $5 }
        END { print "</table></body></html>" }' >bench.html
}
