#!/usr/bin/env bats
# Damaged inputs and failing outputs.
load helpers

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    build_ir 22
    cp "$BUILT/ir22.1.profraw" good
    cp good bad
    records=$((128 + $(word good 16)))
    counters=$((records + 64 * $(word good 24)))
}

@test "a cut-off file is refused wherever it ends, and the old output survives" {
    temper merge good -o indexed
    echo old >out
    for file in good indexed; do
        size=$(stat -c %s $file)
        for length in $(seq 4 53 "$size") $((size - 8)) $((size - 1)); do
            head -c "$length" $file >part
            run -1 temper merge part -o out
            contains "$output" "cannot read 'part'"
        done
    done
    equals "$(cat out)" old
}

@test "a skipped file is named, with the share that was lost, and leaves no trace" {
    head -c -8 good >bad
    run -0 temper merge --failure-mode=all good bad good good -o out
    contains "$output" "skipped 'bad': value profile"
    contains "$output" "1 of 4 files was left out: 24.9% of the input"
    temper merge good good good | cmp - out
    run -1 temper merge --failure-mode=all bad bad -o out
    contains "$output" "no profile can be merged"
    run -0 temper merge --failure-mode=warn bad -o out
}

@test "a counter above 2^56 is never merged, and only its function is dropped" {
    poke bad "$counters" $((1 << 56))
    temper merge bad -o out
    poke bad "$counters" $(((1 << 56) + 1))
    run -1 temper merge good bad -o out
    contains "$output" "above 2^56"
    for order in "bad good good" "good good bad"; do
        # shellcheck disable=SC2086
        run -0 temper merge -j 1 --failure-mode=warn $order -o out
        [[ $output =~ "dropped function '"([^\']*)"'" ]]
        dropped=${BASH_REMATCH[1]}
        contains "$output" "1 function was left out"
        temper merge good good -o two
        temper merge good good good -o three
        equals "$(counts out "$dropped")" "$(counts two "$dropped")"
        equals "$(counts out _ZNK4Line4areaEi)" "$(counts three _ZNK4Line4areaEi)"
    done
}

@test "a damaged record is noticed in a later file of a known binary" {
    poke bad $((records + 16)) 1000000
    run -1 temper merge -j 1 good good bad -o out
    contains "$output" "its counters lie outside the counters section"
}

@test "a changed name in an indexed file is noticed" {
    temper merge good -o indexed
    sed -i s/never_called/never_culled/ indexed
    run -1 temper merge indexed -o out
    contains "$output" "does not match its stored hash"
}

@test "empty files are skipped by merge and refused by show" {
    : >empty
    run -0 temper merge empty good -o out
    contains "$output" "skipped 'empty': the file is empty"
    temper merge good | cmp - out
    run -1 temper show empty
}

@test "a file from continuous mode gives its counters when asked" {
    clang++-22 -fprofile-generate -mllvm -runtime-counter-relocation "$ROOT/tests/profdata/shapes.cpp" -o program
    LLVM_PROFILE_FILE=%ccontinuous ./program 1
    run -1 temper merge continuous -o out
    contains "$output" "continuous mode"
    temper merge --failure-mode=warn continuous -o out
    equals "$(counts out main)" "$(counts good main)"
}

@test "MemProf data and unknown versions are refused by name" {
    printf '\x81rforpm\xff\4\0\0\0\0\0\0\0' >heap
    run -1 temper merge heap -o out
    contains "$output" "MemProf"
    poke bad 8 $((10 | 1 << 62))
    run -1 temper show bad
    contains "$output" "MemProf"
    poke bad 8 12
    run -1 temper show bad
    contains "$output" "raw version 12 is not supported"
}

# bats test_tags=slow
@test "a huge size in a header is refused under a memory cap" {
    temper merge good -o indexed
    table=$(word indexed 32)
    for size in $((1 << 31)) $((1 << 40)) $((1 << 61)) -1; do
        for place in good:{16,24,32,40,48,56,64,72,104,112} indexed:{32,48,64,72,80,"$table",$((table + 8))}; do
            cp "${place%:*}" bad
            poke bad "${place#*:}" "$size"
            run -1 bash -c 'ulimit -v 65536 -t 2; temper merge bad -o out'
            contains "$output" "cannot read 'bad'"
        done
    done
    printf 'f\n1\n4000000000\n1\n' >bad
    run -1 bash -c 'ulimit -v 65536 -t 2; temper merge bad -o out'
    contains "$output" "expected a counter after line 4"
}

@test "an output that cannot be written is an error" {
    run -1 temper merge good -o /dev/full
    contains "$output" "No space left"
    run -1 temper show good -o /dev/full
    run -1 temper merge good -o missing/out
    contains "$output" "cannot write 'missing/out'"
    run -1 temper show good -o ./good
    cmp good bad
}

@test "a run of zeros in a text profile is not taken for part of a name" {
    printf 'function\n1\n1\n5\nfunction\0\0\0\n2\n1\n5\n' >bad
    run -1 temper merge bad -o out
    contains "$output" "line 5: a name holds a NUL byte"
}
