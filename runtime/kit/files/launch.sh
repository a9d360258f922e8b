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
        # shellcheck source=src/build.sh
        . "$kit/src/build.sh"
        [ -x launcher ] || build
    ) 9>"$cache/lock" </dev/null >&2
    [ -x "$cache/launcher" ] || fail "cannot build the kit's launcher in '$cache'"
fi
exec "$cache/launcher" "$kit" "$compiler" "${0##*/}" "$@"
