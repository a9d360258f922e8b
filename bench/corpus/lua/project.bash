# Lua 5.4: an interpreter in C. Its hand-written Makefile hard-codes gcc and makes an archive.
# shellcheck disable=SC2034 # corpus.bash describes the variables.
PACKAGE=(lua5.4)
NEEDS=(gcc make)
BUILD="make -j$JOBS linux"
BINARY=src/lua
TRAIN='src/lua workload/train.lua'
BENCH='src/lua workload/bench.lua'
# Lua's release has only a smoke test, so the workloads assert their own results.
CHECK="make test && $TRAIN && $BENCH"
