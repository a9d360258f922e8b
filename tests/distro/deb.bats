# `temper distro debuild`.
# needs: dpkg-dev debhelper fakeroot
# shellcheck disable=SC2016
load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    clang-22 -O2 -w -fprofile-generate "$SAMPLES/endings.c" -o tool
}

setup() {
    mkdir "$BATS_TEST_TMPDIR/it's 100%"
    cd "$BATS_TEST_TMPDIR/it's 100%" || return
    PATH=$BATS_FILE_TMPDIR:$PATH
    ARCH=$(dpkg --print-architecture)
}

debuild() {
    run "-${STATUS:-0}" env -C "$1" temper distro debuild -us -uc -d "${@:2}"
}

@test "the profile's package joins the upload, with the counts of every target" {
    debian_source app any <<<'tool 3; tool 40'
    sed -i 's/^binary:/&\n\ttool 500/' app/debian/rules
    debuild app -b '--hook-buildinfo=touch ../hooked' '--rules-file=make -f debian/rules'
    local package=app-llvm-pgo-profdata_1.0_$ARCH.deb
    equals "$(packaged_calls "$package")" 543
    [[ -f unpacked/usr/lib/$(gcc -print-multiarch)/llvm-pgo-profdata/app/app.llvm.profdata ]]
    equals "$(dpkg-deb -f "$package" Version)" 2:1.0
    grep -q "$package" app_*.changes
    grep -q "$package" app_*.buildinfo
    [[ -e hooked ]]
    equals "$(find . -name '.temper*' -o -name '*.profraw')" ""
}

@test "without a profile the package is empty, and without a binary there is none" {
    debian_source app any <<<true
    debuild app -b
    lacks "$(dpkg-deb -c app-llvm-pgo-profdata_*.deb)" .profdata
    debian_source data all <<<'tool 1'
    debuild data -b
    equals "$(echo data*.deb)" data_1.0_all.deb
}

@test "a failed build gives its status and no package" {
    debian_source app any <<<'tool 1; false'
    STATUS=2 debuild app -b
    equals "$(ls -A)" app
}

# bats test_tags=slow
@test "Debian's own tree package" {
    cd "$BATS_TEST_TMPDIR"
    "$ROOT/bench/corpus/fetch" --patched tree tree
    mkdir bin
    printf '%s\n' '#!/bin/sh' "echo >>$PWD/compiles" 'tool 1' "exec $(command -v gcc) \"\$@\"" >bin/gcc
    chmod +x bin/gcc
    ln -s gcc bin/cc
    PATH=$PWD/bin:$PATH DEB_BUILD_OPTIONS=noopt debuild tree -b
    local counted
    counted=$(packaged_calls tree-llvm-pgo-profdata_*.deb)
    # dpkg-buildpackage also asks the compiler for its target, outside debian/rules.
    ((counted >= 10 && counted <= $(wc -l <compiles)))
    compgen -G 'tree-dbgsym_*.deb'
    unpack tree_*.deb installed
    installed/usr/bin/tree --version
}
