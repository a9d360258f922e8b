# The rpm macros on every shape of spec. rpm-4.20.bats is a link to this file.
# needs: rpm elfutils debugedit procps
# shellcheck disable=SC2016
load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    if [[ $BATS_TEST_FILENAME == *4.20* ]]; then
        use_rpm_420 || (($? == 1))
        export PATH
    fi
    clang-22 -O2 -w -fprofile-generate "$SAMPLES/endings.c" -o tool
}

setup() {
    VERSION=$(basename "$BATS_TEST_FILENAME" .bats)
    [[ $(rpmbuild --version) == *" ${VERSION#rpm-}."* ]] || skip "no ${VERSION/-/ }"
    cd "$BATS_TEST_TMPDIR" || return
    export HOME=$PWD XDG_CONFIG_HOME=$PWD
    PATH=$BATS_FILE_TMPDIR:$PATH
    printf '%s\n' "%_topdir $PWD/top" "%_dbpath $PWD/db" "%_rpmdir $PWD/out" "%_srcrpmdir $PWD" \
        "%_sourcedir $PWD" "%_tmppath $PWD" '%_build_name_fmt %%{NAME}.rpm' '%_prefix /usr' \
        '%_libdir /usr/lib64' '%_datadir /usr/share' '%_sysconfdir /etc' '%debug_package %{nil}' \
        '%__os_install_post %{nil}' '%_binary_payload w0.ufdio' >.rpmmacros
}

build() {
    rm -rf out
    run "-${STATUS:-0}" temper distro rpmbuild --nodeps -bb "$@"
}

# Expects exactly these packages.
built() {
    equals "$(find . -path './out/*.rpm' -printf '%f\n' | sed 's/\.rpm$//' | LC_ALL=C sort | xargs)" "$*"
    equals "$(find . -name '*.profraw' -o -name '*.collect')" ""
}

counted() {
    equals "$(packaged_calls "out/${2:-app}-llvm-pgo-profdata.rpm")" "$1"
}

query() {
    rpm -qp "out/$1.rpm" "${@:2}" | xargs
}

