# Expat: an XML parser as a shared library. Automake and libtool, from autoreconf.
# shellcheck disable=SC2034 # corpus.bash describes the variables.
PACKAGE=(expat)
NEEDS=(gcc g++ make autoconf automake libtool)
BUILD="cd expat && ./buildconf.sh && ./configure -q --disable-static --without-docbook && make -j$JOBS"
BINARY=expat/lib/.libs/libexpat.so
TRAIN='expat/xmlwf/xmlwf -r workload/train.xml workload/train.xml workload/train.xml'
BENCH='expat/xmlwf/xmlwf -r -n workload/bench.xml workload/bench.xml workload/bench.xml'
CHECK="make -C expat -j$JOBS check"

generate_inputs() {
    corpus_text prose 31 150000 |
        awk 'BEGIN { print "<book>" } END { print "</book>" }
             { $3 = "<em>" $3 "</em> &amp;"; print "<p n=\"" NR "\">" $0 "</p>" }' >train.xml
    corpus_text csv 32 150000 |
        awk -F, 'BEGIN { print "<s:sales xmlns:s=\"urn:sales\">" } END { print "</s:sales>" }
                 { printf "<s:sale id=\"%s\" at=\"%s\"><s:%s>%s</s:%s><price>%s</price></s:sale>\n",
                          $1, $6, $3, $2, $3, $5 }' >bench.xml
}
