# SQLite: a database in C. Autoconf and libtool, a shared library of about a hundred files. Debian's
# patches make the shell use that library.
# shellcheck disable=SC2034 # corpus.bash describes the variables.
PACKAGE=(--patched sqlite3)
NEEDS=(gcc make tcl-dev zlib1g-dev)
BUILD="./configure -q --disable-static --disable-amalgamation --disable-readline CFLAGS=-O2 && \
make -j$JOBS sqlite3"
BINARY=.libs/libsqlite3.so
TRAIN='LD_LIBRARY_PATH=.libs .libs/sqlite3 -bail <workload/train.sql'
BENCH='LD_LIBRARY_PATH=.libs .libs/sqlite3 -bail <workload/bench.sql'
# The shell's tests run the built shell and library. Their driver needs no optimisation, and
# TEMP_STORE is the one variable that follows CFLAGS in its rule.
CHECK="make testfixture 'TEMP_STORE=-O0' && ./testfixture test/permutations.test shell"

# The workloads make their own data. The package's copy of the web site is only dead weight.
generate_inputs() {
    rm -r ../www
}
