# libjpeg-turbo: a codec with hand-written assembly for NASM. CMake and Ninja.
# shellcheck disable=SC2034 # corpus.bash describes the variables.
PACKAGE=(libjpeg-turbo)
NEEDS=(gcc cmake ninja-build nasm)
BUILD="cmake -B out -G Ninja -DENABLE_STATIC=OFF -DWITH_TURBOJPEG=OFF && ninja -C out -j$JOBS"
BINARY=out/libjpeg.so
TRAIN='sh workload/recode.sh testimages/testorig.ppm 85'
BENCH='sh workload/recode.sh testimages/nightshot_iso_100.bmp 95'
CHECK="ctest --test-dir out -j$JOBS"
