# Compiles this folder's sources into the current one. launch.sh reads it on a kit's first use.
# shellcheck shell=sh disable=SC2154

# Prints the first of these programs that is installed.
first_of() {
    for program; do
        command -v "$program" && return
    done
    fail "this kit needs $1, which is not installed"
}

build_heap() {
    heap=$kit/src/runtime/heap
    mkdir -p runtime/heap
    set -- "$cc" -std=c11 -O2 -fPIC -fno-plt -fasynchronous-unwind-tables "$protection" -r -nostdlib
    for source in "$heap"/*.c; do
        name=${source##*/}
        case ${name%.c} in
        new | huge | no_slabs | statistics | text) "$@" "$source" -o "runtime/heap/${name%.c}.o" ;;
        *) "$@" "$source" -o "core-${name%.c}.o" ;;
        esac
    done
    "$@" core-*.o -o runtime/heap/core.o
}

build_libc() {
    mkdir -p runtime/libc
    cp -R "$kit/src/runtime/libc/include" runtime/libc
    chmod -R u+w runtime/libc
    cd runtime/libc || exit
    "$cc" -O2 -fPIC "$protection" -fstack-protector-strong -c "$kit"/src/runtime/libc/*.c
    ar rcs fast.a ./*.o
}

build_launcher() {
    set --
    while read -r source; do
        set -- "$@" "$kit/src/$source"
    done <"$kit/src/sources.txt"
    "$cc" -std=c11 -D_GNU_SOURCE -w -ffunction-sections -fdata-sections -Wl,--gc-sections \
        -I"$kit/src" -I"$kit/src/kit/inside/portable" "$@" -pthread -lm -o launcher.new &&
        mv launcher.new launcher
}

build() {
    cc=$(first_of cc "$compiler")
    protection=-fcf-protection
    [ "$(uname -m)" != aarch64 ] || protection=-mbranch-protection=standard
    unset DEPENDENCIES_OUTPUT SUNPRO_DEPENDENCIES
    [ ! -d "$kit/src/runtime/heap" ] || build_heap
    [ ! -f "$kit/src/runtime/libc/printf.c" ] || (build_libc)
    build_launcher
}
