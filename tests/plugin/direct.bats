# The step direct-calls: a library runs its fast code if nothing replaces a function of it, and
# does what the plain build does if something does.
load helpers

setup() {
    mkdir "$BATS_TEST_TMPDIR/project"
    cd "$BATS_TEST_TMPDIR/project" || return
}

# build STEPS SCRIPT [TRAINING]: runs SCRIPT as typed in ../plain, and here with the steps.
build() {
    cp -r . ../plain
    (cd ../plain && sh -ec "$2")
    temper build --instrument --compiler clang-22 -- sh -ec "$2"
    temper collect -o ../profile -- sh -c "${3:-./app}" >/dev/null
    rebuild "$1" "$2"
}

rebuild() {
    run -0 temper build --profile ../profile --compiler clang-22 --steps "pgo,$1" -- sh -ec "$2"
}

# agree COMMAND [EXPECTED]: it prints the same in both folders.
agree() {
    local plain
    plain=$(cd ../plain && sh -ec "$1")
    equals "$(sh -ec "$1")" "$plain"
    equals "$plain" "${2:-$plain}"
}

exports='nm -D --defined-only lib.so | cut -c18- | grep -v "^[WA] "'

# The host prints what run() returns. With an argument, it prints where it was called back from.
small_library() {
    echo 'int bump(int x) { return x + 1; }' >bump.c
    cat >run.c <<'END'
int bump(int);
static int early;
int run(void (*back)(void)) { int x = 0; for (int i = 0; i < 1000; i++) x = bump(x); back(); return x; }
static void nothing(void) {}
__attribute__((constructor(101))) static void start(void) { early = run(nothing); }
int at_start(void) { return early; }
void *address(int which) { return which ? (void *)run : (void *)bump; }
END
    cat >main.c <<'END'
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
int run(void (*)(void)), at_start(void), bump(int);
void *address(int);
static char *caller;
static void back(void) { caller = __builtin_return_address(0); }
int main(int count, char **words) {
    Dl_info library;
    int result = run(back);
    if (count > 1 && dladdr(caller, &library))
        printf("%tx\n", caller - (char *)library.dli_fbase);
    else
        printf("%d %d %d\n", result, at_start(), address(0) == bump && address(1) == run);
}
END
    echo 'int bump(int x) { return x + 2; }' >../other.c
    gcc -shared -fPIC ../other.c -o ../other.so
}

# The function of lib.so in which a host's run() did its work.
ran_in() {
    nm -n lib.so | awk -v at="$(printf %016x "0x$(env "$@" where)")" '"" $1 <= at { name = $3 } END { print name }'
}

small_build='gcc -O2 -g -fPIC -c bump.c run.c; gcc -shared -Wl,-z,defs bump.o run.o -o lib.so
    gcc -O2 main.c ./lib.so -o app'

@test "a library's calls are inlined, and still reach whatever replaces the function" {
    small_library
    build thin,direct-calls "$small_build"
    lacks "$output" "fell back"
    agree "$exports"
    agree ./app '1000 1000 1'
    equals "$(ran_in ./app)" run.direct
    lacks "$(objdump -d --disassemble=run.direct lib.so)" '<bump'

    agree 'LD_PRELOAD=../other.so ./app' '2000 2000 1'
    equals "$(ran_in LD_PRELOAD=../other.so ./app)" run.open
    agree 'gcc main.c ../other.c ./lib.so -o own && ./own' '2000 2000 1'
    agree 'gcc main.c ../other.so ./lib.so -o first && ./first' '2000 2000 1'
    agree 'gcc -Wl,--no-as-needed main.c ./lib.so ../other.so -o last && ./last' '1000 1000 1'
    equals "$(ran_in ./last)" run.direct
    agree 'gcc -fno-pie -no-pie main.c ./lib.so -o fixed && ./fixed' '1000 1000 1'
    agree 'LD_PRELOAD=../other.so ./fixed' '2000 2000 1'

    # A library that is set up earlier calls before the check has run.
    echo 'int run(void (*)(void)), printf(const char *, ...); static void back(void) {}
        __attribute__((constructor)) static void start(void) { printf("%d ", run(back)); }' >../early.c
    gcc -shared -fPIC -Wl,-z,initfirst ../early.c -o ../early.so
    agree 'LD_PRELOAD=../early.so:../other.so ./app' '2000 2000 2000 1'

    cat >../loader.c <<'END'
#include <dlfcn.h>
#include <stdio.h>
static void show(int mode) {
    void *library = dlopen("./lib.so", RTLD_NOW | mode);
    printf("%d ", ((int (*)(void))dlsym(library, "at_start"))());
    dlclose(library);
}
int main(void) { show(0); dlopen("../other.so", RTLD_NOW | RTLD_GLOBAL); show(0); show(RTLD_DEEPBIND); }
END
    agree 'gcc ../loader.c -o loader && ./loader' '1000 2000 1000 '

    cp lib.so ../once.so
    rebuild thin,direct-calls "$small_build"
    cmp lib.so ../once.so
}

