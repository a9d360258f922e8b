# What can go wrong around `temper distro`.
# needs: rpm dpkg-dev fakeroot binutils procps mount util-linux
# shellcheck disable=SC2016,SC2030,SC2031
load helpers

setup_file() {
    clang-22 -w -fprofile-generate "$SAMPLES/endings.c" -o "$BATS_FILE_TMPDIR/tool"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export HOME=$PWD
    PATH=$BATS_FILE_TMPDIR:$PATH
    toolchain_spec conditionals
    training_spec small 10
}

# A line of a build script that leaves its process id in ~/pid, and waits unless there is ~/go.
WAIT='[ -e "$HOME/go" ] || sh -c '\''echo $$ >"$HOME/pid"; exec sleep 300'\'

is_unlocked() {
    flock --nonblock "$1/.temper-folder" true
}

@test "a kill ends the toolchain's build too, and the next run goes on" {
    toolchain_spec conditionals "$WAIT"
    plan 'toolchain toycc.spec' 'train small.spec'
    temper distro run plan 3>&- &
    eventually test -s pid
    kill -KILL $!
    eventually gone pid
    eventually is_unlocked temper-distro
    touch go
    run -0 temper distro run plan
    contains "$output" "going on with the unfinished build"
    equals "$(merged_calls)" 10
}

@test "a package that meets a full disk stops the run, and is not left out" {
    training_spec large 1000 '[ -e "$HOME/go" ] || cp a.c /dev/full'
    plan 'toolchain toycc.spec' 'train small.spec' 'train large.spec'
    run -1 temper distro run plan
    contains "$output" "temper: cannot build 'large': No space left on device"
    lacks "$output" "left out"
    touch go
    run -0 temper distro run plan
    lacks "$output" "building small"
    equals "$(merged_calls)" 1010
}

# bats test_tags=slow
@test "a disk that fills up keeps the unfinished toolchain build" {
    unshare --mount true || skip "cannot mount"
    toolchain_spec conditionals '[ -e "$HOME/go" ] || cat /dev/zero >"$HOME/disk/filler" 2>/dev/null'
    plan 'toolchain toycc.spec' 'train small.spec'
    mkdir disk
    run -0 unshare --mount bash -ec 'mount -t tmpfs -o size=16m none disk
        for try in 1 2; do temper distro run --out disk/out plan || rm disk/filler; done
        touch go && temper distro run --out disk/out plan'
    equals "$(grep -c "^temper: cannot build the instrumented 'toycc': No space left" <<<"$output")" 2
    lacks "$output" "from the start"
}

@test "a plan reads the same however it was saved, from a folder with any name" {
    mkdir "it's 100% \"new\""
    mv ./*.spec toycc.c it*
    plan 'toolchain toycc.spec' 'train small.spec weight=3' 'steps pgo'
    { printf '\xef\xbb\xbf' && sed 's/$/ \r\n\r/' plan; } >"$(echo it*)/my plan"
    run -0 temper distro run it*/'my plan'
    equals "$(merged_calls)" 30
    printf 'trian small.spec\r\n' >>"$(echo it*)/my plan"
    run -1 temper distro run it*/'my plan'
    contains "$output" "my plan': line 11: unknown key 'trian'"
}

@test "a folder that cannot be made is named" {
    plan 'toolchain toycc.spec' 'train small.spec'
    run -1 temper distro run --out /proc/out plan
    contains "$output" "cannot create folder '/proc/out'"
    equals "${#lines[@]}" 1
    run -1 temper distro debuild
    contains "$output" "there is no 'debian' folder"
}

@test "a kill ends all of rpmbuild, and adds nothing to the next build" {
    printf '%s\n' %build 'tool 3' "$WAIT" %install %files | spec app
    local command=(temper distro rpmbuild -bb --nodeps --define "_rpmdir $PWD" app.spec)
    "${command[@]}" 3>&- &
    eventually test -s pid
    kill -KILL $!
    eventually gone pid
    eventually eval '! pgrep -f "collect .*$PWD/"'
    touch go
    "${command[@]}"
    equals "$(packaged_calls ./*/app-llvm-pgo-profdata-*.rpm)" 3
}

@test "debuild refuses a second build of its tree, and clears what a killed one has left" {
    debian_source app any <<<"tool 3; $WAIT"
    cd app
    temper distro debuild -us -uc -d -b 3>&- &
    eventually test -s ../pid
    run -1 temper distro debuild -us -uc -d -b
    contains "$output" "another temper is using it"
    kill -KILL $!
    eventually gone ../pid
    eventually is_unlocked ../.temper-app
    touch ../go
    temper distro debuild -us -uc -d -b
    cd "$HOME"
    equals "$(packaged_calls app-llvm-pgo-profdata_*.deb)" 3
    equals "$(find . -name '.temper*')" ""
}

# bats test_tags=slow
@test "a user who is not root runs a plan of both kinds of package" {
    ((EUID == 0)) || skip "the other tests show that"
    home=$(mktemp -d /tmp/temper-test-XXXXXX)
    debian_source lines any <<<'seq 5 >a.c; cc -c a.c -o a.o'
    plan 'toolchain toycc.spec' 'train small.spec' 'train lines'
    mkdir "$home/packaging"
    cp -r . "$TEMPER" "$home"
    cp -r "$ROOT/build/packaging/rpm" "$home/packaging"
    chown -R nobody "$home"
    run env -C "$home" HOME="$home" TMPDIR="$home" setpriv --reuid nobody --regid nogroup --clear-groups \
        sh -c './temper distro run plan && ./temper distro run --out /out plan'
    cp -r "$home/temper-distro" . && rm -rf "$home"
    equals "$(calls "$(find temper-distro/merge -name llvm-pgo.profdata)" work)" 15
    equals "${lines[-1]}" "temper: cannot create folder '/out': Permission denied"
}
