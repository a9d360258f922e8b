# A project that builds plainly can be trained, whatever it makes the launcher give up.
# needs: gfortran distcc sccache gcc-aarch64-linux-gnu libc6-dev-arm64-cross
load common
load project

setup() {
    mkdir "$BATS_TEST_TMPDIR/project"
    cd "$BATS_TEST_TMPDIR/project" || return
    echo 'int twice_(int *x) { return *x *= 2; }' >twice.c
    echo 'int twice_(int *); int main(void) { int x = 21; return twice_(&x) - 42; }' >main.c
}

# trains COMPILER SCRIPT: the instrumented ./app works, and counts the call of twice_().
trains() {
    rm -rf .temper ./*.profdata
    run -0 temper build --instrument --compiler "$1" -- sh -ec "$2"
    if [[ $1 == gcc ]]; then
        ./app
        contains "$(find .temper/gathered -name '*.gcda')" twice
    else
        temper collect --quiet --output app.profdata -- ./app
        equals "$(count_of app.profdata twice_)" 1
    fi
}

# bats test_tags=slow
@test "a link that lld or clang cannot make still gets the profile runtime" {
    trains clang-22 'gcc -O2 main.c twice.c -Wl,--default-symver -o app'
    contains "$output" "the usual linker and no LTO, because clang-22 could not link it"
    contains "$output" --default-symver
    printf '*self_spec:\n+ -Wl,-z,now\n' >link.specs
    trains clang-22 'gcc -O2 -c main.c twice.c; gcc -specs=link.specs main.o twice.o -o app'
    contains "$(readelf -d app)" NOW
}

# bats test_tags=slow
@test "a nested function stays with gcc, is named, and gets its executable stack" {
    printf '%s\n' 'int twice_(int *);' 'static int call(int (*volatile f)(void)) { return f(); }' \
        'int main(void) { int x = 21; int inner(void) { return twice_(&x); } return call(inner) - 42; }' >main.c
    trains clang-22 'gcc -O2 main.c twice.c -o app'
    contains "$output" "1 command fell back: clang-22 could not compile it: main.c:3:"
}

@test "another language's driver links instrumented objects" {
    printf 'program p\ninteger i\ni = 21\ncall twice(i)\nif (i /= 42) stop 1\nend\n' >main.f90
    for compiler in clang-22 gcc; do
        trains $compiler 'cc -O2 -c twice.c; ar rc libtwice.a twice.o; gfortran main.f90 -L. -ltwice -o app'
    done
}

@test "programs without the C library, and ifunc resolvers, get no counters that they cannot run" {
    printf '%s\n' 'int twice_(int *); int (*volatile hook)(int *) = twice_;' \
        'void _start(void) { int x = 0; __asm__ volatile("syscall" :: "a"(60), "D"(hook(&x))); }' >start.c
    printf '%s\n' 'int twice_(int *); static int one(void) { int x = 21; return twice_(&x) - 42; }' \
        'static void *pick(void) { return one; } void *(*volatile way)(void) = pick;' \
        'static void *resolve(void) { return way(); } int f(void) __attribute__((ifunc("resolve")));' \
        'int main(void) { return f(); }' >main.c
    for compiler in clang-22 gcc; do
        trains $compiler 'cc -O2 -c start.c twice.c; cc -O2 -ffreestanding -c start.c -o free.o
            cc -nostdlib -static start.o twice.o -o by-driver; ld free.o twice.o -o by-hand
            cc -O2 -static main.c twice.o -o app'
        contains "$output" "2 commands fell back: it does without the C library"
        contains "$output" "1 command fell back: it is freestanding"
        ./by-driver
        ./by-hand
    done
}

# bats test_tags=slow
@test "a % in the path does not stop LTO" {
    mkdir 'feature%2Fx' recipe
    printf 'temper-recipe 1\ncompiler clang-22\nsteps thin\n' >recipe/recipe.txt
    cd 'feature%2Fx'
    run -0 temper build --recipe ../recipe -- gcc -O2 ../main.c ../twice.c -o "$PWD/app"
    lacks "$output" "fell back"
    lacks "$(objdump --disassemble=main app)" twice_
}

# bats test_tags=slow
@test "CMake's search for C++ modules keeps only a source that has one from clang" {
    printf 'export module m;\nexport int f() { return 1; }' >module.cc
    echo 'int g() { return 2; }' >plain.cc
    run -0 temper build --instrument -- g++ -O2 -std=c++20 -fmodules-ts -c module.cc plain.cc
    contains "$output" "1 command fell back: clang-22 does not honour the build's C++ modules"
    contains "$(readelf -p .comment plain.o)" clang
}

# bats test_tags=slow
@test "a cross compiler's commands get the recipe" {
    mkdir recipe
    for compiler in clang-22 gcc-12; do
        printf 'temper-recipe 1\ncompiler %s\nsteps full\n' $compiler >recipe/recipe.txt
        run -0 temper build --recipe recipe -- sh -ec \
            'aarch64-linux-gnu-gcc -O2 -c main.c twice.c; aarch64-linux-gnu-gcc main.o twice.o -o app'
        lacks "$output" warning
        contains "$(readelf -h app)" AArch64
        lacks "$(readelf -sW app)" twice_
    done
}

@test "damaged objects and archives get the linker's own verdict" {
    mkdir recipe
    printf 'temper-recipe 1\ncompiler clang-22\nsteps thin\n' >recipe/recipe.txt
    temper build --recipe recipe -- sh -c 'gcc -O2 -c main.c twice.c; ar rcs whole.a twice.o main.o'
    local size
    size=$(stat -c %s whole.a)
    RANDOM=15
    for _ in {1..8}; do
        head -c $((RANDOM % 2 ? size : RANDOM % size)) whole.a >damaged.a
        for _ in {1..12}; do
            printf '\377' | dd of=damaged.a bs=1 seek=$((8 + RANDOM % (size - 8))) conv=notrunc status=none
        done
        run .temper/bin/gcc damaged.a -o app
        ((status <= 1))
        lacks "$output" temper:
    done
}

teardown() {
    [[ ! -s ../farm.pid ]] || kill "$(<../farm.pid)"
}

# bats test_tags=slow
@test "behind distcc the farm compiles with the profile, and behind sccache nothing is cached" {
    local port=$((20000 + $$ % 10000)) script='distcc gcc -O2 -c main.c; distcc gcc -O2 -c twice.c; gcc main.o twice.o -o app'
    chmod a+x "$BATS_RUN_TMPDIR" # The server gives up root.
    install -m 666 /dev/null ../farm.log
    install -m 666 /dev/null ../farm.pid
    command -v clang-22 >../allowed
    DISTCC_CMDLIST=$BATS_TEST_TMPDIR/allowed distccd --daemon --listen 127.0.0.1 --allow 127.0.0.1 --port $port --jobs 1 \
        --pid-file "$BATS_TEST_TMPDIR/farm.pid" --log-file "$BATS_TEST_TMPDIR/farm.log" --log-level info 3>&-
    export DISTCC_HOSTS=127.0.0.1:$port DISTCC_DIR=$BATS_TEST_TMPDIR/distcc
    mkdir "$DISTCC_DIR"
    trains clang-22 "$script"
    run -0 temper build --profile app.profdata --steps pgo,thin --min-match 100 -- sh -ec "$script"
    contains "$(<../farm.log)" "clang-22 twice.c"
    lacks "$(objdump --disassemble=main app)" twice_
    trains clang-22 "${script//distcc/sccache}"
}

# bats test_tags=slow
@test "what an ifunc resolver calls in other files runs, and the rest is counted" {
    echo 'int deep(void); int (*volatile ask)(void) = deep; int level(void) { return ask(); }' >level.c
    echo 'int deep(void) { return 1; }' >deep.c
    printf '%s\n' 'int level(void), twice_(int *); static int one(void) { int x = 21; return twice_(&x) - 42; }' \
        'static void *resolve(void) { return level() ? one : 0; }' \
        'int f(void) __attribute__((ifunc("resolve"), visibility("hidden"))); int work(void) { return f(); }' >work.c
    echo 'int work(void); int main(void) { return work(); }' >main.c
    for compiler in gcc clang-22; do
        trains $compiler 'cc -O2 -fPIC -c *.c; ar rc libcpu.a level.o deep.o
            cc -static main.o work.o twice.o -L. -lcpu -o app
            cc -shared work.o twice.o level.o deep.o -Wl,-z,now -o work.so; cc main.o ./work.so -o shared'
        contains "$output" "2 commands fell back: objects that an ifunc resolver calls got no counters"
        ./shared
    done
    mkdir recipe
    printf 'temper-recipe 1\ncompiler clang-22\nsteps thin\n' >recipe/recipe.txt
    run -0 temper build --recipe recipe -- cc -O2 -fPIC -shared work.c twice.c level.c deep.c -Wl,-z,now -o work.so
    contains "$output" "lld would run an ifunc resolver before its calls work"
    cc main.c ./work.so -o shared
    ./shared
    sed -i 's/^int f/static int f/; s/, visibility("hidden")//' work.c
    run -0 temper build --recipe recipe -- cc -O2 -c work.c twice.c
    contains "$(nm --extern-only work.o)" work
    lacks "$(nm --extern-only work.o)" ' i f'
}

@test "an ifunc resolver may call into another of the project's libraries" {
    echo 'static int one(void) { return 1; } int (*volatile ask)(void) = one; int level(void) { return ask(); }
        __thread int calls; int count(void) { return ++calls; }' >level.c
    echo 'extern __thread int calls __attribute__((tls_model("initial-exec"))); int seen(void) { return calls; }' >seen.c
    printf '%s\n' 'int level(void), count(void), seen(void), twice_(int *);' \
        'static int one(void) { int x = 20 + count(); return twice_(&x) - 41 - seen(); }' \
        'static void *resolve(void) { return level() ? one : 0; }' \
        'int f(void) __attribute__((ifunc("resolve"))); int main(void) { return f(); }' >main.c
    for compiler in gcc clang-22; do
        trains $compiler 'cc -O2 -fPIC -shared level.c seen.c twice.c -o cpu.so; cc -O2 main.c ./cpu.so -o app'
        lacks "$output" "as typed"
    done
}
