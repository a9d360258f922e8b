# merge --keep-similar.
load helpers

# training SCALE NOISE: a steady hot function, and others that the second training changes.
training() {
    echo :ir
    record steady 1 $((1000000 * $1 + $2)) $((500000 * $1 - $2))
    record rare 2 $((10 * $1 + 3 * $2))
    record woken 3 $(($2 > 0))
    record turned 4 $(($2 ? 0 : 30000 * $1)) $((200000 * $1))
    record grown 5 $((($2 ? 40000 : 10000) * $1))
    record caller 6 $((50000 * $1 + $2))
    printf '%s\n' 1 0 1 2 "steady:$((($2 ? 20000 : 30000) * $1))" "rare:$((($2 ? 30000 : 20000) * $1))"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    training 1 0 | temper merge - -o old
}

summary() {
    head -c 480 "$1" | tail -c +41 | od -An -tu8
}

@test "similar functions keep their counts, the others are scaled, and the summary stays" {
    training 10 50 >new
    run -0 temper merge --keep-similar old new -o out
    contains "$output" "kept 2 of 6 functions from 'old'"
    equals "$(counts out steady) / $(counts out rare)" "1000000, 500000 / 10"
    equals "$(counts out woken) / $(counts out turned) / $(counts out grown)" "1 / 0, 199998 / 40000"
    contains "$(llvm-profdata-22 show --function caller --ic-targets out | grep -m1 '\[ ')" rare
    equals "$(summary out)" "$(summary old)"
}

@test "a longer run of the same training gives the same bytes, in place too" {
    cp old out
    training 7 0 | temper merge --keep-similar out - -o out
    cmp old out
}

@test "another workload or kind gives the plain merge" {
    { echo :ir && record steady 1 5 900; } >other
    training 1 0 | sed 's/^:ir/:fe/' >front-end
    for input in other front-end; do
        run -0 temper merge --keep-similar old "$input" -o out
        contains "$output" "kept nothing from 'old'"
        temper merge "$input" -o - | cmp - out
    done
}

@test "an earlier profile that cannot be used is named" {
    training 1 0 >text
    run -1 temper merge --keep-similar text text -o out
    contains "$output" "cannot read 'text': it is not an indexed profile"
    run -1 temper merge --keep-similar old --text text -o out
    [[ ! -e out ]]
}