# bats test_tags=slow
@test "what the link makes local is inlined with no check, and what it leaves out stays out" {
    small_library
    echo '{ global: run; at_start; address; local: *; };' >exports.map
    echo 'int bump(int), puts(const char *); int spare(void) { return bump(1); }
        __attribute__((constructor)) static void start(void) { puts("spare"); }' >spare.c
    local parts='gcc -O2 -fPIC -c bump.c run.c spare.c; rm -f parts.a; ar rc parts.a spare.o bump.o'
    local host='gcc -O2 main.c ./lib.so bump.c -o app'
    build full,direct-calls "$parts; gcc -shared -s run.o parts.a -o lib.so; gcc -O2 main.c ./lib.so -o app"
    lacks "$output" "fell back"
    agree ./app '1000 1000 1'
    agree 'LD_PRELOAD=../other.so ./app' '2000 2000 1'
    contains "$(readelf -rW lib.so | grep R_X86_64_64)" bump
    for hiding in --version-script=exports.map --exclude-libs=parts.a; do
        rebuild thin,direct-calls "$parts; gcc -shared -Wl,--gc-sections,$hiding run.o parts.a -o lib.so; $host"
        lacks "$output" "fell back"
        equals "$(LD_PRELOAD=../other.so ./app)" '1000 1000 0'
        lacks "$(objdump -d --disassemble=run lib.so)" '<bump'
        lacks "$(readelf -rW lib.so)" bump
    done
}

# bats test_tags=slow
@test "C++ keeps its exceptions, virtual calls and constructors, with a second training on top" {
    cat >shape.h <<'END'
struct Shape { Shape(int); virtual ~Shape(); virtual int area() const; int side; };
int checked(int), total(int);
template <class F> int sum(int count, F term) { int all = 0; while (count--) all += term(count); return all; }
END
    cat >shape.cc <<'END'
#include "shape.h"
int checked(int x) { if (x > 5000) throw x; return x; }
Shape::Shape(int x) : side(checked(x)) {}
Shape::~Shape() {}
int Shape::area() const { return side % 7; }
END
    cat >total.cc <<'END'
#include "shape.h"
int total(int count) { return sum(count, [](int i) { Shape shape(i), *volatile any = &shape; return any->area(); }); }
END
    cat >main.cc <<'END'
#include "shape.h"
#include <stdio.h>
int main() { try { printf("%d ", total(5000)); total(6000); } catch (int x) { printf("%d", x); } }
END
    local script='g++ -O2 -g -fPIC -c shape.cc total.cc; g++ -shared shape.o total.o -o lib.so
        g++ -O2 main.cc ./lib.so -o app'
    cp -r . ../plain
    (cd ../plain && sh -ec "$script")
    optimize pgo,thin,direct-calls,cs "$script" ./app
    lacks "$(cat ../optimize.log)" "fell back"
    cp temper-out/tree/{app,lib.so} .
    agree ./app '14995 5999'
    lacks "$(objdump -d --disassemble=_Z5totali lib.so)" 'Shape4areaEv@plt'
    lacks "$(objdump -d --disassemble=_Z5totali lib.so)" '<_ZN5ShapeC'
    contains "$(nm lib.so)" _Z5totali.open
    for other in 'int checked(int x) { return 1; }' 'Shape::Shape(int) : side(2) {}' \
        'int Shape::area() const { return 3; }'; do
        echo "$other" | g++ -include shape.h -shared -fPIC -xc++ - -o ../other.so
        agree 'LD_PRELOAD=../other.so ./app'
        [[ $(LD_PRELOAD=../other.so ./app) != "$(./app)" ]]
    done
    run -0 temper export --recipe temper-out/recipe --to ../kit
    contains "$output" "leaves out the step 'direct-calls'"
}

# bats test_tags=slow
@test "random libraries agree with the plain build, whichever function is replaced" {
    local seed name names
    for seed in ${SEEDS:-1 2}; do
        mkdir -p "$BATS_TEST_TMPDIR/$seed/project"
        cd "$BATS_TEST_TMPDIR/$seed/project"
        names=$(awk -v seed="$seed" -f "$BATS_TEST_DIRNAME/direct/graph.awk")
        echo 'extern int untrained; unsigned all(unsigned); int printf(const char *, ...);
            int main(int count, char **words) { unsigned x = 0; untrained = count > 1;
                for (int i = 0; i < 200; i++) x = all(x); printf("%u", x); }' >main.c
        build "$( ((seed % 2)) && echo thin || echo full),direct-calls" \
            'gcc -O2 -fPIC -shared part?.c -o lib.so; gcc -O2 main.c ./lib.so -o app'
        lacks "$output" "fell back"
        contains "$(nm lib.so)" all.open
        agree "$exports; ./app; ./app untrained"
        for name in $names; do
            gcc -shared -fPIC -DNAME="$name" other.c -o ../other.so
            agree 'export LD_PRELOAD=../other.so; ./app; ./app untrained'
        done
    done
}

@test "if the bitcode cannot be rewritten, the library is linked as without the step" {
    small_library
    mkdir ../recipe
    printf 'temper-recipe 1\ncompiler clang-22\nsteps thin,direct-calls\n' >../recipe/recipe.txt
    # shellcheck disable=SC2016 # The build's shell expands it.
    run -0 temper build --recipe ../recipe -- sh -ec "$small_build"'
        for request in .temper/bin/twins/*/request; do rm "$request"; mkdir "$request"; done
        gcc -shared bump.o run.o -o lib.so'
    contains "$output" "1 command fell back: its calls were not made direct"
    equals "$(LD_PRELOAD=../other.so ./app)" '2000 2000 1'
}

@test "an object compiled with and without -fPIC keeps the right form for each link" {
    small_library
    mkdir ../recipe
    printf 'temper-recipe 1\ncompiler clang-22\nsteps thin\n' >../recipe/recipe.txt
    temper build --recipe ../recipe -- sh -ec 'gcc -O2 -fPIC -c bump.c run.c; gcc -O2 -c bump.c -o pie.o
        gcc -shared bump.o run.o -o lib.so; gcc -shared pie.o run.o -o pie.so; gcc -O2 main.c ./lib.so -o app'
    equals "$(LD_PRELOAD=../other.so ./app)" '2000 2000 1'
    equals "$(LD_PRELOAD=../other.so:./pie.so ./app)" '2000 2000 1'
}
