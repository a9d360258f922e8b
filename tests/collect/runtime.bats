# The runtime object: exact counts however a process ends.
# needs: clang-14 lld-14 libclang-rt-14-dev procps util-linux
load helpers

instrumented() {
    temper build --instrument --compiler "${COMPILER:-clang-22}" -- cc -O2 -w "$@"
}

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    echo '{ global: library_*; local: *; };' >exports
    instrumented -shared -fPIC -Wl,--no-undefined,--version-script=exports,--gc-sections \
        "$SAMPLES/library.c" -o liblinked.so
    cp liblinked.so module.so
    instrumented "$SAMPLES/endings.c" -o alone
    instrumented "$SAMPLES/endings.c" -o linked -L. -Wl,--no-as-needed -llinked "-Wl,-rpath,$PWD"
    instrumented -static -DSTATIC "$SAMPLES/endings.c" -o static
    clang-22 -O2 -w "$SAMPLES/endings.c" -o host
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    ln -s "$BATS_FILE_TMPDIR"/{alone,linked,static,host,module.so} .
}

# Runs a command under the collector, and expects status $1, $2 calls of work() and no losses.
counts() {
    run --separate-stderr "-$1" temper collect --output out.profdata -- "${@:3}"
    # shellcheck disable=SC2154
    lacks "$stderr" warning
    equals "$(calls out.profdata work)" "$2"
    [[ $3 != ./linked ]] || equals "$(calls out.profdata library_work)" "$2"
}

@test "_exit, _Exit and quick_exit keep the counts and the status" {
    for program in ./linked ./static; do
        for ending in _exit _Exit quick_exit; do
            counts 7 12 "$program" 12 "$ending" 100
        done
    done
    counts 0 5 ./linked 5 library_exit 100
}

@test "exec keeps the counts, and a failed one does not double them" {
    for program in ./linked ./static; do
        counts 0 31 "$program" 1 execv 10 execv 20
        counts 0 111 "$program" 1 failed-exec 10 failed-exec failed-exec 100
        counts 0 3 "$program" 3 execlp
        equals "$output" "one two"
        counts 0 3 "$program" 3 execle
        equals "$output" b
    done
}

@test "SIGTERM, SIGHUP and SIGPIPE keep the counts and still end the program" {
    for program in ./linked ./static; do
        counts 143 9 "$program" 9 term 100
        counts 129 9 env --default-signal "$program" 9 hup 100
        counts 141 9 env --default-signal "$program" 9 pipe 100
    done
}

@test "a signal in the middle of malloc does not hang" {
    for _ in 1 2 3 4 5; do
        counts 143 4 ./alone 4 churn
    done
}

@test "fork counts what came before it once" {
    for program in ./linked ./static; do
        counts 0 1024 "$program" 1000 fork 10 fork 1
        counts 0 1016 "$program" 1000 split split split split 1 wait
        counts 7 1020 "$program" 1000 fork 10 _exit
        counts 143 1020 "$program" 1000 fork 10 term
        counts 0 1010 "$program" 1000 spawn 10
    done
    counts 0 1010 sh -c './alone 1000 daemon 10 | cat'
}

@test "the program sees and keeps its own signal handling" {
    for program in ./linked ./static; do
        counts 0 3 "$program" query 1 handle query term 2
        equals "$output" $'default\nwas default\nannounce\nhandled'
        counts 0 3 "$program" 1 ignore query term 2
        equals "$output" ignored
        counts 143 3 "$program" 1 handle-once query term query 2 term 100
        equals "$output" $'announce\nhandled\ndefault'
        counts 143 1 "$program" 1 handle-and-raise term 100
        equals "$output" handled
    done
    counts 0 3 sh -c 'trap "" TERM; exec ./alone query 1 term 2'
    equals "$output" ignored
}

@test "loaded modules are counted, also after dlclose and in a host without the runtime" {
    counts 7 111 ./alone 1 dlopen 10 dlclose dlopen 100 _exit
    equals "$(calls out.profdata library_work)" 110
    counts 143 12 ./alone dlopen 10 dlclose fork 1 term
    equals "$(calls out.profdata library_work)" 10
    counts 143 0 ./host dlopen 10 fork 1 term
    equals "$(calls out.profdata library_work)" 12
    counts 143 0 ./host dlopen 10 dlclose query fork term
    equals "$output" default
    equals "$(calls out.profdata library_work)" 10
}

@test "a library exports nothing of the runtime" {
    instrumented -shared -fPIC -nostdlib -Wl,--no-undefined "$SAMPLES/library.c" -o bare.so
    run -0 nm -D --defined-only -j bare.so
    equals "$(grep -v _llvm_ <<<"$output" | xargs)" "library_exit library_work"
}

@test "threads lose no counts" {
    counts 0 4000000 ./linked threads
}

@test "a killed program is reported as a loss" {
    run -137 temper collect --output out.profdata -- sh -c './alone 5; exec ./alone 7 kill'
    contains "$output" "lost 1 of 2 raw profiles: empty"
    equals "$(calls out.profdata work)" 5
}

@test "without the collector, the usual file names work" {
    run -7 env LLVM_PROFILE_FILE=plain.profraw ./alone 100 fork 10 failed-exec 1 _exit
    equals "$(calls plain.profraw work)" 122
    for _ in 1 2 3; do
        run -143 env LLVM_PROFILE_FILE=pool/%m.profraw ./alone 100 fork 10 term
    done
    equals "$(calls pool/*.profraw work)" 360
    run -143 env LLVM_PROFILE_FILE=/dev/null ./alone 1 term
    equals "$output" ""
}

@test "value profiling does not run out of counters" {
    instrumented "$SAMPLES/targets.c" -o targets
    run -0 temper collect --output out.profdata -- ./targets
    lacks "$output" arning
    run -0 llvm-profdata-22 show --all-functions --ic-targets out.profdata
    contains "$output" "Total number of profiled values: 3200"

    # Only if its pool cannot be mapped, and then the collector says so once.
    clang-22 -shared -fPIC "$SAMPLES/no_pool.c" -o no_pool.so
    run -0 temper collect --output out.profdata -- env LD_PRELOAD=./no_pool.so \
        sh -c './targets; ./targets'
    equals "$(grep -c 'temper: warning: a program ran out of value-profile' <<<"$output")" 1
}

@test "a forked child that is killed is reported as a loss" {
    run -0 temper collect --output out.profdata -- ./linked 5 kill-child
    contains "$output" "lost 1 of 3 raw profiles: empty"
}

@test "a server that gives up root, or locks itself in, still writes its counts" {
    setpriv --reuid 65534 true || skip "not root"
    chmod 700 . && mkdir jail
    for program in ./linked ./static; do
        counts 143 120 "$program" 100 nobody fork 10 term
        counts 7 120 "$program" 100 close-all chroot nobody fork 10 _exit
    done
    rmdir jail
}

@test "the umask does not matter" {
    run -0 unprivileged temper collect --output out.profdata -- ./alone 100 umask fork 10
    lacks "$output" warning
    equals "$(calls out.profdata work)" 120
}

# bats test_tags=slow
@test "clang 14 and link-time optimisation" {
    COMPILER=clang-14 instrumented "$SAMPLES/endings.c" -o old
    counts 143 122 ./old 100 fork 10 failed-exec 1 term
    instrumented -flto=thin -static -DSTATIC "$SAMPLES/endings.c" -o thin
    counts 7 122 ./thin 100 fork 10 failed-exec 1 _exit
}
