# temper optimize compares each candidate with the baseline, and mends its interface.
# bats file_tags=slow
load ../common

# attempt STEPS BUILD TRAINING [OPTION...]
attempt() {
    temper optimize --compiler "${COMPILER:-clang-22}" --steps "$1" --build "$2" --train "$3" \
        --bench true "${@:4}"
}

# A program whose output varies in all the usual ways. With an argument, a result differs under
# clang: on standard output, or in a file.
noisy_program() {
    cat >app.c <<'EOF'
#include <stdio.h>
#include <time.h>
#include <unistd.h>
#ifdef __clang__
enum { SLIP = 1 };
#else
enum { SLIP = 0 };
#endif
int main(int count, char **words) {
    char where = count > 1 ? words[1][0] : 0;
    printf("pid %d, built by %s on %s %s\n", getpid(), __VERSION__, __DATE__, __TIME__);
    printf("sum %d at %p in %.2fs\n", 12 + SLIP * (where == 'o'), (void *)&where, clock() / 1e6);
    fprintf(fopen("run.log", "a"), "%ld: total %d\n", (long)time(0), 40 + SLIP * (where == 'f'));
}
EOF
}

exports_of() {
    nm -D --defined-only "$1" | awk '{ print $3 }' | sort | xargs
}

@test "a digit that differs amid varying output fails the run, and the variation does not" {
    noisy_program
    attempt thin 'cc -O2 app.c -o app' ./app
    run -1 attempt thin 'cc -O2 app.c -o app' './app output'
    contains "$output" "line 2 of standard output is 'sum 13 at 0x"
    run -1 attempt thin 'cc -O2 app.c -o app' './app file'
    contains "$output" "of the file 'run.log'"
    contains "$output" "total 41"
    run -0 attempt thin 'cc -O2 app.c -o app' './app output' --allow different-output
    contains "$output" "the output differs"
}

@test "a library that loses or changes a part of its interface fails the run" {
    echo 'int main(void) { return 0; }' >app.c
    differs() {
        printf 'int kept(void) { return 1; }\n#ifdef __clang__\n%s\n#else\n%s\n#endif\n' "$2" "$1" >x.c
        run -1 attempt thin 'cc -O2 -fPIC -shared x.c -o libx.so && cc app.c -o app' ./app
        contains "$output" "libx.so $3"
    }
    differs 'int api(void) { return 2; }' '' "no longer exports 'api'"
    differs 'int table[4];' 'int table[3];' "exports 'table' with 12 bytes, and the baseline with 16"
    differs 'int api;' '__attribute__((visibility("protected"))) int api;' \
        "exports 'api' with protected visibility"
    local walk='extern int __start_jobs[]; int *first = __start_jobs; __attribute__((used, section("jobs"))) static'
    differs "$walk int list[2] = {1};" "$walk int list[1] = {1};" "has 4 bytes in the section 'jobs'"
}

@test "LTO keeps a vtable, a constructor, a version's symbol and a needed library, in a replay too" {
    cat >shapes.cpp <<'EOF'
struct Shape { virtual int sides() { return 0; } };
template <int N> struct Polygon : Shape { int sides() override { return N; } };
struct Abstract { Abstract(); virtual void draw() = 0; };
Abstract::Abstract() {}
Shape *triangle() { return new Polygon<3>; }
extern "C" int plugin_start();
extern "C" __attribute__((visibility("hidden"))) int wants_plugin();
int start() { return wants_plugin() ? plugin_start() : 0; }
EOF
    echo 'int wants_plugin(void) { return 0; }' >wants.c
    echo 'int plugin_start(void) { return 1; }' >plugin.c
    echo 'int start(); int main() { return start(); }' >app.cpp
    echo 'SHAPES_1 { global: *; };' >shapes.map
    cat >build <<'EOF'
cc -O2 -fPIC -c wants.c && c++ -O2 -fPIC -c shapes.cpp && cc -fPIC -shared plugin.c -o libplugin.so
c++ -shared shapes.o wants.o -L. -lplugin -Wl,--version-script=shapes.map,-rpath,'$ORIGIN' -o libshapes.so
c++ app.cpp -L. -lshapes -Wl,-rpath,'$ORIGIN' -o app
EOF
    for COMPILER in clang-22 gcc; do
        attempt thin 'sh build' ./app
        temper build --recipe temper-out/recipe -- sh build
        for library in temper-out/tree/libshapes.so libshapes.so; do
            contains "$(exports_of $library)" _ZTV7PolygonILi3EE@@SHAPES_1
            contains "$(exports_of $library)" _ZN8AbstractC1Ev@@SHAPES_1
            contains "$(objdump -T $library | grep ABS)" SHAPES_1
            contains "$(readelf -d $library)" '[libplugin.so]'
        done
        rm -r temper-out .temper ./*.o ./*.so app
    done
}

@test "a recipe's interface.txt holds only plain names" {
    mkdir recipe
    printf 'temper-recipe 1\ncompiler gcc-12\nsteps full\n' >recipe/recipe.txt
    printf 'temper-materials 1\nhas interface.txt\n' >recipe/materials.txt
    printf 'temper-interface 1\r\nfile app\r\nexport -plugin=x.so\r\n' >recipe/interface.txt
    run -1 temper build --recipe recipe -- true
    contains "$output" "interface.txt': line 3: '-plugin=x.so' is not a plain name"
    echo 'temper-interface 2' >recipe/interface.txt
    run -1 temper build --recipe recipe -- true
    contains "$output" "expected 'temper-interface 1'"
}
