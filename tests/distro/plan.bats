# `temper distro run` on this machine, with a toy compiler.
# needs: rpm dpkg-dev fakeroot binutils dwz bolt-22 libbolt-22-dev
# shellcheck disable=SC2016,SC2030,SC2031
load helpers

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export HOME=$PWD
    toolchain_spec conditionals
    training_spec small 10
    training_spec large 1000
}

@test "conditionals, weights, shares, failures and timing" {
    training_spec broken 70000 'test -e "$HOME/mended"'
    training_spec unseen 5
    spec data 'BuildArch: noarch' <<<%files
    rpmbuild -bs --define "_srcrpmdir $PWD" large.spec
    mv large-1-1.src.rpm "large one.src.rpm"
    plan 'toolchain toycc.spec' 'train small.spec weight=300  # a comment' 'train broken.spec' \
        'train "large one.src.rpm"' 'train data.spec' 'time unseen.spec' 'rounds 6'
    run -0 temper distro run plan
    contains "$output" "broken is left out"
    local small large
    read -r small large <<<"$(for name in small large; do
        llvm-profdata-22 show "$(find "temper-distro/training/$name" -name '*.profdata')" |
            sed -n 's/^Total count: //p'
    done | xargs)"
    contains "$output" "$(awk "BEGIN { printf \"%.1f%%\", 100 * $large / (300 * $small + $large) }")"
    equals "$(merged_calls)" 4000
    contains "$(report .profile)" /llvm-pgo-profdata/llvm-pgo.profdata
    equals "$(report '.training[0].packages[] | select(.failure).name')" "broken data"
    equals "$(report '.timing.packages[0] | .compiles, (.optimized | length)')" "1 6"
    is_optimized "$(report '.toolchain[0]')"
    grep -qx 'BuildRequires: small-llvm-pgo-profdata' temper-distro/merge/*/source/*.spec

    # Nothing is done twice, until it is asked for or its inputs change.
    touch mended
    run -0 temper distro run plan
    lacks "$output" building
    sed -i '/^time/d; s/weight=300/weight=2/' plan
    run -0 temper distro run plan --retry
    equals "$(sed -n 's/^temper: \(.*\): building/\1/p' <<<"$output" | xargs)" \
        "training broken training data merge llvm-pgo-profdata optimized toycc"
    equals "$(merged_calls)" 71020
}

@test "an interrupted build goes on in its tree" {
    toolchain_spec conditionals 'echo >>attempts; cp attempts "$HOME"
        [ -e "$HOME/go" ] || { touch "$HOME/waiting"; sleep 300; }'
    plan 'toolchain toycc.spec' 'train small.spec'
    temper distro run plan 3>&- &
    eventually test -e waiting
    run -1 temper distro run plan
    contains "$output" "another temper"
    kill $!
    wait $! || equals $? 143
    touch go
    run -0 temper distro run plan
    contains "$output" "going on with the unfinished build of toycc"
    lacks "$output" "from the start"
    equals "$(merged_calls)" 10
}

@test "a failed build keeps its tree, however often it fails" {
    toolchain_spec conditionals 'echo attempt >>attempts; cp attempts "$HOME"; [ -e "$HOME/go" ]'
    plan 'toolchain toycc.spec' 'train small.spec'
    run -1 temper distro run plan
    contains "$output" "remove that folder to build from the start"
    run -1 temper distro run plan
    lacks "$output" "is built from the start"
    equals "$(xargs <attempts)" "attempt attempt"
    touch go
    run -0 temper distro run plan
    contains "$output" "going on with the unfinished build of toycc"
    equals "$(merged_calls)" 10
}

@test "an interrupted training is not counted twice" {
    training_spec large 1000 '[ -e "$HOME/go" ] || { touch "$HOME/waiting"; sleep 300; }'
    plan 'toolchain toycc.spec' 'train small.spec' 'train large.spec'
    temper distro run plan 3>&- &
    eventually test -e waiting
    kill $!
    wait $! && false
    touch go
    run -0 temper distro run plan
    lacks "$output" "building small"
    equals "$(merged_calls)" 1010
}

# bats test_tags=slow
@test "rpm 4.20, and a toolchain without conditionals" {
    use_rpm_420 || { (($? == 1)) && skip "no micromamba"; }
    toolchain_spec
    training_spec unseen 5
    plan 'toolchain toycc.spec' 'train large.spec' 'time unseen.spec' 'rounds 1'
    run -0 temper distro run plan
    equals "$(merged_calls)" 1000
    is_optimized "$(report '.toolchain[0]')"
}

# bats test_tags=slow
@test "Debian packages, and steps that train again" {
    debian_source toycc any <<<'mkdir -p "$DESTDIR/usr/bin"
        gcc -O2 -c toycc.c && gcc toycc.o -o "$DESTDIR/usr/bin/toycc"'
    cp toycc.c toycc
    debian_source lines any <<<'seq "$LINES" >a.c; gcc -c a.c -o a.o'
    dpkg-source -b lines
    plan 'toolchain toycc' 'train lines_1.0.dsc LINES=1000 skip=bolt' 'train lines LINES=7 weight=2' \
        'steps pgo,thin,cs,bolt'
    run -0 temper distro run plan
    equals "$(report '.training[].step')" "pgo cs bolt"
    equals "$(report '.training[0].packages[].name')" "lines lines-2"
    equals "$(report '.training[2].packages[].name')" lines-2
    equals "$(merged_calls)" 1014
    contains "$(llvm-profdata-22 show --showcs --all-functions --counts "$(report .profile)")" "[1014]"
    unpack "$(report '.toolchain[0]')" result
    contains "$(readelf -SW result/usr/bin/toycc)" .note.bolt_info
    result/usr/bin/toycc -c plan -o copy
    cmp plan copy
    # These rules compile whatever is there, but the tree is the one that BOLT's training left.
    contains "$output" "optimized: going on with the previous build of toycc"
}

# make_toolchain NAME TARGET: writes NAME.spec, which installs that target of make as NAME.
make_toolchain() {
    spec "$1" $'Source0: toycc.c\n%global __os_install_post %{nil}' <<END
%prep
cp %{SOURCE0} .
printf '%s\n' 'toycc.o: ; echo $1 >>\$(HOME)/compiles; clang-22 -O2 -c toycc.c' \\
    'toycc: toycc.o ; clang-22 toycc.o -o toycc' 'copy: ; cp toycc copy' >Makefile
%build
make toycc copy
%install
install -D $2 %{buildroot}/usr/bin/$1
%files
/usr/bin/$1
END
}

# bats test_tags=slow
@test "BOLT's files are merged during the build, and its result is only linked again" {
    make_toolchain toycc toycc
    make_toolchain unused copy
    training_spec small 10 'for i in $(seq 99); do cc -c a.c -o a.o; done
        gathered=$HOME/temper-distro/work/toolchain/toycc/.temper/gathered
        for i in $(seq 600); do [ "$(ls "$gathered" | wc -l)" -lt 64 ] && exit; sleep 0.1; done; false'
    plan 'toolchain toycc.spec' 'toolchain unused.spec' 'train small.spec'
    temper distro run plan
    : >compiles
    echo 'steps pgo,bolt' >>plan
    run -0 temper distro run plan
    lacks "$output" "instrumented: building"
    equals "$(awk '$2 == "main" && $5 == "work" { sum += $8 } END { print sum }' \
        temper-distro/training-bolt/small/layout/toycc/*toycc.fdata)" 1000
    # As a note, a large program's tables would fail rpmbuild.
    contains "$(readelf -SW temper-distro/toolchains/instrumented-bolt/root/usr/bin/toycc |
        grep -F .bolt.instr.tables)" PROGBITS
    # The other package ships a copy that make does not renew, and must not ship it instrumented.
    contains "$output" "so unused is built from the start"
    equals "$(xargs <compiles)" "toycc unused unused"
    unpack "$(report '.toolchain[0]')" result
    contains "$(readelf -SW result/usr/bin/toycc)" .note.bolt_info
    unpack "$(report '.toolchain[1]')" result
    lacks "$(readelf -SW result/usr/bin/unused)" .bolt
}

# bats test_tags=slow
@test "callsite is planned from the first training, and its own counts replace that one's" {
    toolchain_spec
    plan 'toolchain toycc.spec' 'train large.spec' 'steps pgo,callsite'
    run -0 temper distro run plan
    equals "$(report '.training[].step')" "pgo callsite"
    equals "$(merged_calls)" 1000
    contains "$(cat temper-distro/logs/optimized-toycc.log)" "with clang-22 pgo,callsite"
}

@test "checks that are made for gcc do not fail a Debian package that clang has built" {
    sed -i 's|usr/bin/toycc|usr/bin/clang|' toycc.spec
    debian_source lines any <<<'seq 5 >a.c; cc -c a.c -o a.o
        clang-22 -g -x c /dev/null -shared -Wl,-soname,liba.so.1 -o liba.so.1
        echo "int a;" | clang-22 -g -x c - -shared -o libb.so && dwz libb.so
        printf "%s\n" "liba.so.1 lines" " inlined@Base 1" >debian/symbols
        dpkg-gensymbols -eliba.so.1 -Osymbols -Idebian/symbols'
    printf '%s\n' 'temper-plan 1' 'toolchain toycc.spec' 'train lines' >plan
    run -0 temper distro run plan
    equals "$(merged_calls)" 5
}

@test "a dry run prints the commands and changes nothing" {
    plan 'toolchain toycc.spec' 'train small.spec --nocheck "CFLAGS=-g $(id)"' 'time large.spec'
    local before
    before=$(find .)
    run -0 temper distro run --dry-run plan
    contains "$output" "--with pgo_instrumented_build"
    contains "$output" "'CFLAGS=-g \$(id)'"
    contains "$output" "distro rpmbuild -bb"
    contains "$output" "--with pgo_optimized_build"
    equals "$(find .)" "$before"
}

@test "a toolchain that fails, has no such compiler, or is never run stops the run" {
    plan 'toolchain toycc.spec' 'train small.spec'
    sed -i 's/^cc .*/cc tcc/' plan
    run -1 temper distro run plan
    contains "$output" "have no compiler 'usr/bin/tcc'"
    printf '%s\n' %install true %files | spec idle
    plan 'toolchain toycc.spec' 'train idle.spec'
    run -1 temper distro run plan
    contains "$output" "every training package failed"
    contains "$output" "did not run the instrumented toolchain"
    echo 'syntax error' >>toycc.c
    run -1 temper distro run plan
    contains "$output" "logs/instrumented-toycc.log"
}

