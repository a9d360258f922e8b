# Seeded edits. After each, a build with all that the repository has gathered must be the bytes of
# a build with an empty one, and of clang alone. REPO_EDITS and REPO_SEED choose a longer run.
# needs: clang-22 libclang-rt-22-dev
# bats file_tags=slow
load repo

FLAG_SETS=("-O2" "-O2 -g" "-O3 -fcf-protection -fstack-protector-strong" "-Os -g -fPIC"
    "-O2 -g -fprofile-use=profile.profdata")

# draw N: sets `drawn` below N. Bash's own generator differs between releases.
draw() {
    seed=$(((seed * 1103515245 + 12345) % 2147483648))
    drawn=$((seed / 65536 % $1))
}

# retrain SOURCE WORDS: a profile of the program as it now is, run with that many arguments.
retrain() {
    "$driver" -O2 -w -fprofile-generate "$1" -o instrumented
    # shellcheck disable=SC2046 # One argument for each number.
    LLVM_PROFILE_FILE=run.profraw ./instrumented $(seq "$2") >/dev/null
    temper merge run.profraw --output profile.profdata
}

edit() {
    draw 20
    if ((drawn < 15)); then
        draw ${#KNOBS[@]}
        local knob=${KNOBS[drawn]}
        draw 3
        turn "$knob" $((($(sed -n "s/.*K_$knob //p" knobs.h) + 1 + drawn) % 4))
    elif ((drawn < 17)); then
        draw "$(wc -l <"$1")"
        sed -i "$((drawn + 1))G" "$1"
    elif ((drawn < 19)); then
        draw ${#FLAG_SETS[@]}
        read -r -a flags <<<"${FLAG_SETS[drawn]}"
    else
        draw 4
        retrain "$1" "$drawn"
        read -r -a flags <<<"${FLAG_SETS[-1]}"
    fi
}

# run_edits DRIVER SOURCE COUNT
run_edits() {
    local driver=$1 source=$2 seed=${REPO_SEED:-1} flags=(-O2) step
    sample "$source"
    retrain "$source" 1
    for ((step = 0; step < ${REPO_EDITS:-$3}; step++)); do
        edit "$source"
        echo "edit $step: ${flags[*]}"
        as_stock "${flags[@]}" -Wno-backend-plugin "$source"
        rm -rf empty
        temper cc --repo empty clang-22 -c "${flags[@]}" -w "$source" -o cold.o
        cmp cold.o out.o
    done
    "$driver" out.o -o warm
    "$driver" stock.o -o stock
    equals "$(./warm)" "$(./stock)"
    # A repository that reused nothing would pass all of the above.
    (($(counter optimiser_hits) > $(counter optimiser_misses) / 2))
    (($(counter code_hits) > $(counter code_misses) / 4))
}

@test "C: warm is cold is stock after each of 150 edits" {
    run_edits clang-22 program.c 150
}

@test "C++: warm is cold is stock after each of 50 edits" {
    run_edits clang++-22 program.cpp 50
}