ordinary() {
    spec "${1:-app}" "${2-}" <<END
%prep
%setup -cT
tool 9000
%build
tool 1; tool 2
%install
tool 10
install -D /dev/null %{buildroot}%{_libdir}/libapp.so
%check
tool 100
%files
%{_libdir}/*
${3-}
END
}

@test "an ordinary spec, whose glob does not take the profile" {
    ordinary
    build app.spec
    built app app-llvm-pgo-profdata
    counted 113
    equals "$(query app -l)" /usr/lib64/libapp.so
    local folder=/usr/lib64/llvm-pgo-profdata
    equals "$(query app-llvm-pgo-profdata -l)" "$folder $folder/app $folder/app/app.llvm.profdata"
    build --nocheck --target "$(uname -m)" app.spec
    counted 13
}

@test "--rebuild, and two specs in one call" {
    ordinary app
    ordinary other
    sed -i 's/^tool 100$/tool 500/' other.spec
    build app.spec other.spec
    built app app-llvm-pgo-profdata other other-llvm-pgo-profdata
    counted 113
    counted 513 other
    temper distro rpmbuild -bs app.spec
    rm -r out
    temper distro rpmbuild --nodeps --rebuild app-1-1.src.rpm
    counted 113
}

@test "missing sections, and %conf" {
    printf '%s\n' %conf 'tool 1' %build 'tool 20' %install 'tool 300' %files | spec app
    build app.spec
    counted 321
    printf '%s\n' %install 'tool 4' | spec app
    build app.spec
    built app-llvm-pgo-profdata
    counted 4
    spec app <<<%files
    build app.spec
    built app
}

@test "no %install" {
    printf '%s\n' %build 'tool 5' %files | spec app
    build app.spec
    if [[ $VERSION == rpm-4.18 ]]; then built app; else counted 5; fi
}

@test "noarch, and opting out" {
    for line in 'BuildArch: noarch' '%global __llvm_pgo_subpackage %{nil}' \
        '%global __llvm_pgo_subpackage 0'; do
        ordinary app "$line"
        build app.spec
        built app
    done
}

@test "subpackages with their own architecture and version" {
    ordinary app '' '%files doc'
    sed -i 's/^%prep/%package doc\nSummary: D\nVersion: 7\nBuildArch: noarch\n%description doc\n&/' app.spec
    build app.spec
    counted 113
    equals "$(query app-llvm-pgo-profdata --qf '%{VERSION} %{ARCH}')" "1 $(uname -m)"
}

@test "debuginfo, and either switched off alone" {
    sed -i /debug_package/d .rpmmacros
    printf '%s\n' '%_enable_debug_packages 1' '%__find_debuginfo /usr/bin/find-debuginfo' >>.rpmmacros
    # This is how Fedora asks for debuginfo before rpm 4.20.
    [[ $VERSION != rpm-4.18 ]] || cat >>.rpmmacros <<'END'
%install %{?_enable_debug_packages:%{?buildsubdir:%{debug_package}}}\
%%install\
%{nil}
END
    spec app '%undefine _debugsource_packages' <<'END'
%prep
%setup -cT
%build
echo 'int main(void) { return 0; }' >app.c
gcc -g -Wl,--build-id app.c -o app
tool 6
%install
install -D app %{buildroot}/usr/bin/app
%files
/usr/bin/app
END
    build app.spec
    built app app-debuginfo app-llvm-pgo-profdata
    contains "$(query app-debuginfo -l)" /usr/lib/debug/usr/bin/app
    counted 6
    build --define '__llvm_pgo_subpackage 0' app.spec
    built app app-debuginfo
    build --define 'debug_package %{nil}' app.spec
    built app app-llvm-pgo-profdata
}

@test "without a profile, the subpackage has only folders" {
    printf '%s\n' %build true %install %files | spec app
    build app.spec
    equals "$(query app-llvm-pgo-profdata -l)" "/usr/lib64/llvm-pgo-profdata /usr/lib64/llvm-pgo-profdata/app"
}

@test "a failed script fails the build, leaves no process, and adds nothing to the next build" {
    for section in 'tool 2' 'tool 100'; do
        ordinary
        sed -i "s|$section\$|&; sleep 300 \\& echo \$! >$PWD/sleeper; exit 3|" app.spec
        STATUS=1 build app.spec
        contains "$output" "Bad exit status"
        built
        gone sleeper
    done
    printf '%s\n' %install 'tool 4' %files | spec app
    build app.spec
    counted 4
}

@test "a failed merge fails the build" {
    ordinary
    sed -i 's|^tool 100$|truncate -s 100 %{__temper_state}/1.profdata|' app.spec
    STATUS=1 build app.spec
    contains "$output" "File not found"
    built
}

@test "a list made by find, own script macros, and exit 0" {
    spec app $'%global __spec_build_pre cd %{_builddir}\n%global __spec_install_post %{nil}' <<'END'
%build
tool 1
exit 0
%install
tool 20
install -D /dev/null %{buildroot}%{_libdir}/libapp.so
find %{buildroot} -type f -printf '/%%P\n' >list
exit 0
%files -f list
END
    build app.spec
    counted 21
    equals "$(query app -l)" /usr/lib64/libapp.so
}

@test "%install in a comment" {
    ordinary
    sed -i 's/^tool 9000$/# Later, %install copies it./' app.spec
    if [[ $VERSION == rpm-4.18 ]]; then
        STATUS=1 build app.spec
    else
        build app.spec
        counted 113
    fi
}

@test "the macros package serves plain rpmbuild, and agrees with 'distro rpmbuild'" {
    local sources=$ROOT/packaging/rpm path
    rpmbuild -bb --define "_sourcedir $sources" "$sources/temper-rpm-macros.spec"
    built temper-rpm-macros temper-rpm-macros-clang
    unpack out/temper-rpm-macros.rpm buildroot
    rm -r out
    echo "%__temper_share $PWD/buildroot/usr/share/temper" >>.rpmmacros
    path=$(rpmbuild --showrc | sed -n 's/^Macro path: //p')
    path=$path:$PWD/buildroot/etc/rpm/macros.temper:$PWD/.rpmmacros
    ordinary
    rpmbuild --macros "$path" --nodeps -bb app.spec
    built app app-llvm-pgo-profdata
    counted 113
    build --macros "$path" app.spec
    built app app-llvm-pgo-profdata
    counted 113
}
