# Every command that writes a profile or a report, on a system that is against it.
# needs: util-linux
# shellcheck disable=SC2016
load helpers

# Each writes more than 1 KiB. The output's path follows.
WRITERS=(
    "merge in -o"
    "merge --text in -o"
    "merge --sample samples -o"
    "show --all-functions in -o"
    "show --sample samples -o"
    "overlap --value-cutoff 1 in in -o"
    "overlap --sample --value-cutoff 1 samples samples -o"
    "order in -o"
)

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    awk 'BEGIN {
        print ":ir\n:temporal_prof_traces\n1\n1\n1"
        for (i = 1; i <= 200; i++) printf "function%d,", i
        for (i = 1; i <= 200; i++) printf "\nfunction%d\n1\n1\n%d\n", i, i
        for (i = 1; i <= 200; i++) printf "function%d:%d:1\n 1: %d\n", i, i, i >"samples"
    }' >in
}

# each_refused OUTPUT CAUSE [PREFIX...]: each writer exits with 1 and says nothing but the cause.
each_refused() {
    local writer
    for writer in "${WRITERS[@]}"; do
        # shellcheck disable=SC2086 # its words
        run -1 "${@:3}" temper $writer "$1"
        equals "$output" "temper: cannot write '$1': $2"
    done
}

@test "a full disk or a limit on file size keeps the old output" {
    each_refused /dev/full "No space left on device"
    mkdir folder && echo old >folder/out
    each_refused folder/out "File too large" prlimit --fsize=1024
    equals "$(ls -A folder) $(<folder/out)" "out old"
}

@test "a missing folder is refused" {
    each_refused missing/out "No such file or directory"
    each_refused missing/ "No such file or directory"
    each_refused . "Is a directory"
    ln -s loop loop
    each_refused loop "Too many levels of symbolic links"
}

@test "a read-only folder or file is refused" {
    unprivileged true || skip "cannot drop privileges"
    mkdir -m 555 folder
    echo old >kept && chmod 444 kept
    each_refused folder/out "Permission denied" unprivileged
    each_refused kept "Permission denied" unprivileged
    equals "$(<kept)" old
}

@test "a file that root replaces stays its owner's" {
    touch out
    chown 65534:65534 out 2>/dev/null || skip "needs root"
    temper merge in -o out
    equals "$(stat -c %u:%g out)" 65534:65534
}

@test "links, descriptors, pipes and odd names are written through" {
    temper merge in -o expected
    mkdir "it's a \"dir\""
    ln -s "new \$file" "it's a \"dir\"/link"
    temper merge in -o "it's a \"dir\"/link"
    cmp expected "it's a \"dir\"/new \$file"
    echo first >log
    temper show in -o /dev/fd/5 5>>log
    equals "$(<log)" "first"$'\n'"$(temper show in)"
    mkfifo pipe
    timeout 60 temper merge in -o pipe 3>&- &
    cmp expected pipe
    wait $!
}

@test "with standard error closed, a warning does not end up in the output" {
    temper show --sample --show-sec-info-only samples -o out 2>&-
    [[ -e out && ! -s out ]]
}

@test "an output is written where there is no /proc" {
    [[ $TEMPER != *sanitized* ]] || skip "the sanitizers need /proc"
    unshare -Urm mount -t tmpfs none /proc || skip "cannot mount a file system"
    unshare -Urm sh -c 'mount -t tmpfs none /proc && temper merge in -o out'
    equals "$(counts out function7)" 7
}

@test "no input but a merged profile is overwritten" {
    echo in >list
    cp "$(type -P true)" program
    ln -s program link
    for words in "merge -f list -o list" "merge in -r list -o ./list" \
        "merge --sample samples --prof-sym-list list -o list" "show --debug-info program -o link" \
        "sample --binary program --perf-data list -o list" "sample --binary program -o link -- true"; do
        # shellcheck disable=SC2086 # its words
        run ! temper $words
        contains "$output" "the output would overwrite the input"
    done
    equals "$(<list)" in
    cmp program "$(type -P true)"
}

@test "no file that a wrapped command uses is overwritten" {
    echo 'int main(void) { return 0; }' >m.c
    clang-22 -g -fprofile-generate m.c -o app
    cp app before && cp app library.so && echo ./app >'my script' && echo data >data
    for command in "app -- ./app" "data -- ./app --input=data" "data -- sh -c './app <data'" \
        "data -- ./app <data" "'my script' -- sh -c 'sh \"my script\"'" "library.so -- ./app"; do
        for wrapper in collect "sample --binary before"; do
            run -2 sh -c "temper $wrapper --output $command"
            contains "$output" "the output would overwrite the"
        done
    done
    temper cc --repo repo clang-22 -O2 -c m.c
    run -2 temper repo export --repo repo --output m.c m.c
    contains "$output" "the output would overwrite the input"
    cmp app before && cmp library.so before
    equals "$(cat data 'my script' m.c | wc -c)" 40
}

@test "merge does not read its own output from a folder, nor replace a profile there" {
    mkdir folder && cp in folder/in
    temper merge -o folder/sum folder
    temper merge -o ./folder/sum --weighted-input 2,folder/
    equals "$(counts folder/sum function7)" 14
    run -1 temper merge -o folder/in folder
    contains "$output" "the output would overwrite the input"
    cmp in folder/in
}

@test "one-byte coverage is not mixed with counts" {
    { echo :single_byte_coverage && cat in; } >coverage
    for inputs in "in coverage" "coverage in"; do
        # shellcheck disable=SC2086 # its words
        run -1 temper merge $inputs -o out
        contains "$output" "one-byte coverage cannot be merged with counts"
    done
    [[ ! -e out ]]
}

@test "a merge that is killed leaves the old output and nothing else" {
    mkdir folder && echo old >folder/out
    mkfifo slow
    temper merge in slow -o folder/out 3>&- &
    exec 5>slow
    kill -KILL $!
    wait $! || true
    equals "$(ls -A folder) $(<folder/out)" "out old"
}

@test "merges that add to one output at once lose nothing" {
    local merges=()
    temper merge in -o sum
    mkfifo slow
    temper merge -j 1 sum slow -o sum 3>&- &
    merges+=($!)
    # It has read the sum by the time it opens the pipe.
    exec 5>slow
    for _ in 1 2 3; do
        temper merge sum in -o sum 3>&- 5>&- &
        merges+=($!)
    done
    sleep 0.2
    cat in >&5
    exec 5>&-
    wait "${merges[@]}"
    equals "$(counts sum function7)" 35
}

@test "--output-size-limit needs no temporary folder" {
    TMPDIR=missing temper merge --sample --output-size-limit 1000 samples -o out
    (($(wc -c <out) <= 1000))
    temper show --sample out | grep -q function200
}
