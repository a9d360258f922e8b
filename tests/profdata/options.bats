#!/usr/bin/env bats
# The options of merge, show and overlap, and where temper means to differ from llvm-profdata.
# needs: jq
load helpers

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    { echo :ir && record f 1 10 1 && record idle 2 0; } >a
    { echo :ir && record f 1 5 2 && record _ZN2ns1gEi 3 7; } >b
}

# with_sizes VALUE:COUNT...: a profile with one site of memory sizes.
with_sizes() {
    echo :ir && record copy 1 1 && printf '%s\n' 1 1 1 $# "$@"
}

sizes() {
    temper merge --text "$@" | grep -E '^[0-9]+:' | xargs
}

@test "inputs come from operands, folders, weights, lists and response files" {
    mkdir -p 'my runs/deep'
    cp a 'my runs/deep/x,y'
    printf '# runs\n2,b\nmy runs/deep/x,y\n' >list
    echo '-weighted-input=3,a "my runs"' >arguments
    temper merge @arguments -f list b -o out
    equals "$(counts out f)" "65, 11"
    run -0 temper merge -f list --weighted-input 4,a b --dump-input-file-list
    equals "$output" $'1,b\n4,a\n2,b\n1,my runs/deep/x,y'
    run -1 temper merge --weighted-input 0,a -o out
    contains "$output" "positive integer"
    run -1 temper merge --failure-mode=warn a missing -o out
    contains "$output" "cannot read 'missing'"
}

@test "CRLF, a byte-order mark and blank lines read like clean text" {
    with_sizes 8:3 16:4 >sites
    printf '2,sites\nb\n' >list
    echo '--weighted-input 2,sites b' >arguments
    temper merge -f list -o clean
    for file in sites b list arguments; do
        { printf '\xef\xbb\xbf\r\n' && sed 's/$/ \r\n\t\r/' $file; } >saved
        mv saved $file
    done
    temper merge -f list | cmp - clean
    temper merge @arguments | cmp - clean
    sed 's/$/\r/' a | temper merge - | cmp - <(temper merge a)
    iconv -t UTF-16 a >wide
    run -1 temper show wide
    contains "$output" "UTF-16"
}

@test "a weight applies to every value count" {
    with_sizes 1:10 >one
    with_sizes 1:1 2:7 >two
    equals "$(sizes one --weighted-input 5,two)" "2:35 1:15"
}

@test "a site is cut to 255 values once, so the order of inputs does not matter" {
    with_sizes {1..255}:10 >full
    with_sizes 999:6 >rare
    [[ $(sizes full rare rare) == "999:12 1:10 "*" 254:10" ]]
    cmp <(temper merge full rare rare) <(temper merge rare rare full)
}

@test "front-end and IR profiles never mix" {
    record f 1 1 1 >front
    for order in "a front" "front a"; do
        # shellcheck disable=SC2086
        run -1 temper merge $order -o out
        contains "$output" "cannot read '${order#* }'"
        contains "$output" "front-end"
    done
    temper merge --failure-mode=warn a front -o out
    equals "$(counts out f)" "10, 1"
}

@test "the first record wins a clash, and the loser is named" {
    { echo :ir && record f 1 1 2 3; } >other
    run -0 temper merge a other -o out
    contains "$output" "'other': dropped function 'f': function basic block count change detected (counter mismatch)"
    equals "$(counts out f)" "10, 1"
}

@test "counts saturate as in LLVM" {
    record f 1 18446744073709551000 3 >large
    same_as_llvm merge --text large large
    same_as_llvm merge --text --weighted-input 7,large
    run -0 temper merge large large -o out
    contains "$output" "counter overflow"
    equals "$(counts out f)" "18446744073709551613, 6"
}

@test "--sparse, --function and --remapping-file choose and rename functions" {
    same_as_llvm merge --text --sparse a b
    lacks "$(cat found)" idle
    same_as_llvm merge --text --function '^(f|idle)$' --no-function e a b
    { cat a && record caller 1 1 && printf '%s\n' 1 0 1 1 f:9; } >calls
    echo 'f renamed' >names
    run -0 temper merge --text -r names calls
    contains "$output" renamed:9
}

@test "text gets the oldest version that holds it" {
    temper merge a -o out
    equals "$(indexed_version out)" 7
    { cat a && printf '%s\n' "\$1" 0x5; } | temper merge - -o out
    equals "$(indexed_version out)" 11
    run -1 temper merge --for-llvm 3 a -o out
    contains "$output" "--for-llvm"
}

@test "a link named llvm-profdata takes its options and exit codes" {
    ln -s "$TEMPER" llvm-profdata
    ./llvm-profdata merge -instr -sparse=true -num-threads=2 -output=out a b
    equals "$(counts out f)" "15, 3"
    for words in "" frobnicate merge "merge --nonsense a" "show" "show a b" "overlap a"; do
        # shellcheck disable=SC2086
        run -1 ./llvm-profdata $words
    done
    run -0 ./llvm-profdata merge --version
    contains "$output" "LLVM version 22"
}

@test "options that are not implemented are refused by name" {
    for option in --debuginfod --memprof-version=3 --profiled-binary=b --gcc; do
        run -1 temper merge "$option" a -o out
        contains "$output" "'${option%=*}'"
    done
    run -1 temper show --memory a
    contains "$output" MemProf
}

@test "--json and --demangle" {
    printf 'odd "name\\\xff\n1\n1\n9\n' >>b
    temper show --json --demangle --all-functions --counts --topn 1 --detailed-summary b >json
    equals "$(jq -c '[.level, .summary.total_count, .functions[0].counts, .functions[1].name, .top[0].name]' json)" \
        '["ir",23,[5,2],"ns::g(int)","odd \"name\\�"]'
    run -0 temper show --demangle --function ns::g b
    contains "$output" "  ns::g(int):"
    temper overlap --json --function f a b >json
    equals "$(jq -c '[.functions_only_in_test, (.edges.overlap * 23 | round), .functions[0].name]' json)" '[2,7,"f"]'
    run -0 temper overlap --demangle --function g b b
    contains "$output" "Function: ns::g(int)"
}

@test "samples raise the counts of functions that training left cold" {
    { echo :ir && record busy 1 900000 50000 20 && record scaled 2 2 3 1 && record 'a.c;zeros' 3 0 0 1 0 &&
        record warm 4 1 2 3 && record unseen 5 1 1 1 && record tiny 6 1; } >counts
    printf '%s\n' scaled:9000:10 ' 1: 5000' ' 2: zeros:4000' '  1: 4000' tiny:900:1 ' 1: 900' warm:9:1 ' 1: 9' >samples
    words=(merge --text --supplement-instr-with-sample samples --suppl-min-size-threshold 2
        --instr-prof-cold-threshold 5 counts)
    llvm-profdata-22 "${words[@]}" -o expected
    temper "${words[@]}" -o found
    diff expected found
    equals "$(counts found scaled)" "100000, 150000, 50000"
}
