# The runtime object with gcc's counters.
# needs: util-linux
# shellcheck disable=SC2016
load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    cp "$SAMPLES"/{endings,library,targets}.c .
    temper build --instrument --compiler "${GCC:-gcc}" -- sh -c 'cc -O2 -w -fPIC -c library.c &&
        cc -shared library.o -o liblinked.so &&
        cc -O2 -w endings.c -o linked -Wl,--no-as-needed -L. -llinked -Wl,-rpath,$PWD &&
        cc -O2 -w -static -DSTATIC endings.c library.o -o static &&
        cc -O2 -w -c targets.c && cc targets.o -o targets'
}

# Each test has its counts in ./counts.
setup() {
    cd "$BATS_TEST_TMPDIR" || return
    ln -s "$BATS_FILE_TMPDIR"/{linked,static,targets} .
    export GCOV_PREFIX=$PWD/counts GCOV_PREFIX_STRIP=99
}

# Runs a command, and expects status $1, $2 calls of library_work() and no losses.
counts() {
    rm -rf counts && mkdir -m 1733 counts
    run "-$1" "${@:3}"
    equals "$output" ""
    equals "$("${GCOV_DUMP:-gcov-dump}" -l counts/*library.gcda |
        awk '/COUNTERS/ { arcs = / arcs / } arcs && $2 == "0:" && $3 > most { most = $3 } END { print most }')" "$2"
    equals "$(find counts -empty)" ""
}

@test "gcc: every ending keeps the counts, and none doubles them" {
    for program in ./linked ./static; do
        counts 0 12 "$program" 12
        counts 7 12 "$program" 12 _exit 100
        counts 7 12 "$program" 12 quick_exit 100
        counts 143 9 "$program" 9 term 100
        counts 0 31 "$program" 1 execv 10 execv 20
        counts 0 111 "$program" 1 failed-exec 10 failed-exec 100
        counts 7 1020 "$program" 1000 fork 10 _exit
        counts 0 1016 "$program" 1000 split split split split 1 wait
        counts 0 1010 "$program" 1000 spawn 10
        counts 143 4 "$program" 4 churn
    done
}

@test "gcc: the umask, another user and chroot lose nothing" {
    counts 0 120 unprivileged ./linked 100 umask fork 10
    setpriv --reuid 65534 true || skip "not root"
    chmod 700 . && mkdir jail
    counts 143 120 ./linked 100 nobody fork 10 term
    counts 0 120 ./static 100 close-all chroot nobody fork 10
    rmdir jail
}

@test "gcc: the files are what gcc's own library writes" {
    cp "$SAMPLES/targets.c" .
    "${GCC:-gcc}" -O2 -w -fprofile-generate -fprofile-update=prefer-atomic -c targets.c
    "${GCC:-gcc}" -fprofile-generate targets.o -o stock
    ./targets && ./targets
    GCOV_PREFIX=$PWD/theirs sh -c './stock && ./stock'
    # All but the header, and the checksum of each function's path.
    dump() { "${GCOV_DUMP:-gcov-dump}" -l "$1"/*targets.gcda | cut -d: -f2- | grep -v 'stamp\|checksum'; }
    diff <(dump counts) <(dump theirs)
}

@test "gcc: a build from a folder of counts warns of a run that was killed" {
    run -137 ./static 5 kill
    ./static 5
    cp "$SAMPLES/library.c" .
    run -0 temper build --profile counts --compiler "${GCC:-gcc}" -- cc -O2 -c library.c
    contains "$output" "the counts of 1 run were lost"
}

# bats test_tags=slow
@test "gcc: optimize keeps the counts of a worker that drops root, and warns of a killed one" {
    unset GCOV_PREFIX GCOV_PREFIX_STRIP
    mkdir project && cd project && cp "$SAMPLES/endings.c" .
    temper optimize --compiler gcc --steps pgo --build 'cc -O2 -w endings.c -o app' \
        --train './app kill-child umask nobody fork 4321 _exit; true' --bench true
    contains "$(jq -r '.warnings[]' temper-out/report.json)" "the counts of 1 run were lost"
    contains "$(gcov-dump -l temper-out/recipe/gcda/*)" " 8642 "
    equals "$(find temper-out/recipe/gcda -type f ! -name '*.gcda')" ""
}
