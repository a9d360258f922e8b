# What optimize does when commands fail, when it is interrupted, and with folders that are not its own.
load ../common
load ../project

wait_for() {
    for _ in $(seq 1200); do
        [[ ! -s $1 ]] || return 0
        sleep 0.1
    done
    return 1
}

# Starts optimize with a training that hangs, with a child, until the file "go" exists.
start_hanging_run() {
    marks=$BATS_TEST_TMPDIR
    arguments=(--steps pgo --build "echo built >>$marks/builds; make"
        --train "./app 20000; test -e $marks/go -o -z \"\$LLVM_PROFILE_FILE\" || { sleep 600 & echo \$! >$marks/child; wait; }")
    env --default-signal=INT temper optimize "${arguments[@]}" >"$marks/output" 2>&1 3>&- &
    pid=$!
    wait_for "$marks/child"
}

@test "a failed build stops with its command, status and last lines" {
    enter_project make
    run -1 temper optimize --build 'seq 1000 1100; exit 7' --train true
    contains "$output" "the build command exited with status 7: seq 1000 1100; exit 7"
    contains "$output" "| 1100"
    lacks "$output" "| 1001"
}

@test "a failed training stops likewise, and a corrected one reuses the builds" {
    enter_project make
    run -1 temper optimize --build make --train 'echo no such input; exit 3'
    contains "$output" "the training command exited with status 3"
    contains "$output" "| no such input"
    run -0 optimize --steps pgo
    contains "$output" resumed
}

@test "a damaged function is dropped and named; a large loss stops the run" {
    enter_project make
    cat >damage <<'END'
# Gives the last counter that holds 20000 a top byte that no real count has.
mkdir own
LLVM_PROFILE_FILE=own/raw ./app 20000
test -s own/raw || exit 0
at=$(LC_ALL=C grep -obUaP '\x20\x4e\x00{6}' own/raw | tail -n 1 | cut -d: -f1)
printf '\177' | dd of=own/raw bs=1 seek=$((at + 7)) conv=notrunc status=none
cp own/raw "${LLVM_PROFILE_FILE%/*}"
END
    run -0 temper optimize --steps pgo --build make --train 'sh damage' --bench true
    contains "$(report '.warnings[]')" "left out of the profile: 'shapes_mix'"
    # shellcheck disable=SC2016
    run -1 temper optimize --steps pgo --build make --train './app 9; echo junk >"${LLVM_PROFILE_FILE%/*}/junk"'
    contains "$output" "50% of the training was lost"
}

@test "a build that compiles nothing through temper is an error" {
    enter_project make
    run -1 temper optimize --build "make CC=$(realpath /usr/bin/gcc)" --train './app 9'
    contains "$output" "the build compiled no C or C++ source through temper"
}

@test "a candidate that fails the check is never the result" {
    enter_project make
    run -0 optimize --effort quick --check './app | grep gcc'
    equals "$(temper-out/tree/app)" gcc
    contains "$(report '.candidates[1].status')" check
    run -1 optimize --steps pgo --check './app | grep gcc'
    contains "$output" "the check command exited with status 1"
    equals "$(temper-out/tree/app)" gcc
}

@test "a check that the baseline fails too stops the run" {
    enter_project make
    run -1 optimize --effort quick --check false
    contains "$output" "baseline: the check command exited with status 1"
    [[ ! -e temper-out/tree ]]
}

@test "a failed run leaves the last result whole" {
    enter_project make
    run -0 optimize --steps pgo
    before=$(state_of temper-out/tree)$(state_of temper-out/recipe)$(cksum temper-out/{report.json,bin/stage})
    echo 'not C' >>mix.c
    run -1 optimize --steps pgo
    equals "$(state_of temper-out/tree)$(state_of temper-out/recipe)$(cksum temper-out/{report.json,bin/stage})" "$before"
}

@test "Ctrl-C ends every child, a second run is refused meanwhile, and the next run resumes" {
    enter_project make
    start_hanging_run
    run -1 optimize
    contains "$output" "another temper is using it"
    kill -INT "$pid"
    status=0
    wait "$pid" || status=$?
    equals "$status" 130
    run ! kill -0 "$(cat "$marks/child")"

    touch "$marks/go"
    run -0 temper optimize "${arguments[@]}"
    equals "$(wc -l <"$marks/builds")" 3
    equals "$(count_of temper-out/recipe/profile.profdata shapes_walk)" 20000
}

@test "after a kill and an edit, nothing stale is used" {
    enter_project make
    start_hanging_run
    kill -KILL "$pid"
    wait "$pid" || true
    kill "$(cat "$marks/child")" || true
    touch "$marks/go"
    sed -i 's/"clang"/"edited"/' mix.c
    run -0 temper optimize "${arguments[@]}"
    equals "$(wc -l <"$marks/builds")" 5
    equals "$(temper-out/tree/app)" edited
}

@test "--out never takes over a folder that temper did not make" {
    enter_project make
    mkdir -p mine/tree
    echo precious >mine/tree/file
    run -1 optimize --out mine
    contains "$output" "temper did not make it"
    equals "$(find mine | wc -l)" 3
    run -1 optimize --out ..
    contains "$output" "the project is in it"
}
