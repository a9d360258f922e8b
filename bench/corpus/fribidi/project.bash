# FriBidi: a shared library whose tables come from programs that the build compiles. Meson.
# shellcheck disable=SC2034 # corpus.bash describes the variables.
PACKAGE=(fribidi)
NEEDS=(gcc meson ninja-build python3)
BUILD="meson setup out --buildtype=release -Ddocs=false && ninja -C out -j$JOBS"
BINARY=out/lib/libfribidi.so
TRAIN='out/bin/fribidi workload/train.txt'
BENCH='out/bin/fribidi --rtl --width 40 --clean workload/bench.txt'
CHECK='meson test -C out'

generate_inputs() {
    corpus_text prose 35 60000 | LC_ALL=C.UTF-8 sed 'y/tnsha/תנשהא/' >train.txt
    corpus_text log 36 60000 | LC_ALL=C.UTF-8 sed 'y/rdleo/ردلعو/' >bench.txt
}
