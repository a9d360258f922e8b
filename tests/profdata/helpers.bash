# Shared by the tests of merge, show, overlap and order.
load ../common

# build NAME MAJOR FLAG...: builds shapes.cpp once for the whole run, as $BUILT/NAME, and runs it
# three times into $BUILT/NAME.{1,2,3}.profraw.
BUILT=$BATS_SUITE_TMPDIR/built
build() {
    local program=$BUILT/$1 run
    [[ ! -f $program.3.profraw ]] || return 0
    mkdir -p "$BUILT"
    "clang++-$2" "${@:3}" -Wl,--build-id "$ROOT/tests/profdata/shapes.cpp" -o "$program"
    for run in 1 2 3; do LLVM_PROFILE_FILE=$program.$run.profraw "$program" "$run"; done
}

build_ir() {
    build "ir$1" "$1" -fprofile-generate
}

build_front_end() {
    build "fe$1" "$1" -fprofile-instr-generate -fcoverage-mapping
}

# Fails unless temper prints what llvm-profdata-$LLVM (default: 22) prints for these arguments.
same_as_llvm() {
    "llvm-profdata-${LLVM:-22}" "$@" >expected
    temper "$@" >found
    [[ -s expected ]]
    diff expected found
}

# record NAME HASH COUNT...: prints one record of a text profile.
record() {
    printf '%s\n' "$1" "$2" $(($# - 2)) "${@:3}"
}

# counts PROFILE FUNCTION: prints the counters of the functions of that name.
counts() {
    temper show --all-functions --counts --json "$1" |
        grep -F "{\"name\": \"$2\"," | sed -E 's/.*"counts": \[([^]]*)\].*/\1/'
}

# word FILE OFFSET: prints a little-endian 64-bit word.
word() {
    od -An -td8 -j "$2" -N 8 "$1" | tr -d ' '
}

# poke FILE OFFSET NUMBER: overwrites one.
poke() {
    local shift bytes=
    for shift in {0..56..8}; do bytes+=$(printf '\\x%02x' $(($3 >> shift & 255))); done
    printf '%b' "$bytes" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

indexed_version() {
    echo $(($(word "$1" 8) & 255))
}
