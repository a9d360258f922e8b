# Makes small packages, and looks into the results.
load ../collect/helpers

HERE=$ROOT/tests/distro
export CORPUS_CACHE=${CORPUS_CACHE:-$ROOT/build/corpus}
unset DEB_BUILD_OPTIONS

# Puts rpm 4.20 first on PATH. It is installed once, below build/.
use_rpm_420() {
    local prefix=$ROOT/build/rpm-4.20
    if [[ ! -e $prefix/complete ]]; then
        command -v micromamba >/dev/null || return
        # shellcheck disable=SC2016
        flock "$prefix.lock" sh -c '[ -e "$0/complete" ] || { rm -rf "$0" &&
            micromamba create -qy -p "$0" -c conda-forge rpm-tools=4.20.1 && : >"$0/complete"; }' \
            "$prefix" || return 2
    fi
    mkdir -p "$BATS_FILE_TMPDIR/rpm-4.20"
    ln -sf "$prefix"/bin/rpm* "$BATS_FILE_TMPDIR/rpm-4.20"
    PATH=$BATS_FILE_TMPDIR/rpm-4.20:$PATH
}

# Writes $1.spec, with $2 in its preamble and its sections from standard input.
spec() {
    printf '%s\n' "Name: $1" 'Version: 1' 'Release: 1' 'Summary: A test' 'License: MIT' "${2-}" \
        '%description' 'A test.' "$(cat)" >"$1.spec"
}

# Makes the Debian source $1, of one package for architecture $2. Standard input is the script
# that builds it and fills $DESTDIR.
debian_source() {
    mkdir -p "$1/debian"
    cat >"$1/debian/script"
    printf '%s\n' "Source: $1" 'Section: devel' 'Priority: optional' 'Maintainer: Test <test@localhost>' \
        '' "Package: $1" "Architecture: $2" 'Description: a test' >"$1/debian/control"
    printf '%s\n' "$1 (2:1.0) unstable; urgency=low" '' '  * Test.' '' \
        ' -- Test <test@localhost>  Thu, 01 Jan 2026 00:00:00 +0000' >"$1/debian/changelog"
    printf '%s\n' '#!/usr/bin/make -f' 'clean build-arch build-indep:' 'build:' \
        $'\tDESTDIR=$$PWD/debian/tmp sh -e debian/script' 'binary:' $'\tmkdir -p debian/tmp/DEBIAN' \
        $'\tdpkg-gencontrol' $'\tdpkg-deb -Znone -b debian/tmp ..' >"$1/debian/rules"
    chmod +x "$1/debian/rules"
}

# Unpacks package $1 into the new folder $2.
unpack() {
    rm -rf "$2"
    mkdir "$2"
    case $1 in
    *.deb) dpkg-deb -x "$1" "$2" ;;
    *) rpm2archive -n - <"$1" | tar -xC "$2" ;;
    esac
}

# Prints the calls of work() in the profile that package $1 holds.
packaged_calls() {
    unpack "$1" unpacked
    calls "$(find unpacked -name '*.profdata')" work
}

# Writes $1.spec, a training package that compiles $2 lines and then runs $3.
training_spec() {
    printf '%s\n' %build "seq $2 >a.c" 'cc -c a.c -o a.o' "${3-}" %install %files | spec "$1"
}

# Writes toycc.spec. With "conditionals", it instruments and optimises itself.
toolchain_spec() {
    local flags='' needs=''
    if [[ ${1-} == conditionals ]]; then
        needs='%{?_with_pgo_optimized_build:BuildRequires: llvm-pgo-profdata}'
        flags='%{?_with_pgo_instrumented_build:-fprofile-generate} \
            %{?_with_pgo_optimized_build:-fprofile-use=%{_libdir}/llvm-pgo-profdata/llvm-pgo.profdata}'
    fi
    cp "$HERE/toycc.c" .
    spec toycc $'Source0: toycc.c\n%global __os_install_post %{nil}\n'"$needs" <<END
%prep
cp %{SOURCE0} .
%build
clang-22 -O2 -ffunction-sections -fuse-ld=lld -Wl,-z,keep-text-section-prefix toycc.c -o toycc $flags
${2-}
%install
install -D toycc %{buildroot}/usr/bin/toycc
%files
/usr/bin/toycc
END
}

# Fails unless the toycc in package $1 was compiled with a profile, and has no counters.
is_optimized() {
    unpack "$1" unpacked
    local sections
    sections=$(readelf -SW unpacked/usr/bin/toycc)
    contains "$sections" .text.hot && lacks "$sections" __llvm_prf
}

# Prints a part of the run's report.
report() {
    jq -r "$1" temper-distro/report.json | xargs
}

# Writes a plan for toycc, with these further lines.
plan() {
    printf '%s\n' 'temper-plan 1' 'cc toycc' "$@" >plan
}

merged_calls() {
    calls "$(report .profile)" work
}
