# A recipe goes through packaging that knows nothing of it.
# needs: cmake debhelper dpkg-dev rpm
# bats file_tags=slow
load ../common
load ../project

# CMake names sources by absolute paths, so static functions match only in the right folder.
setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    enter_project cmake shapes-1
    sed -i '/tool/d; s/ CXX//' CMakeLists.txt
    echo 'install(TARGETS app shapes)' >>CMakeLists.txt
    tar -czf ../shapes_1.orig.tar.gz -C .. shapes-1
    temper optimize --compiler clang-22 --steps pgo,thin --build 'cmake -B out && make -C out' \
        --train 'out/app 20000' --bench true
    mv temper-out/recipe '../the 100% recipe'
    export RECIPE="$BATS_FILE_TMPDIR/the 100% recipe" ARCHIVE=$BATS_FILE_TMPDIR/shapes_1.orig.tar.gz
}

enter_debian_source() {
    cp "$ARCHIVE" .
    tar -xf "$ARCHIVE"
    mkdir -p shapes-1/debian/source
    cd shapes-1 || return
    echo '3.0 (quilt)' >debian/source/format
    printf '%s\n' 'Source: shapes' 'Maintainer: Nobody <nobody@example.org>' \
        'Build-Depends: debhelper-compat (= 13)' 'Rules-Requires-Root: no' '' 'Package: shapes' \
        'Architecture: any' 'Description: shapes' >debian/control
    printf '%s\n' 'shapes (1-1) unstable; urgency=low' '' '  * New.' '' \
        ' -- Nobody <nobody@example.org>  Mon, 01 Jan 2024 00:00:00 +0000' >debian/changelog
    printf '#!/usr/bin/make -f\n%%:\n\t%s dh $@\n' "$1" >debian/rules
    chmod +x debian/rules
}

@test "dpkg-buildpackage passes its checks, and packages machine code" {
    enter_debian_source ''
    run -0 temper build --recipe "$RECIPE" --min-match 99 -- dpkg-buildpackage -us -uc
    contains "$output" dh_dwz
    [[ ! -e .temper ]]
    lacks "$(tar -tf ../shapes_1-1.debian.tar.xz)" temper
    dpkg-deb -x ../shapes_1-1_*.deb ../files
    made_by_clang obj-*/app
    lacks "$(readelf -SW ../files/usr/lib/*/libshapes.a)" llvm.lto
    gcc main.c ../files/usr/lib/*/libshapes.a -o ../user
    equals "$(../user 100)" "$(../files/usr/bin/app 100)"
}

@test "debian/rules runs each target of dh through temper" {
    enter_debian_source "temper build --recipe '$RECIPE' --"
    printf 'override_dh_auto_configure:\n\tcc -O2 -c main.c\noverride_dh_auto_build:\n' >>debian/rules
    echo main.o >debian/clean
    run -0 debian/rules build
    contains "$output" "compiled 1 source with clang-22 pgo,thin"
    debian/rules build
    debian/rules clean
    [[ ! -e .temper && ! -e main.o ]]
}

@test "rpmbuild repeats the recipe in the folder that it unpacks" {
    cat >shapes.spec <<'EOF'
Name: shapes
Version: 1
Release: 1
Summary: Shapes
License: MIT
Source0: shapes_1.orig.tar.gz
%description
Shapes.
%prep
%setup -q
%conf
cmake -B build
%build
make -C build
%install
install -D build/app %{buildroot}/usr/bin/app
%files
/usr/bin/app
EOF
    local rpmbuild=(rpmbuild -bb --define "_topdir $PWD/rpm" --define "_sourcedir $BATS_FILE_TMPDIR")
    run -0 temper build --recipe "$RECIPE" --min-match 99 -- "${rpmbuild[@]}" shapes.spec
    contains "$output" "100.0% of the profile's counts match"
    rpm2archive -n - <"$(echo rpm/RPMS/*/shapes-1-1.*.rpm)" | tar -x
    made_by_clang usr/bin/app

    sed -i '/^cmake/d; s|^make -C build|mkdir build \&\& touch build/app|' shapes.spec
    run -1 temper build --recipe "$RECIPE" -- "${rpmbuild[@]}" shapes.spec
    contains "$output" "compiled no C or C++ source"
}
