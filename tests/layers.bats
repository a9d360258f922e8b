# scripts/check-layers, on a small tree that breaks each rule in turn.
# needs: gcc
load common

# source_file PATH [HEADER...]: a file of src/ that includes the headers.
source_file() {
    mkdir -p "src/${1%/*}"
    : >"src/$1"
    for header in "${@:2}"; do echo "#include \"$header\"" >>"src/$1"; done
}

# object PATH FUNCTION CALLEE: an object of the build, whose function calls another.
object() {
    echo "void $3(void); void $2(void) { $3(); }" | gcc -xc -c - -o "build/$1"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    mkdir -p scripts plugin runtime build/{libtemper.a,temper}.p
    cp "$ROOT/scripts/check-layers" scripts
    echo "layers = ['low', 'high']" >meson.build
    source_file low/left/a.h
    source_file low/right/b.h low/left/a.h
    source_file high/c.c low/right/b.h
    object libtemper.a.p/a.o a outside
    object temper.p/c.o c a
    scripts/check-layers
}

@test "a subfolder must not include a higher layer" {
    source_file low/left/a.c high/c.h
    run -1 scripts/check-layers
    contains "$output" "src/low/left/a.c must not include src/high/c.h"
}

@test "subfolders must not include each other, even through different files" {
    source_file low/left/a.c low/right/b.h
    run -1 scripts/check-layers
    contains "$output" "a circle of folders"
}

@test "headers must not include each other, nor files call each other" {
    source_file low/left/a.h low/left/d.h
    source_file low/left/d.h low/left/a.h
    object libtemper.a.p/a.o a c
    run -1 scripts/check-layers
    contains "$output" "a circle of includes"
    contains "$output" "a circle of calls"
}
