# The collector, on programs that have clang's own runtime.
# needs: procps util-linux
# shellcheck disable=SC2016
load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    clang-22 -O2 -w -fprofile-generate "$SAMPLES/endings.c" -o app
    # Its raw profile takes a quarter of a MiB.
    awk 'BEGIN { for (i = 0; i < 3000; i++) printf "void f%d(void) {}\n", i }' >padding.c
    clang-22 -w -fprofile-generate "$SAMPLES/endings.c" padding.c -o big
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    ln -s "$BATS_FILE_TMPDIR"/{app,big} .
}

collect() {
    temper collect --output out.profdata "$@"
}

@test "the output is what llvm-profdata makes of the same runs, and nothing else is left" {
    local runs='./app 3; ./app 40 & ./big 500; wait'
    run -0 collect -- sh -c "$runs"
    contains "$output" "merged 3 raw profiles"
    contains "$output" "peak disk use"
    equals "$(echo ./*)" "./app ./big ./out.profdata"
    LLVM_PROFILE_FILE=%p.profraw sh -c "$runs"
    diff <(llvm-profdata-22 merge --text -o - ./*.profraw) \
        <(llvm-profdata-22 merge --text -o - out.profdata)
}

@test "a second run replaces the output" {
    collect -- ./app 3
    collect -- ./app 40
    equals "$(calls out.profdata work)" 40
}

@test "programs of the same shape stay apart" {
    for name in one two; do
        echo "void first(void) {} void $name(void) {} int main(void) { $name(); }" >same.c
        clang-22 -fprofile-generate -mllvm -enable-name-compression=false same.c -o "$name"
    done
    collect -- sh -c './one; ./two; ./one; ./two; ./two'
    equals "$(calls out.profdata one) $(calls out.profdata two)" "2 3"
}

@test "the command keeps its streams and its status" {
    run -3 --separate-stderr collect -- sh -c './app 2; cat; exit 3' <<<hello
    equals "$output" hello
    equals "$(calls out.profdata work)" 2
    run -127 collect -- ./missing
    contains "$output" "cannot run './missing'"
    [[ ! -e out.profdata.collect ]]
}

@test "with no profile, the last output stays" {
    collect -- ./app 2
    run -0 collect -- true
    contains "$output" "no profile was collected"
    equals "$(calls out.profdata work)" 2
}

@test "a signal reaches the command, and no process is left" {
    temper collect --output out.profdata -- sh -c 'setsid sleep 300 & echo $! >daemon
        trap "./app 5; exit 9" TERM; ./app 1; : >ready; wait' 3>&- &
    eventually test -e ready
    kill $!
    wait $! || status=$?
    equals "$status" 9
    equals "$(calls out.profdata work)" 6
    gone daemon
}

@test "empty and damaged files are reported, and the rest is kept" {
    LLVM_PROFILE_FILE=whole ./app 1000
    run -0 collect -- sh -c './app 5; cd "${LLVM_PROFILE_FILE%/*}"; : >a.profraw
        head -c 300 "$OLDPWD/whole" >b.profraw; mkfifo c.profraw'
    contains "$output" "lost 1 of 3 raw profiles: empty"
    contains "$output" "lost 1 of 3 raw profiles: damaged"
    equals "$(calls out.profdata work)" 5
}

@test "a file is not taken while it is being written" {
    LLVM_PROFILE_FILE=whole ./big 1000
    run -0 collect --max-disk 64K -- sh -c '{ head -c 100000 whole; sleep 0.3
        tail -c +100001 whole; } >"${LLVM_PROFILE_FILE%/*}/slow.profraw"'
    lacks "$output" lost
    equals "$(calls out.profdata work)" 1000
}

@test "two collectors cannot have one output, but can nest" {
    run -1 collect -- temper collect --output out.profdata -- ./app 1
    contains "$output" "another collector has the same output"
    collect -- sh -c './app 1; temper collect --output inner.profdata -- ./app 20'
    equals "$(calls out.profdata work) $(calls inner.profdata work)" "1 20"
}

@test "odd paths work, and unusable ones are refused before the command runs" {
    temper collect --output "new/100%p it's/a.profdata" -- sh -c 'cd / && "$OLDPWD/app" 4'
    equals "$(calls "new/100%p it's/a.profdata" work)" 4
    run -1 temper collect --output new -- touch ran
    contains "$output" "not a regular file"
    mkdir out.profdata.collect && touch out.profdata.collect/mine
    run -1 collect --fresh -- touch ran
    contains "$output" "'mine', which is not temper's"
    [[ ! -e ran && -e out.profdata.collect/mine ]]
}

@test "a command that removes the collector's folder loses nothing that was merged" {
    run -0 collect -- bash -c './app 1; until compgen -G "out.profdata.collect/held/*"; do
        sleep 0.01; done; mv out.profdata.collect gone; rm -r gone; ./app 20'
    contains "$output" "was removed"
    equals "$(calls out.profdata work)" 21
}

@test "writers that outpace the merger are held back" {
    # The merger stands still until the writers do. Unchecked, they would write 50 MiB.
    temper collect --output out.profdata --max-disk 16M -- sh -c 'echo $$ >pid
        until [ -e go ]; do sleep 0.01; done; yes 1 | head -200 | xargs -P8 -n1 ./big' 2>log 3>&- &
    eventually test -s pid
    kill -STOP $!
    touch go
    eventually grep -q '^State:.T' "/proc/$(<pid)/status" || status=failed
    used=$(du -sk out.profdata.collect | cut -f1)
    kill -CONT $!
    wait $!
    [[ ${status-} != failed ]]
    ((used > 4096 && used <= 16384))
    contains "$(<log)" "paused for"
    equals "$(calls out.profdata work)" 200
}

@test "a collector that is killed lets a paused command go on" {
    temper collect --output out.profdata --max-disk 1M -- sh -c 'sh -c "echo \$\$ >pid
        until [ -e go ]; do sleep 0.01; done; until [ -e end ]; do ./big 1; echo; done >runs"; :' 3>&- &
    eventually test -s pid
    kill -STOP $!
    touch go
    eventually grep -q '^State:.T' "/proc/$(<pid)/status" || true
    touch end
    kill -KILL $!
    eventually gone pid
    run -0 collect -- true
    equals "$(calls out.profdata work)" "$(wc -l <runs)"
}

@test "kills at random moments lose and double nothing" {
    collect -- ./big 1000000
    cp out.profdata good
    RANDOM=4
    touch runs
    for ((round = 0; round < 25; round++)); do
        # The writers outlive the collector, so that each run that is logged is whole.
        rm -f end
        temper collect --output out.profdata --resume --max-disk 2M -- sh -c 'for i in 1 2; do
            flock -s writing sh -c "until [ -e end ]; do ./big 1; echo >>runs; done" & done
            exec sleep 300' 3>&- &
        sleep "0.$((RANDOM % 2))$((RANDOM % 10))"
        kill -KILL $!
        touch end
        wait $! || true
        flock writing true
        cmp out.profdata good
    done
    run -0 collect -- ./big 1
    lacks "$output" lost
    equals "$(calls out.profdata work)" $(($(wc -l <runs) + 1))
}

@test "a command that is repeated after a kill counts once, and the first counts are kept apart" {
    local command='./app 100; [ -e killed ] || { : >killed; kill -KILL $PPID; exit; }; ./app 1'
    run -137 collect -- sh -c "$command"
    run -0 collect -- sh -c "$command"
    contains "$output" "is in 'out.profdata.unfinished'"
    equals "$(calls out.profdata work) $(calls out.profdata.unfinished work)" "101 100"
    [[ ! -e out.profdata.collect ]]
}

@test "--fresh drops what a killed run gathered" {
    run -137 collect -- sh -c './app 100; kill -KILL $PPID'
    collect --fresh -- ./app 1
    equals "$(calls out.profdata work)" 1
}

@test "a failed write ends the command and loses nothing" {
    collect -- ./big 1000000
    cp out.profdata good
    # The limit on file size is the collector's alone.
    run -1 bash -c 'trap "" XFSZ; ulimit -S -f 16; exec temper collect --output out.profdata \
        --max-disk 256K -- bash -c "ulimit -f unlimited; ./big 7; exec sleep 60"'
    contains "$output" "cannot write"
    cmp out.profdata good
    run -0 collect -- ./big 20
    contains "$output" "1 recovered"
    equals "$(calls out.profdata work)" 27
}

fill_disk() {
    mount -t tmpfs -o size=6m none disk
    temper collect --output disk/out.profdata -- ./big 1000000
    cp disk/out.profdata good
    temper collect --output disk/out.profdata -- sh -c 'for i in 1 2 3 4 5 6 7 8 9; do ./big 1; done
        while cat /dev/zero >>disk/filler; [ $((i += 1)) -lt 20 ]; do sleep 0.01; done' && return 1
    cmp disk/out.profdata good || return
    rm disk/filler
    temper collect --output disk/out.profdata -- ./big 100 && cp disk/out.profdata .
}

@test "a full disk loses and doubles nothing" {
    mkdir disk
    unshare -Urm mount -t tmpfs none disk || skip "cannot mount a small file system"
    export -f fill_disk
    run -0 unshare -Urm bash -c fill_disk
    contains "$output" "No space left on device"
    equals "$(calls out.profdata work)" 109
}

@test "one damaged function is named, and the rest of its file is kept" {
    LLVM_PROFILE_FILE=raw ./app 77777
    # 77777 is 0x12fd1. The last counter with that value gets a top byte that no real count has.
    local at
    at=$(LC_ALL=C grep -obUaP '\xd1\x2f\x01\x00{5}' raw | tail -n 1 | cut -d: -f1)
    printf '\x7f' | dd of=raw bs=1 seek=$((at + 7)) conv=notrunc status=none
    run -0 collect -- sh -c 'cp raw "${LLVM_PROFILE_FILE%/*}"'
    contains "$output" "lost a part of 1 of 1 raw profiles: damaged; the first: '"
    equals "$(calls out.profdata work)" 77777
}

@test "writers whose files together exceed the cap finish one at a time" {
    clang-22 -w "$SAMPLES/slow_writer.c" -o slow-writer
    LLVM_PROFILE_FILE=whole ./big 1
    run -0 collect --max-disk $(($(wc -c <whole) * 8)) -- sh -c 'for i in $(seq 12); do
        ./slow-writer "${LLVM_PROFILE_FILE%/*}" <whole & done; wait'
    lacks "$output" "over the cap"
    equals "$(calls out.profdata work)" 12
}

@test "the command's status is known even if temper inherits an ignored SIGCHLD" {
    run -3 env --ignore-signal=CHLD temper collect --output out.profdata -- sh -c './app 1; exit 3'
}

@test "hidden files in a folder of the collector's name are not taken for its own" {
    mkdir -p out.profdata.collect/.git
    run -1 collect -- ./app 1
    contains "$output" "'.git', which is not temper's"
    [[ -d out.profdata.collect/.git ]]
}

@test "an output that cannot be written is refused before the command runs" {
    run -1 prlimit --fsize=0 temper collect --output out.profdata -- mkdir ran
    equals "$output" "temper: cannot write 'out.profdata': File too large"
    [[ ! -e ran && ! -e out.profdata.collect ]]
}

@test "a disk too full for any raw profile is an error" {
    mkdir disk
    unshare -Urm mount -t tmpfs none disk || skip "cannot mount a small file system"
    run -1 unshare -Urm sh -c 'mount -t tmpfs -o size=1m none disk &&
        temper collect --output disk/out.profdata -- sh -c "cat /dev/zero >disk/filler; ./app 1"'
    contains "$output" "temper: cannot write 'disk/out.profdata': No space left on device"
}

@test "a killed run is recovered even if all that it merged was dropped" {
    echo 'int main(void) {}' | clang-22 -x c - -fprofile-generate -o tiny
    LLVM_PROFILE_FILE=raw ./tiny
    # The one function's record follows the header and the ids, and starts with its name's hash.
    printf wrong | dd of=raw bs=1 seek=$((128 + $(od -An -td8 -j 16 -N 8 raw))) conv=notrunc status=none
    run -137 collect --max-disk 1K -- sh -c 'cp raw "${LLVM_PROFILE_FILE%/*}"
        until [ -e out.profdata.collect/journal ]; do sleep 0.01; done; kill -KILL $PPID'
    collect -- ./app 5
    equals "$(calls out.profdata work)" 5
}
