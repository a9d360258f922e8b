# Which links the steps heap and huge-pages change, and what they say of the others.
# needs: clang-22 lld-22 libjemalloc-dev
# shellcheck disable=SC2030,SC2031 # The helpers run in the shell of the test that calls them.
load ../common

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp "$BATS_TEST_DIRNAME/check.h" .
    printf '#include "check.h"\nint main(void) { puts(allocator_is_active() ? "active" : "aside"); }\n' |
        tee main.cpp >main.c
}

# build COMPILER STEPS COMMAND: runs a shell command under a recipe.
build() {
    mkdir -p recipe
    printf 'temper-recipe 1\ncompiler %s\nsteps %s\n' "$1" "${2// /,}" >recipe/recipe.txt
    run -0 temper build --recipe recipe -- sh -ec "$3"
}

exports() {
    nm -D --defined-only "$1" | awk '$2 ~ /[TW]/ { print $3 }' | LC_ALL=C sort | xargs
}

needs() {
    readelf -d "$1" | grep NEEDED
}

FAMILY="aligned_alloc calloc free malloc malloc_usable_size memalign posix_memalign realloc"
OPERATORS="_ZdaPv _ZdaPvm _ZdlPv _ZdlPvm _Znam _Znwm"

# bats test_tags=slow
@test "programs get the allocator and no new library; shared libraries get nothing" {
    printf '#include <string>\nstd::string *kept = new std::string(99, 0);\n' >new.cpp
    gcc main.c -o plain
    for recipe in "gcc-12 heap" "gcc-12 full heap huge-pages" "clang-22 heap" "clang-22 full heap"; do
        build "${recipe%% *}" "${recipe#* }" 'cc -O2 main.c -s -o app; cc -O2 main.c -no-pie -fuse-ld=gold -o fixed
            c++ -O2 main.cpp new.cpp -o cxx; cc -O2 -shared -fPIC main.c -o libmain.so'
        lacks "$output" "left a program's"
        equals "$(./app) $(./fixed) $(./cxx)" "active active active"
        equals "$(exports app)" "$FAMILY"
        contains "$(exports cxx)" "$OPERATORS $FAMILY"
        equals "$(exports libmain.so)" main
        equals "$(needs app)" "$(needs plain)"
        [[ $(readelf -lW app | grep GNU_STACK) == *" RW "* ]]
    done
}