refuses() {
    plan 'toolchain toycc.spec' 'train small.spec' "${@:2}"
    run -1 temper distro run plan
    contains "$output" "$1"
    [[ ! -e temper-distro ]]
}

@test "a bad plan is refused before anything is built" {
    refuses "cannot find './none.spec'" 'train none.spec'
    refuses "from 1 to 1000000" 'train large.spec weight=0'
    refuses "'heavy' is not an option" 'train large.spec heavy'
    refuses "'skip=' must name one of its steps" 'train large.spec skip=bolt'
    refuses "quote is not closed" 'train "large.spec'
    refuses "expected a .spec" 'train toycc.c'
    refuses "only Copr" 'train distgit:zlib'
    refuses "it is in the training" 'time small.spec'
    refuses "needs 'engine copr'" 'chroot fedora-rawhide-x86_64'
    refuses "no 'project' line" 'engine copr'
    refuses "line 5: a plan cannot use the step 'sample'" 'steps sample'
    refuses "line 5: " 'steps pgo,thinn'
    refuses "line 6: expected a time above zero" 'engine copr' 'poll 0'
    refuses "the step 'thin' cannot reach 'toycc'" 'steps pgo,thin'
    refuses "the step 'bolt' needs a second training" 'steps bolt' 'engine copr' 'project a/b' 'chroot c'
    plan 'toolchain toycc.spec' 'train small.spec skip=pgo'
    run -1 temper distro run plan
    contains "$output" "every training package skips 'pgo'"
    plan 'toolchain toycc.spec' 'train small.spec'
    run -1 temper distro run plan --out .
    run -1 temper distro run plan --out 'a b'
    contains "$output" "choose another folder with --out"
}
