# The Copr engine, against the stand-in for copr-cli beside this file.
# needs: rpm binutils
load helpers

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export HOME=$PWD COPR=$PWD/copr FORCE_COLOR=1
    PATH=$HERE:$PATH
    mkdir -p copr/distgit
    toolchain_spec conditionals
    training_spec small 10
    printf '%s\n' 'temper-plan 1' 'engine copr' 'project me/toy' 'chroot fedora-43-x86_64' \
        'poll 0.001s' 'cc toycc' 'toolchain toycc.spec' 'train small.spec weight=3' >plan
}

submissions() {
    find copr/builds -mindepth 1 -maxdepth 1 | wc -l
}

# bats test_tags=slow
@test "three projects, with training packages that end in every way" {
    for name in large broken canceled skipped forked; do
        training_spec "$name" 1000 "[ $name != broken ]"
        rpmbuild -bs --define "_srcrpmdir $COPR/distgit/f43" "$name.spec"
        echo "train distgit:$name" >>plan
    done
    for state in canceled skipped forked; do
        echo "$state" >"copr/state-$state"
    done
    training_spec unseen 5
    spec data 'BuildArch: noarch' <<<%files
    printf '%s\n' 'train distgit:unknown' 'train data.spec' 'time unseen.spec' 'rounds 1' >>plan
    printf '%s\n' 0 1 3 5 >copr/fail-status
    printf '%s\n' all cut >copr/lose
    run -0 temper distro run plan
    equals "$(report '.training[0].packages[] | select(.failure).name')" \
        "broken canceled skipped unknown data"
    equals "$(calls "$(report .profile)" work)" 2030
    equals "$(report '.timing.packages[0].compiles')" 1
    is_optimized "$(report '.toolchain[0]')"
    equals "$(cat copr/projects/me/toy-{collection,optimized}/repos | xargs)" \
        "copr://me/toy-instrumented?priority=1 copr://me/toy-collection"
    # All training builds are submitted before any is waited for.
    lacks "$(sed -n '/small-1/,/data-1/p' copr/calls)" status
}

# bats test_tags=slow
@test "a toolchain without conditionals, with a %conf and a switch" {
    toolchain_spec
    sed -i 's/^%build/%conf\ntouch configured\n&\n%{?with_pgo:false}/; 1i %bcond_without pgo' toycc.spec
    sed -i 's/^toolchain .*/& --without=pgo/' plan
    run -0 temper distro run plan
    equals "$(calls "$(report .profile)" work)" 30
    is_optimized "$(report '.toolchain[0]')"
}

# bats test_tags=slow
@test "after each kind of trouble the run stops, and the next goes on without building twice" {
    echo 7 >copr/fail-create
    run -1 temper distro run plan
    contains "$output" "check the API token"

    echo 1 >copr/fail-edit-chroot
    run -1 temper distro run plan

    echo failed >copr/state-toycc
    run -1 temper distro run plan
    contains "$output" "Copr's build 100 ended as 'failed'"
    grep -q '^modify' copr/calls
    rm copr/state-toycc

    yes 1 | head -n 10 >copr/fail-status
    run -1 temper distro run plan
    contains "$output" "'copr-cli status' exited with status 1"

    # The service is gone, which must not count against the training package.
    printf '%s\n' 0 1 >copr/fail-build
    printf '%s\n' 0 1 >copr/fail-get
    run -1 temper distro run plan
    lacks "$output" "left out"

    printf '%s\n' all all all >copr/lose
    run -1 temper distro run plan
    contains "$output" "cannot download Copr's build 103"

    run -0 temper distro run plan
    equals "$(calls "$(report .profile)" work)" 30
    equals "$(submissions)" 6
}

@test "a toolchain that is not instrumented stops the run before any training" {
    sed -i 's/-fprofile-generate/-O2/' toycc.spec
    run -1 temper distro run plan
    contains "$output" "came out without instrumentation"
    equals "$(submissions)" 1
}

@test "a state that temper does not know is not waited for" {
    echo unknown >copr/state-toycc
    run -1 temper distro run plan
    contains "$output" "a state that temper does not know: 'unknown'"
}

@test "a dry run prints the commands and calls nothing" {
    echo 'train distgit:zlib' >>plan
    run -0 temper distro run plan --dry-run
    contains "$output" "copr-cli create --chroot fedora-43-x86_64 me/toy-instrumented"
    contains "$output" "me/toy-collection/fedora-43-x86_64 --packages temper-rpm-macros"
    contains "$output" "--commit f43 --name zlib me/toy-collection"
    contains "$output" "--rpmbuild-with pgo_optimized_build"
    [[ ! -e copr/calls && ! -e temper-distro ]]
}

@test "a missing copr-cli is named" {
    PATH=${PATH#*:}
    ! command -v copr-cli || skip "a real copr-cli is installed"
    run -1 temper distro run plan
    contains "$output" "cannot run 'copr-cli'"
}