@test "the allocator's objects keep a program's marks of control-flow protection" {
    [[ $(uname -m) == x86_64 ]] || skip "the marks are x86's"
    for object in "$(dirname "$TEMPER")"/runtime/heap/*.o; do
        contains "$(readelf -n "$object")" "IBT, SHSTK"
    done
}

# stands_aside REASON COMMAND [COMPILER]: the command's ./app is as it would be without the step.
stands_aside() {
    for recipe in "gcc-12 full heap" "${3:-clang-22} full heap huge-pages"; do
        build "${recipe%% *}" "${recipe#* }" "$2"
        contains "$output" "heap left a program's malloc alone, because $1"
        lacks "$(readelf -SW app)" .temper.heap
        run -0 ./app
    done
}

@test "a program keeps its own malloc, from an object, an archive or a library" {
    echo 'void *__libc_malloc(unsigned long); void *malloc(unsigned long n) { return __libc_malloc(n); }' >own.c
    stands_aside "it has its own malloc" 'cc -O2 -fno-builtin main.c own.c -s -o app'
    gcc -c own.c && ar rc libown.a own.o
    stands_aside "it has its own malloc" 'cc -O2 main.c libown.a -o app'
    stands_aside "libjemalloc.so has its own malloc" 'cc -O2 main.c -Wl,--as-needed -ljemalloc -o app'
    contains "$(needs app)" libjemalloc
}

@test "a program that looks into glibc's allocator keeps it" {
    echo '#include <malloc.h>
          __attribute__((constructor)) void look(void) { volatile size_t used = mallinfo2().uordblks; }' >look.c
    stands_aside "it calls mallinfo2" 'cc -O2 main.c look.c -o app'
    gcc -shared -fPIC look.c -o liblook.so
    # shellcheck disable=SC2016
    stands_aside "liblook.so calls mallinfo2" 'cc -O2 main.c -L. -llook -Wl,-rpath,"$PWD" -o app'
}

@test "heap-mallinfo serves a program that calls mallinfo, and counts its small blocks" {
    echo '#include <malloc.h>
          #include <stdlib.h>
          void *volatile blocks[100000];
          __attribute__((constructor)) void look(void) {
              size_t before = mallinfo2().uordblks;
              for (int i = 0; i < 100000; i++) blocks[i] = malloc(100);
              size_t most = mallinfo2().uordblks, old = mallinfo().uordblks;
              for (int i = 0; i < 100000; i++) free(blocks[i]);
              if (most - before < 1e7 || most - before > 1.2e7 || old != most) exit(3);
              if (mallinfo2().uordblks > before + 1e6) exit(4);
          }' >look.c
    for recipe in "gcc-12 heap-mallinfo" "clang-22 full heap heap-mallinfo huge-pages"; do
        build "${recipe%% *}" "${recipe#* }" 'cc -O2 -w main.c look.c -o app'
        equals "$(./app) $(MALLOC_PERTURB_=0 ./app)" "active aside"
        equals "$(exports app)" "$FAMILY"
    done
    gcc -w -shared -fPIC look.c -o liblook.so
    # shellcheck disable=SC2016
    build gcc-12 heap-mallinfo 'cc -O2 main.c -L. -llook -Wl,-rpath,"$PWD" -o app'
    contains "$output" "because liblook.so calls mallinfo"
}

@test "a program that mocks what the allocator calls keeps glibc's; other mocks do no harm" {
    echo 'void __wrap_mmap(void) { __builtin_trap(); } void __wrap_strdup(void) { __builtin_trap(); }' >mock.c
    build gcc-12 heap 'cc main.c mock.c -Wl,--wrap=mmap -o app; cc main.c mock.c -Wl,--wrap,strdup -o other'
    contains "$output" "because it wraps mmap"
    equals "$(./app) $(./other)" "aside active"
}

@test "a program that may load a library with RTLD_DEEPBIND keeps glibc's allocator" {
    echo '#include <dlfcn.h>
          __attribute__((constructor)) void load(void) { dlopen("libm.so.6", RTLD_NOW); }' >load.c
    build gcc-12 heap 'cc main.c load.c -o app'
    equals "$(./app)" active
    sed -i 's/RTLD_NOW/& | RTLD_DEEPBIND/' load.c
    stands_aside "it may load libraries with RTLD_DEEPBIND" 'cc -O2 main.c load.c -o app'
}

# bats test_tags=slow
@test "static links, sanitizers, version scripts and -nostdlib are left alone" {
    echo '{ local: *; };' >hidden.map
    echo 'APP_1 { global: *; };' >versioned.map
    stands_aside "it is linked statically" 'cc -O2 main.c -static -o app'
    stands_aside "it has a sanitizer" 'cc -O2 main.c -fsanitize=leak -o app' gcc-12
    for map in hidden versioned; do
        stands_aside "its link hides malloc" "cc -O2 main.c -Wl,--version-script=$map.map -o app"
    done
    stands_aside "it is linked with -nodefaultlibs" 'cc -O2 main.c -nodefaultlibs -lc -o app'
}

@test "a program's own operator new stays, over the allocator's malloc" {
    echo '#include "check.h"
          static int calls;
          void *operator new(size_t size) { calls++; return malloc(size); }
          void operator delete(void *block) noexcept { calls++; free(block); }
          int main() { int *volatile one = new int; delete one; int *volatile two = new int[2];
                       delete[] two; printf("%d %d", calls, allocator_is_active()); }' >own.cpp
    for compiler in gcc-12 clang-22; do
        build $compiler heap 'c++ -w own.cpp -o app; c++ main.cpp -static-libstdc++ -o apart'
        contains "$output" "operator new alone, because it has its own operator new or delete"
        equals "$(./app) $(./apart)" "4 1 active"
    done
}

@test "huge-pages works alone, and aligns large code" {
    printf '.text\n.fill 5000000, 1, 0x90\n.section .note.GNU-stack\n' >large.s
    gcc -c large.s
    build gcc-12 huge-pages 'cc main.c -o small; cc main.c large.o -o large; cc main.c large.o -static -o static'
    equals "$(./small) $(./large) $(./static)" "aside aside aside"
    equals "$(exports small)" "$FAMILY"
    lacks "$(readelf -lW small)" "R E 0x200000"
    contains "$(readelf -lW large)" "R E 0x200000"
    contains "$(readelf -lW static)" "R E 0x200000"
}

# bats test_tags=slow
@test "the report says what each link got" {
    printf '#include <malloc.h>\nint main(void) { return malloc_trim(0) > 1; }\n' >trim.c
    run -0 temper optimize --compiler gcc --steps heap,huge-pages --train ./trim --bench true \
        --build 'cc -O2 main.c -o app && cc -O2 trim.c -o trim && cc -O2 -shared -fPIC main.c -o libmain.so'
    report=$(cat temper-out/report.json)
    contains "$report" "1 of 2 programs got the allocator"
    contains "$report" "trim: left alone, because it calls malloc_trim"
    contains "$report" "libmain.so: a library uses its host's allocator"
    contains "$report" "app: the heap"
}
