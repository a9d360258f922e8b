# A build with a recipe means what it means as typed, also where no training would notice.
# needs: clang-14 lld-14 dwz
load common
load project

# both COMPILER STEPS SCRIPT: runs SCRIPT as typed in a copy of the folder, and then here with a recipe.
both() {
    rm -rf "$PWD.plain" .temper ./*.o ./*.a ./*.so app
    cp -r . "$PWD.plain"
    (cd "$PWD.plain" && sh -ec "$3")
    mkdir -p ../recipe
    printf 'temper-recipe 1\ncompiler %s\nsteps %s\n' "$1" "$2" >../recipe/recipe.txt
    run -0 temper build --recipe ../recipe -- sh -ec "$3"
}

# agree EXPECTED COMMAND: it prints that in both folders.
agree() {
    equals "$(cd "$PWD.plain" && sh -c "$2")" "$1"
    equals "$(sh -c "$2")" "$1"
}

# main.c prints probe(). It calls seven() of seven.c, unless LTO has joined the two.
setup() {
    mkdir "$BATS_TEST_TMPDIR/project"
    cd "$BATS_TEST_TMPDIR/project" || return
    echo 'int seven(void) { return 7; }' >seven.c
    printf '%s\n' 'int printf(const char *, ...), probe(void), seven(void);' \
        'int main(void) { printf("%d", probe() + seven() - 7); }' >main.c
}

was_joined() {
    lacks "$(objdump -d --disassemble=main app)" '<seven'
}

@test "a file with an option, attribute or pragma that only gcc honours stays with gcc" {
    local order='struct s { short x; }; int probe(void) { struct s s = {1}; char c[2]; __builtin_memcpy(c, &s, 2); return c[1]; }'
    local overflow='int f(int x) { int y = x + 1; return y < x; } int probe(void) { volatile int x = 2147483647; return f(x); }'
    while IFS='|' read -r flag source named; do
        printf '%b\n' "$source" >probe.c
        both clang-22 thin "gcc -O2 -w $flag -c probe.c; gcc -O2 main.c seven.c probe.o -o app"
        contains "$output" "1 command fell back: clang-22 does not honour $named"
        agree 1 ./app
        was_joined
    done <<END
-fsingle-precision-constant|int probe(void) { return sizeof 0.1 == 4; }|-fsingle-precision-constant
-funsigned-bitfields|int probe(void) { struct { int x : 1; } s = {1}; return s.x; }|-funsigned-bitfields
|${order/struct/struct __attribute__((packed, __scalar_storage_order__(\"big-endian\")))}|the attribute scalar_storage_order
|#pragma GCC diagnostic ignored "-Wunknown-pragmas"\\n#pragma scalar_storage_order big-endian\\n$order|#pragma scalar_storage_order
|#if __GNUC__ > 8\\n[[gnu::optimize("O2,wrapv")]]\\n#endif\\n$overflow|optimize("-fwrapv")
END
}

@test "what only tunes, and what only looks like an attribute, does not keep a file from clang" {
    printf '%s\n' '#include <immintrin.h>' '#pragma GCC optimize("O3", "no-tree-pre")' \
        'const char *text = "\" __attribute__((symver)) ; asm(";' \
        '__attribute__((noclone, optimize("unroll-loops"), invented)) int probe(void) { return 1; }' >probe.c
    both clang-22 thin 'gcc -O2 -w -fno-gcse -fipa-pta -fno-plt --param max-unroll-times=2 *.c -o app'
    lacks "$output" "fell back"
    made_by_clang app
}

# bats test_tags=slow
@test "the typed compiler's standard, contraction, libraries and debug format carry over" {
    mkdir bin
    printf '#!/bin/sh\nexec /usr/bin/gcc -std=gnu99 "$@"\n' >bin/gcc-99
    chmod +x bin/gcc-99
    printf '%s\n' 'int probe(void) { return __STDC_VERSION__; }' >probe.c
    echo 'double f(double a, double b) { return a * a - b; }' >iso.c
    cp iso.c gnu.c
    PATH=$PWD/bin:$PATH both clang-22 thin 'gcc -O2 -mfma -std=c11 -c iso.c; gcc -O2 -mfma -c gnu.c
        gcc-99 -O2 -g main.c seven.c probe.c -lresolv -o app'
    lacks "$output" "fell back"
    agree 199901 ./app
    agree "0 1" '{ objdump -d iso.o | grep -c vfm; objdump -d gnu.o | grep -c vfm; } | xargs'
    agree 1 'readelf -d app | grep -c NEEDED'
    dwz app
}

# bats test_tags=slow
@test "a build without -O keeps its overflow checks and its flags without volatile" {
    echo 'int probe(void) { volatile int v = 2147483640; int n = v, m = n + 100; return m > n; }' >probe.c
    printf '%s\n' '#include <setjmp.h>' 'jmp_buf b; void jump(void) { longjmp(b, 1); }' \
        'int main(void) { int n = 1; if (setjmp(b)) return n; n = 0; jump(); }' >jump.c
    both clang-22 thin 'gcc main.c seven.c probe.c -o app; gcc jump.c -o jump'
    agree 0 ./app
    was_joined
    ./jump
}

# bats test_tags=slow
@test "a library's functions can be replaced, and its inline functions are still inlined" {
    printf '%s\n' 'int allowed(void) { return 1; } int near(void) { return allowed(); }' >near.c
    printf '%s\n' 'int allowed(void), near(void); int probe(void) { return 10 * near() + allowed(); }' >far.c
    local cxx='template <class T> T same(T x) { return x; } extern "C"'
    echo "$cxx { int allowed() { return 1; } int near() { return same(allowed()); } }" >near.cc
    echo "$cxx { $(<far.c) }" >far.cc
    echo 'int allowed(void) { return 2; }' | gcc -shared -fPIC -xc - -o ../other.so
    while read -r typed type steps expected; do
        both clang-22 "$steps" "$typed -O2 -fPIC -c near.$type far.$type seven.c; $typed -shared near.o far.o -o lib.so
            gcc -O2 main.c seven.o ./lib.so -o shared; gcc -O2 main.c seven.o near.o far.o -o app"
        lacks "$output" "fell back"
        agree "$expected" 'LD_PRELOAD=../other.so ./shared'
        lacks "$(objdump -d lib.so)" same
        lacks "$(objdump -d --disassemble=main app | grep -v printf)" call
    done <<END
gcc c thin 22
gcc cc thin 22
gcc cc full 22
clang-22 c thin 12
END
}

# bats test_tags=slow
@test "modules share the variables of inline functions, as g++ has them do" {
    echo 'inline int counts; inline int &ids() { static int n; return n; } extern "C" int next() { return ++ids() + ++counts; }' >module.cc
    printf '%s\n' '#include <dlfcn.h>' 'static int next(char *p) { return ((int (*)(void))dlsym(dlopen(p, RTLD_NOW), "next"))(); }' \
        'int probe(void) { next("./a.so"); return next("./b.so"); }' >probe.c
    for recipe in "clang-22 o3" "clang-22 thin" "gcc-12 thin"; do
        # shellcheck disable=SC2086
        both $recipe 'g++ -O2 -fPIC -shared module.cc -o a.so; cp a.so b.so; gcc -O2 *.c -o app'
        agree 4 ./app
    done
}

@test "under LTO, edited objects, assembly, sections and --wrap keep their effect" {
    echo 'int old(void); int edited(void) { return old(); }' >edited.c
    echo 'int check(void) { return 0; }' >check.c
    printf '%s\n' 'static __attribute__((used)) int own(void) { return 100; }' 'asm(".globl by_asm; by_asm: jmp own");' >assembly.c
    echo 'int entry __attribute__((section("jobs"))) = 1000;' >entry.c
    printf '%s\n' 'extern int __start_jobs[] __attribute__((weak)); int edited(void), check(void), by_asm(void);' \
        'static __attribute__((used)) int own(void) { return 0; }' \
        'int old(void) { return 0; } int new(void) { return 1; } int __wrap_check(void) { return 10; }' \
        'int probe(void) { return edited() + check() + by_asm() + *__start_jobs; }' >probe.c
    for recipe in "clang-22 full" "gcc-12 thin"; do
        # shellcheck disable=SC2086
        both $recipe 'gcc -O2 -c *.c; /usr/bin/objcopy --redefine-sym old=new edited.o
            gcc *.o -Wl,--wrap=check,--gc-sections -o app'
        contains "$output" "objects that another tool made or changed were left out of LTO"
        lacks "$output" "usual linker"
        agree 1111 ./app
        was_joined
    done
}

@test "LTO does not see through --wrap=malloc, --defsym or a library's constant" {
    printf '%s\n' 'void *make(void), free(void *); int first(void), limit_now(void); extern int made;' \
        'int probe(void) { free(make()); return 100 * made + 10 * first() + limit_now(); }' >probe.c
    echo 'void *make(void) { return __builtin_malloc(8); }' >make.c
    printf '%s\n' 'int made; const int limit = 2; void *__real_malloc(long);' \
        'void *__wrap_malloc(long n) { made++; return __real_malloc(n); }' >own.c
    echo 'int first(void) { return 1; } int second(void) { return 2; }' >two.c
    mkdir lib
    echo 'extern const int limit; int limit_now(void) { return limit; }' >lib/use.c
    echo 'const int limit = 1;' >lib/limit.c
    both gcc-12 full 'gcc -O2 -fPIC -shared lib/*.c -o lib.so
        gcc -O2 *.c ./lib.so -Wl,--wrap=malloc,--defsym=first=second -o app'
    agree 122 ./app
    was_joined
}

@test "a link that lld would make otherwise goes to the usual linker" {
    echo '__attribute__((noipa)) int check(void) { return 1; } int probe(void) { return check(); }' >own.c
    echo 'int __wrap_check(void) { return 0; }' >wrapper.c
    both clang-22 thin 'gcc -O2 main.c seven.c own.c wrapper.c -Wl,--wrap=check -o app'
    agree 1 ./app
    echo 'int probe(void) { return 0; }' >early.c
    both clang-22 thin 'gcc -O2 -c *.c; ar rc early.a early.o; ar rc late.a own.o; gcc early.a main.o seven.o late.a -o app'
    contains "$output" "two of its archives define 'probe'"
    agree 1 ./app
    both clang-22 thin 'gcc -O2 -c *.c; ar rc early.a early.o; ar rc late.a own.o; gcc main.o seven.o early.a late.a -o app'
    agree 0 ./app
    was_joined
    echo 'int n; static void f(void) { n = 1; } void (*p)(void) __attribute__((section(".ctors"))) = f; int probe(void) { return n; }' >ctors.c
    both clang-22 thin 'gcc -O2 main.c seven.c ctors.c -o app'
    agree 1 ./app
}

@test "constructors run in the order of the link, and an archive gives a common its value" {
    for n in 1 2 3; do
        echo "extern int order; __attribute__((constructor)) static void f(void) { order = order * 10 + $n; }" >$n.c
    done
    echo 'asm("");' >>2.c
    echo 'int order; int probe(void) { return order; }' >probe.c
    echo 'int order = 9;' >value.c
    for recipe in "clang-22 thin" "gcc-12 full"; do
        # shellcheck disable=SC2086
        both $recipe 'gcc -O2 -c value.c; ar rc value.a value.o; gcc -O2 -fcommon [1-3].c main.c probe.c seven.c value.a -o app'
        agree 9123 ./app
        was_joined
    done
}

# bats test_tags=slow
@test "<iostream> alone does not keep a file out of LTO" {
    printf '#include <iostream>\nextern "C" int probe() { return 1; }\n' >probe.cc
    echo '__attribute__((constructor)) static void f(void) { asm volatile(""); }' >>seven.c
    both gcc-12 full 'gcc -O2 -c *.c probe.cc; g++ *.o -o app'
    lacks "$output" "fell back"
    lacks "$(objdump --disassemble=main app)" '<probe'
}

# bats test_tags=slow
@test "an object of gcc's own LTO is not taken for an empty one" {
    echo 'int set; int probe(void) { return set; }' >probe.c
    echo 'extern int set; __attribute__((constructor, noipa)) static void f(void) { set = 1; }' >start.c
    both clang-22 thin 'gcc -O2 -flto -c *.c; gcc -flto *.o -o app'
    agree 1 ./app
    was_joined
    both clang-22 thin '/usr/bin/gcc -O2 -flto -c start.c; gcc -O2 -flto main.c probe.c seven.c start.o -o app'
    agree 1 ./app
}

@test "a library that only another library uses is still loaded" {
    echo 'double cbrt(double); volatile double x = 27; int probe(void) { return cbrt(x) + 0.5; }' >probe.c
    both clang-22 thin 'gcc -O2 -fPIC -shared probe.c -o libprobe.so; gcc -O2 main.c seven.c -L. -lprobe -lm -lresolv -o app'
    agree 3 'LD_LIBRARY_PATH=. ./app'
    agree 3 'readelf -d app | grep -c NEEDED'
    was_joined
}

@test "archives hold plain machine code from the start, and still take part in LTO" {
    echo 'int probe(void) { return 1; }' >probe.c
    while read -r compiler kind library; do
        both "$compiler" thin "gcc -O2 -g -c *.c; ar $kind libs.a probe.o seven.o; cp seven.o ../installed.o
            gcc main.o $library -o app"
        lacks "$output" "fell back"
        was_joined
        equals "$(head -c 4 ../installed.o | tail -c 3)" ELF
        lacks "$(readelf -SW ../installed.o 2>&1)" lto
        strip -g ../installed.o
        gcc -fno-use-linker-plugin main.c probe.c ../installed.o -o ../other
        equals "$(../other)" 1
    done <<END
clang-22 rcs libs.a
clang-22 rcsT -L . -l s
clang-14 rcs -Wl,--whole-archive,libs.a,--no-whole-archive
gcc-12 rcsT -L. -Wl,-Bstatic -ls -Wl,-Bdynamic
END
}

# bats test_tags=slow
@test "a later build of one file still joins it with the others" {
    echo 'int probe(void) { return 1; }' >probe.c
    both clang-22 thin 'gcc -O2 -c *.c; gcc *.o -o app'
    run -0 temper build --recipe ../recipe -- sh -c 'gcc -O2 -c main.c; gcc *.o -o app'
    was_joined
}

# bats test_tags=slow
@test "code that the training missed is vectorised as it is without a profile" {
    cat >app.c <<'END'
int a[4096], b[4096];
volatile int rare;
int mix(int x, int y) { return ((x * 3 ^ y) + (x >> 2) * 5 - (y << 3) + (x & y) * 7 ^ (x | 9) * (y - 4)) * 11 + (y >> 5) * (x ^ 77); }
__attribute__((noinline)) int missed(int n) { int s = 0; for (int i = 0; i < n; i++) s += mix(a[i], b[i]); return s; }
__attribute__((noinline)) int partly(int n) { int s = 1; if (rare) for (int i = 0; i < n; i++) s += a[i] + b[i] * 3; return s; }
int main(void) { for (int i = 0; i < 2000; i++) a[i] = b[i] = rare ? missed(i) : partly(i); }
END
    run -0 temper build --instrument -- gcc -O3 app.c -o app
    temper collect --quiet --output app.profdata -- ./app
    for steps in pgo pgo,thin; do
        run -0 temper build --profile app.profdata --steps $steps --min-match 100 -- gcc -O3 app.c -o app
        contains "$(objdump --disassemble=missed app)" xmm
        contains "$(objdump --disassemble=partly app)" xmm
    done
    run -0 temper build --profile app.profdata --steps pgo,size=0 -- gcc -O3 app.c -o app
    lacks "$(objdump --disassemble=missed app)" xmm
}

# bats test_tags=slow
@test "gcc too vectorises a loop that the training missed, or hardly ran, in a function that it ran" {
    cat >app.c <<'END'
#include <stdlib.h>
#define APART __attribute__((noipa))
int a[4096], b[4096];
volatile int rare;
APART static int partly(int n) { int s = 1; if (rare) for (int i = 0; i < n; i++) s += a[i] + b[i] * 3; return s; }
APART int nested(int n) {
    switch (rare) { case 0: return n; case 1: abort(); }
    while (rare--) for (int i = 0; i < n; i++) a[i] = b[i] > 9 ? a[i] + 1 : b[i];
    exit(0);
}
APART void hardly(int n) { for (int i = 0; i < n; i++) a[i] += b[i]; }
int main(void) { b[rare] = rare; hardly(500); for (int i = 0; i < 9000000; i++) rare = partly(i) + nested(i) < 0; }
END
    local build='gcc -O3 -c app.c; gcc app.o -o app'
    temper build --instrument --compiler gcc -- sh -c "$build"
    ./app && ./app
    cp -r .temper/gathered ../counts
    for steps in pgo pgo,full; do
        run -0 temper build --profile ../counts --compiler gcc --steps $steps --min-match 100 -- sh -c "$build"
        lacks "$output" warning
        for function in partly nested hardly; do
            contains "$(objdump -d app | sed -n "/^[0-9a-f]* <${function}[.>]/,/^\$/p")" xmm
        done
    done
    run -0 temper build --profile ../counts --compiler gcc --steps pgo,size=0 -- sh -c "$build"
    lacks "$(objdump -d app)" xmm
}

# bats test_tags=slow
@test "a library's static initialiser calls the function that replaces its own" {
    printf '%s\n' 'template <class T> T same(T x) { return x; }' 'extern "C" int allowed() { return 1; }' \
        'struct Rule { int value; Rule() : value(same(allowed())) {} }; static Rule rule;' \
        'extern "C" int near() { return rule.value; }' >near.cc
    echo 'extern "C" { int allowed(), near(); static int far = allowed(); int probe() { return 10 * near() + far; } }' >far.cc
    echo 'extern "C" { int allowed() { return 1; } int near() { return 0; } }' >apart.cc
    echo 'int allowed(void) { return 2; }' | gcc -shared -fPIC -xc - -o ../other.so
    while read -r compiler steps source expected; do
        both "$compiler" "$steps" "g++ -O2 -Werror -fPIC -shared $source far.cc -o lib.so; gcc -O2 main.c seven.c ./lib.so -o app"
        lacks "$output" warning
        agree "$expected" 'LD_PRELOAD=../other.so ./app'
        lacks "$(objdump -d lib.so)" same
    done <<END
clang-22 o3 near.cc 22
clang-22 thin near.cc 22
clang-22 full apart.cc 2
END
}

# bats test_tags=slow
@test "LTO keeps the calls to a project's own malloc and strlen" {
    printf '%s\n' '#include <stdlib.h>' 'void *make(void); size_t measure(const char *); extern volatile int made;' \
        'int probe(void) { made = 0; free(make()); return 10 * made + measure("four"); }' >probe.c
    printf '%s\n' '#include <stdlib.h>' 'void *make(void) { return malloc(8); }' >make.c
    printf '%s\n' '#include <string.h>' 'size_t measure(const char *text) { return strlen(text); }' >measure.c
    printf '%s\n' 'volatile int made; void *__libc_malloc(unsigned long);' \
        'void *malloc(unsigned long n) { made++; return __libc_malloc(n); }' \
        'unsigned long strlen(const char *text) { return 1; }' >own.c
    local users='main.c seven.c probe.c make.c measure.c'
    for recipe in "gcc-12 thin" "clang-22 full"; do
        for build in 'gcc -O2 *.c -o app' "gcc -O2 -fPIC -shared own.c -o own.so; gcc -O2 $users ./own.so -o app"; do
            # shellcheck disable=SC2086
            both $recipe "$build"
            contains "$output" "or its like were left out of LTO"
            agree 11 ./app
            was_joined
        done
    done
}

# bats test_tags=slow
@test "under -fno-builtin, LTO keeps the calls to a malloc and strlen that come only at run time" {
    printf '%s\n' '#include <stdlib.h>' 'void *make(void); size_t measure(const char *);' \
        'int probe(void) { free(make()); return measure("four"); }' >probe.c
    printf '%s\n' '#include <stdlib.h>' '#include <string.h>' 'void *make(void) { return malloc(77); }' \
        'size_t measure(const char *text) { return strlen(text); }' >make.c
    echo 'int made; void *__libc_malloc(unsigned long); unsigned long strlen(const char *text) { return made; }
        void *malloc(unsigned long n) { made += n == 77; return __libc_malloc(n); }' |
        gcc -shared -fPIC -xc - -o ../other.so
    for recipe in "gcc-12 full" "clang-22 thin"; do
        # shellcheck disable=SC2086
        both $recipe 'gcc -O2 -fno-builtin *.c -o app'
        agree 1 'LD_PRELOAD=../other.so ./app'
        was_joined
    done
}

# bats test_tags=slow
@test "a library keeps its -init function, the names of its templates, and a replaceable alias" {
    printf '%s\n' '#include <type_traits>' 'static int own() { return 1; }' \
        'template <class T, std::enable_if_t<(sizeof(T) > 1), int> = 0> int some(T) { return 0; } template int some(int);' \
        'extern "C" int allowed() __attribute__((alias("_ZL3ownv")));' >near.cc
    echo 'static int ready; extern "C" { int allowed(); void up() { ready = 10; } int probe() { return ready + allowed(); } }' >far.cc
    echo '{ global: probe; allowed; _Z*; local: *; };' >exports.map
    echo 'int allowed(void) { return 2; }' | gcc -shared -fPIC -xc - -o ../other.so
    while read -r typed compiler steps; do
        both "$compiler" "$steps" "$typed -O2 -w -fPIC -shared near.cc far.cc -Wl,-init,up,--version-script=exports.map -o lib.so
            gcc -O2 main.c seven.c ./lib.so -o app"
        agree 12 'LD_PRELOAD=../other.so ./app'
        [[ $typed != g++ ]] || agree _Z4someIiLi0EEiT_ 'nm -D lib.so | grep -o "_Z4some.*"'
    done <<END
g++ gcc-12 full
g++ clang-22 thin
g++ clang-22 thin,direct-calls
clang++-22 clang-22 thin
END
}
