# Loaded by every bats file. Each test starts in an empty folder of its own, with the temper under
# test first on PATH.
bats_require_minimum_version 1.8.0

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
VECTORS=$ROOT/../shared/vectors
TEMPER=${TEMPER:-$ROOT/build/temper}
PATH=$(dirname "$TEMPER"):$PATH
export ROOT VECTORS TEMPER PATH
export XDG_CACHE_HOME=$BATS_FILE_TMPDIR/cache
# Short commands leave their memory to the exit. Status 99 tells a finding from a refusal.
export ASAN_OPTIONS=detect_leaks=0:exitcode=99:verify_asan_link_order=0
export UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1:exitcode=99
unset CC CXX CFLAGS CXXFLAGS LDFLAGS LLVM_PROFILE_FILE

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

need_vectors() {
    [[ -d $VECTORS ]] || skip "no ../shared/vectors"
}

# Root without its capabilities meets file modes as any user does.
unprivileged() {
    if ((EUID)); then "$@"; else setpriv --bounding-set=-all --inh-caps=-all "$@"; fi
}

# Fails unless text $1 contains $2.
contains() {
    [[ $1 == *"$2"* ]] || {
        printf 'expected to find: %s\nin: %s\n' "$2" "$1"
        return 1
    }
}

# Fails if text $1 contains $2.
lacks() {
    [[ $1 != *"$2"* ]] || {
        printf 'expected not to find: %s\nin: %s\n' "$2" "$1"
        return 1
    }
}

# Fails unless $1 is $2.
equals() {
    [[ $1 == "$2" ]] || {
        printf 'expected: %s\nfound:    %s\n' "$2" "$1"
        return 1
    }
}
