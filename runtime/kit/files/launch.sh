# Each wrapper in bin/ sets kit, id and compiler, and then reads this file. On first use it compiles
# src/ into a cache folder; the program that this gives does the rest. See src/kit/inside/main.c.
# shellcheck shell=sh disable=SC2154

fail() {
    echo "temper: $1" >&2
    exit 1
}

# Takes every kit's wrappers off PATH, so that a compiler's name means the real one.
leave_path() {
    rest=$PATH: kept=
    while [ -n "$rest" ]; do
        folder=${rest%%:*} rest=${rest#*:}
        [ -f "$folder/../temper.ini" ] || kept=$kept:$folder
    done
    PATH=${kept#:}
}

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
        new | huge | no_slabs | text) "$@" "$source" -o "runtime/heap/${name%.c}.o" ;;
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
        -I"$kit/src" -I"$kit/src/kit/inside/portable" "$@" -pthread -lm -o launcher.new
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

leave_path
case $kit in /*) ;; *) kit=$PWD/$kit ;; esac
# Under fakeroot, every user and every file would seem to be root's.
user=$(LD_PRELOAD='' id -u)
cache=${TEMPER_KIT_CACHE:-${TMPDIR:-/tmp}/temper-kit-$user}
[ -d "$cache" ] || (umask 077 && mkdir -p "$cache")
# Another user could have put a program there.
[ "$(LD_PRELOAD='' stat -c %u "$cache")" = "$user" ] ||
    fail "cannot use '$cache': it is not a folder of your own; set TEMPER_KIT_CACHE to one"
case $cache in /*) ;; *) fail "cannot use '$cache' as a cache: it must be an absolute path" ;; esac
cache=$cache/$id
if [ ! -x "$cache/launcher" ]; then
    mkdir -p "$cache"
    (
        set -e
        cd "$cache"
        flock 9
        [ -x launcher ] || build
    ) 9>"$cache/lock" </dev/null >&2
    [ -x "$cache/launcher" ] || fail "cannot build the kit's launcher in '$cache'"
fi
exec "$cache/launcher" "$kit" "$compiler" "${0##*/}" "$@"
