# Each build system, unmodified, through optimize; and the tree afterwards, without temper.
# needs: autoconf automake libtool cmake ninja-build meson ccache
load ../common
load ../project

@test "make: a project that hard-codes gcc and -Werror is built by clang, and left untouched" {
    enter_project make "my 'quoted', project"
    before=$(state_of .)
    run -0 optimize --steps pgo,thin --check './app 5'
    equals "$(state_of .)" "$before"
    equals "$(temper-out/tree/app)" clang
    made_by_clang temper-out/tree/app
    equals "$(count_of temper-out/recipe/profile.profdata shapes_walk)" 20000
    equals "$(report '.fallbacks | length')" 0

    make -s app
    equals "$(temper-out/tree/app 777)" "$(./app 777)"
    gcc -fuse-ld=bfd main.c temper-out/tree/libshapes.a -o plain
    equals "$(./plain)" clang
}

@test "make: a tree that is already built is built again" {
    enter_project make
    make -s
    run -0 optimize --steps pgo
    equals "$(temper-out/tree/app)" clang
    equals "$(./app)" gcc
}

# bats test_tags=slow
@test "autotools: probes get the plain answers, and libtool's relink keeps the optimised code" {
    enter_project autotools
    autoreconf -i 2>/dev/null
    configure="./configure -q --prefix=$BATS_TEST_TMPDIR/prefix"
    run -0 temper optimize --build "$configure && make" --train './app 20000' --steps pgo,thin
    $configure
    contains "$(cat config.h)" "#define READS_OBJECTS 1"
    contains "$(cat config.h)" "#define HAVE_GCC_BUILTIN 1"
    cmp config.h temper-out/tree/config.h

    run -0 make -C temper-out/tree install
    contains "$output" relinking
    made_by_clang ../prefix/lib/libshapes.so
    equals "$(../prefix/bin/app)" clang
    gcc main.c ../prefix/lib/libshapes.a ../prefix/lib/libmix.a -o plain
    equals "$(./plain 99)" "$(../prefix/bin/app 99)"
}

# bats test_tags=slow
@test "CMake: C and C++, with a build folder left in the project; it installs after temper exits" {
    enter_project cmake
    cmake -B build >/dev/null
    before=$(state_of .)
    run -0 temper optimize --build 'cmake -B build && cmake --build build' \
        --train 'build/app 20000 && build/tool && build/tool x' --steps pgo,thin
    equals "$(state_of .)" "$before"
    lacks "$(llvm-profdata-22 show --all-functions temper-out/recipe/profile.profdata)" "$PWD"

    touch temper-out/tree/mix.c
    run -0 make -C temper-out/tree/build install DESTDIR="$BATS_TEST_TMPDIR/root"
    made_by_clang ../root/usr/local/bin/tool
    equals "$(../root/usr/local/bin/app)" clang
    contains "$(../root/usr/local/bin/tool)" tool.cpp
}

# bats test_tags=slow
@test "Meson: a shared library" {
    enter_project meson
    run -0 temper optimize --build 'meson setup build --libdir lib && ninja -C build' \
        --train 'build/app 20000' --steps pgo,thin
    equals "$(count_of temper-out/recipe/profile.profdata shapes_walk)" 20000
    run -0 meson install -C temper-out/tree/build --destdir "$BATS_TEST_TMPDIR/root"
    made_by_clang ../root/usr/local/lib/libshapes.so
}

@test "CC, given by its full path or behind ccache, is redirected" {
    enter_project make
    for cc in /usr/bin/gcc "ccache gcc"; do
        # shellcheck disable=SC2016
        CC=$cc run -0 temper optimize --build '$CC -O2 main.c walk.c mix.c -o app' --train './app 9' --steps pgo
        equals "$(temper-out/tree/app)" clang
    done
}

@test "programs that the build runs are no training" {
    enter_project make
    for compiler in clang-22 gcc; do
        run -1 temper optimize --build 'make && ./app 555' --train true --bench './app 9' --steps pgo --compiler $compiler
        contains "$output" "the training wrote no profile: it ran no instrumented program"
    done
    run -0 temper optimize --build 'make && ./app 555' --train './app 20000' --steps pgo
    equals "$(count_of temper-out/recipe/profile.profdata shapes_walk)" 20000
    equals "$(find temper-out -name '*.profraw')" ""
}

@test "links keep leading to the right files" {
    enter_project make
    mkdir ../outside
    mv mix.c ../outside
    ln -s ../outside/mix.c mix.c
    ln -s "$PWD/app" run
    run -0 temper optimize --build make --train './run 20000' --steps pgo
    equals "$(temper-out/tree/run)" clang
}

@test "programs that the build runs say nothing that they would not say as typed" {
    for compiler in clang-22 gcc; do
        enter_project make "$BATS_TEST_TMPDIR/$compiler"
        run -0 temper build --instrument --compiler "$compiler" -- sh -c 'make && ./app 9 2>errors'
        equals "$(cat errors)" ""
        equals "$(find . -name '*.gcda' -o -name '*.profraw')" ""
    done
}
