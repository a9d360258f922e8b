# TinyCC: a C compiler in one pass. Its own configure script, and make.
# shellcheck disable=SC2034 # corpus.bash describes the variables.
PACKAGE=(--patched tcc)
NEEDS=(gcc make)
BUILD="./configure --extra-cflags=-O2 && make -j$JOBS tcc"
BINARY=tcc
TRAIN='sh workload/compile.sh 12 tcc.c'
BENCH='sh workload/compile.sh 6 workload/bench.c tests/tcctest.c'
CHECK='make libtcc1.a && make -C tests hello-exe hello-run tests2-dir pp-dir'

generate_inputs() {
    corpus_text csv 48 12000 | awk -F, '
        BEGIN { print "#include <stdio.h>\n#include <string.h>\n#define SCALE(x, n) ((x) * (n) + __LINE__)" }
        { printf "struct %s_%d { int count; double %s; char at[24]; };\n", $2, $1, $3
          printf "int sale_%d(struct %s_%d *s, int n)\n{\n    for (int i = 0; i < n; i++)\n", $1, $2, $1
          printf "        s[i].%s += s[i].count > %d ? SCALE(%s, i) : !strcmp(s[i].at, \"%s\");\n", $3, $4, $5, $6
          print "    return printf(\"%d\\n\", n);\n}" }' >bench.c
}
