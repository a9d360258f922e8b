# Shared by the repository's tests.
load ../common

KNOBS=(ADDRESS ARGUMENT CALLEE CALLER CONSTANT EFFECT LAYOUT LIBRARY LOOP STORE STRING TABLE)

# sample FILE: writes the C or C++ sample program, with every knob at 0 in knobs.h.
sample() {
    printf '#define K_%s 0\n' "${KNOBS[@]}" >knobs.h
    { echo '#include "knobs.h"' && cat "$ROOT/tests/repo/edited.${1##*.}.in"; } >"$1"
}

# turn KNOB VALUE
turn() {
    sed -i "s/K_$1 .*/K_$1 $2/" knobs.h
}

# counter NAME: a counter or a reason of the repository ./repo.
counter() {
    temper repo stats --repo repo --json | jq ".$1 // .reasons.$1"
}

forget_counts() {
    temper repo stats --repo repo --zero >/dev/null
}

# as_stock ARGS...: compiles with ./repo, and fails unless the output and the messages are those
# of clang alone.
as_stock() {
    clang-22 -c "$@" -o out.o 2>stock.log && mv out.o stock.o &&
        temper cc --repo repo clang-22 -c "$@" -o out.o 2>out.log &&
        cmp stock.o out.o && diff stock.log out.log
}
