#!/usr/bin/env bats
# The step libc.
# needs: clang-22 lld-22 gcc g++ locales binutils
load ../common

ROWS=$(sed -n 's/^__TEMPER_ROW(\([^,]*\),.*/\1/p' "$ROOT/runtime/libc/include/temper/rows.h")

setup() {
    mkdir "$BATS_TEST_TMPDIR/project" && cd "$BATS_TEST_TMPDIR/project" || return
}

# optimize COMPILER STEPS BUILD TRAIN: leaves the step's choice in $choice.
optimize() {
    temper optimize --compiler "$1" --steps "$2" --build "$3" --train "$4" --bench true \
        >../optimize.log 2>&1 || { cat ../optimize.log && return 1; }
    lacks "$(cat temper-out/logs/*)" 'ran as typed'
    choice=$(cat temper-out/recipe/libc.txt)$'\n'
}

# with_all COMPILER COMMAND: builds with every fast path.
with_all() {
    mkdir -p ../all
    printf 'temper-recipe 1\ncompiler clang-22\nsteps libc\n' >../all/recipe.txt
    printf 'temper-materials 1\nhas libc.txt\n' >../all/materials.txt
    # shellcheck disable=SC2086
    { echo 'temper-libc 1' && printf 'fast %s\n' $ROWS; } >../all/libc.txt
    run temper build --recipe ../all --compiler "$1" -- sh -c "$2"
    lacks "$output" 'ran as typed'
}

built_with_all() {
    with_all "$@"
    [[ $status == 0 ]] || { echo "$output" && return 1; }
    lacks "$output" warning
}

# bound PROGRAM ARGUMENT: the library's functions that it calls. The loader binds each at its first call.
bound() {
    LD_DEBUG=bindings "$@" 2>&1 | grep -F "binding file $1 "
}

# bats test_tags=slow
@test "each fast path is taken, and agrees with the library at page ends and in odd locales" {
    export LOCPATH=$BATS_TEST_TMPDIR:/usr/lib/locale
    localedef -i de_DE -f ISO-8859-1 ../comma
    localedef -i C -f CP1258 ../combining || (($? == 1))
    localedef -i C -f SHIFT_JIS ../yen || (($? == 1))
    localedef -i tr_TR -f UTF-8 ../dotless
    cp "$ROOT"/tests/libc/differential/* .
    local name build='gcc -O2 -w -c *.c &&
        g++ -O2 -Wall -fvisibility-inlines-hidden *.cpp *.o -o app'
    optimize gcc libc "$build" './app 3000'
    for name in $ROWS; do
        grep -E "^# $name: [1-9][0-9]+ of [0-9]+ calls were fast" <<<"$choice"
    done
    built_with_all gcc "$build"
    ./app 20000 C.utf8 comma combining yen dotless
    build=${build/gcc/clang-22}
    built_with_all clang-22 "${build/g++/clang++-22}"
    ./app 20000 C.utf8 comma combining yen dotless
}

# bats test_tags=slow
@test "the training chooses: a path that mostly misses is not used" {
    cat >app.c <<'EOF'
#include <math.h>
#include <stdio.h>
#include <string.h>
int main(int argc, char **argv)
{
    char a[64], b[64];
    double sum = 0;
    for (int i = 0; i < 5000; i++) {
        snprintf(a, sizeof a, "%s%d", argv[1], i);
        snprintf(b, sizeof b, "%s%d", argv[1], i / 2);
        sum += (strcmp(a, b) > 0) + fmod(i, 7);
    }
    printf("%g\n", sum);
}
EOF
    gcc app.c -o plain -lm
    optimize gcc libc,pgo,full 'cc -O2 app.c -o app -lm' './app x'
    contains "$choice" $'\nfast strcmp\n'
    contains "$choice" $'\nfast fmod\n'
    contains "$choice" $'\nfast snprintf\n'
    contains "$(cat temper-out/report.json)" 'fast paths for strcmp, fmod'
    equals "$(temper-out/tree/app x)" "$(./plain x)"
    contains "$(bound ./plain x)" snprintf
    lacks "$(bound temper-out/tree/app x)" snprintf
    lacks "$(bound temper-out/tree/app x)" strcmp
    lacks "$(bound temper-out/tree/app x)" fmod
    optimize clang-22 libc,pgo,full 'cc -O2 app.c -o app -lm' './app a-long-common-prefix'
    contains "$choice" '# strcmp: 0 of 5000 calls were fast'
    lacks "$choice" 'fast strcmp'
    lacks "$(bound temper-out/tree/app x)" snprintf
    equals "$(temper-out/tree/app x)" "$(./plain x)"
}

# bats test_tags=slow
@test "what a project defines, wraps, extends or takes the address of is left alone" {
    cat >library.c <<'EOF'
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
void *parser(void) { return strtod; }
int compare(const char *a, const char *b) { return strcmp(a, b); }
double rest(double x) { return fmod(x, 4); }
EOF
    cat >own.c <<'EOF'
#include <printf.h>
int strcmp(const char *a, const char *b) { return 42; }
long __wrap_strtol(const char *text, char **end, int base) { return 43; }
static int show(FILE *to, const struct printf_info *info, const void *const *values) { return fputs("44", to) * 2; }
static int takes(const struct printf_info *info, size_t n, int *types, int *sizes) { *types = PA_INT; return 1; }
void extend(void) { register_printf_specifier('x', show, takes); }
EOF
    cat >app.c <<'EOF'
#include <stdio.h>
#include <stdlib.h>
void *parser(void), extend(void);
int compare(const char *a, const char *b);
double rest(double x);
int main(int argc, char **argv)
{
    long sum = 0;
    for (int i = 0; i < 2000; i++)
        sum += compare(argv[1], "b") + strtol(argv[1], 0, 10) + strtod(argv[1], 0) + rest(i);
    extend();
    puts("start");
    printf("%ld %x %d\n", sum, 1, parser() == (void *)strtod);
    return sum != 175000;
}
EOF
    # shellcheck disable=SC2016
    optimize gcc libc 'cc -O2 -shared -fPIC library.c -o libown.so -lm &&
        cc -O2 -s app.c own.c -o app -Wl,--wrap=strtol,-rpath,\$ORIGIN -L. -lown' './app 1'
    equals "$(temper-out/tree/app 1)" $'start\n175000 44 1'
    contains "$choice" "strcmp: left alone, because 'app' defines strcmp"
    contains "$choice" 'takes the address of strtod'
    contains "$choice" "printf: left alone, because 'app' calls register_printf_specifier"
    lacks "$choice" 'fast strtol'
    contains "$choice" 'fast fmod'
}

@test "a preloaded library, or a library's host, gets every call of what it defines" {
    cat >library.c <<'EOF'
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
void report(const char *one, const char *other)
{
    puts("");
    printf("%d %g %ld %d %d\n", strcmp(one, other), fmod(*one, 7), strtol(one, 0, 10),
           getc(stdin), getc(stdin));
}
EOF
    cat >own.c <<'EOF'
int strcmp() { return 41; }
double fmod() { return 42; }
long strtol() { return 43; }
int getc() { return 44; }
EOF
    cat >loud.c <<'EOF'
#include <stdarg.h>
#include <stdio.h>
int printf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    return fputs("loud ", stdout) + vfprintf(stdout, format, arguments);
}
EOF
    cat >extends.c <<'EOF'
#include <stdio.h>
#include <printf.h>
static int show(FILE *to, const struct printf_info *info, const void *const *values) { return fputs("g", to); }
static int takes(const struct printf_info *info, size_t n, int *types, int *sizes) { *types = PA_DOUBLE; return 1; }
__attribute__((constructor)) static void extend(void) { register_printf_specifier('g', show, takes); }
EOF
    echo 'void report(char *, char *); int main(int n, char **words) { report(words[1], "2"); }' >main.c
    gcc -w -shared -fPIC own.c -o own.so
    gcc -w -shared -fPIC loud.c -o loud.so -Wl,--hash-style=sysv
    gcc -shared -fPIC extends.c -o extends.so
    local compiler program
    for compiler in gcc clang-22; do
        built_with_all "$compiler" 'cc -O2 -shared -fPIC library.c -o library.so -lm &&
            cc -O2 main.c ./library.so -o shared && cc -O2 -fno-pie -no-pie main.c library.c -o whole -lm'
        for program in ./shared ./whole; do
            equals "$($program 1 <<<aa)" $'\n-1 0 1 97 97'
            equals "$(LD_PRELOAD=./own.so $program 1 <<<aa)" $'\n41 42 43 44 44'
            contains "$(LD_PRELOAD=./loud.so $program 1 <<<aa)" 'loud -1 0 1 '
            contains "$(LD_PRELOAD=./extends.so $program 1 <<<aa)" '-1 g 1 '
        done
        gcc -w main.c own.c ./library.so -o host
        equals "$(./host 1 <<<aa)" $'\n41 42 43 44 44'
    done
}

@test "a static program keeps its own function, though no symbol tells it from the library's" {
    echo 'double fmod(double x, double y) { return 42; }' >own.c
    printf '#include <math.h>\nint main(int argc, char **argv) { return fmod(argc, 2) != 42; }' >app.c
    optimize gcc libc 'cc -O2 -static app.c own.c -o app' ./app
    contains "$choice" 'fmod: left alone'
    temper-out/tree/app
}

@test "a replay heeds what the project has come to define" {
    echo 'long strtol() { return 7; }' >own.c
    echo 'long strtol(); int main(void) { return strtol("1", 0, 10); }' >app.c
    built_with_all gcc 'cc -O2 -w app.c own.c -o app'
    run -7 ./app
    echo 'int getc(void *stream) { return 1; } int main(void) { return 0; }' >app.c
    with_all gcc 'cc -O2 app.c -o app'
    [[ $status != 0 && ! -e app ]]
    contains "$output" "fast path for getc, but 'app' defines getc"
    echo 'fast system' >>../all/libc.txt
    run ! temper build --recipe ../all -- true
    contains "$output" "there is no fast path for 'system'"
}

# bats test_tags=slow
@test "strict dialects compile, calls are still folded, and nothing of temper's shows outside" {
    cat >old.c <<'EOF'
#define inline broken
#define a (
#define fmod own_fmod
#include <math.h>
#include <stdio.h>
#include <string.h>
int strcmp(const char *, const char *), memcmp(const void *, const void *, size_t), fgetc();
double renamed(void) { return fmod(getchar(), 2); }
int getline(char *line, int size) { return sprintf(line, "%d", size + getc(stdin)); }
int folded(const char *text) { return !memcmp(text, "12345678", 8) + (int)strlen("a long constant"); }
void (*address(void))(void) { return (void (*)(void))strcmp; }
EOF
    cat >new.cc <<'EOF'
#include <cmath>
#include <cstdio>
#include <cstring>
#include <dlfcn.h>
#include <functional>
#include <string>
extern "C" void *address();
extern "C" double own_fmod(double, double) noexcept { return 0; }
int main(int argc, char **argv)
{
    std::function<int(const char *, const char *)> order = std::strcmp;
    auto put = &std::fputc;
    auto differs = std::memcmp;
    if (differs(argv[0], argv[0], argc) || std::memcmp(argv[0], argv[0], argc))
        return 1;
    put('0' + (int)std::fmod(argc + 6.0, 4.0) + order(argv[0], argv[0]), stdout);
    std::putchar('!');
    if (std::string(argv[0]).append(argv[0]) == "never")
        return 1;
    return address() != dlsym(RTLD_DEFAULT, "strcmp");
}
EOF
    local compiler strict='-O2 -Wall -Wextra -pedantic -Werror'
    for compiler in gcc clang-22; do
        built_with_all "$compiler" "cc -std=c89 $strict -fPIC -c old.c && c++ $strict -c new.cc &&
            cc -shared old.o -o libold.so"
        lacks "$(nm -u old.o)" memcmp
        lacks "$(nm -u old.o)" strlen
        contains "$(nm -u old.o)" own_fmod
        contains "$(nm -u new.o)" __libc_single_threaded
        equals "$(nm -D --defined-only -j libold.so | xargs)" 'address folded getline renamed'
        equals "$(objdump -p libold.so | awk '/NEEDED/ { print $2 }')" libc.so.6
        g++ old.o new.o -o app
        equals "$(./app && echo ' same')" '3! same'
    done
}

@test "a file that declares the functions in the old style still gets its fast paths" {
    cat >app.c <<'EOF'
#include <stdio.h>
#include <string.h>
int memcmp(), strcmp(), strncmp(), getc();
int main(int count, char **words) { return memcmp(words[0], "./app", count + 4) || getc(stdin) != 'x'; }
EOF
    local compiler
    for compiler in gcc clang-22; do
        built_with_all "$compiler" 'cc -O2 -w -c app.c && cc app.o -o app'
        contains "$(nm -u app.o)" __libc_single_threaded
        ./app <<<x
    done
}

@test "a library gets the wrappers only if it needs the C library anyway" {
    echo 'int twice(int n) { return 2 * n; }' >pure.c
    printf '#include <stdlib.h>\nlong number(char *text) { return strtol(text, 0, 10); }' >reads.c
    built_with_all gcc 'cc -O2 -shared -fPIC -Wl,--as-needed pure.c -o pure.so &&
        cc -O2 -shared -fPIC reads.c -o reads.so'
    lacks "$(objdump -p pure.so)" NEEDED
    contains "$(nm reads.so)" ' t __wrap_strtol'
    equals "$(nm -D --defined-only -j reads.so)" number
}

@test "dynamic_cast works with a static C++ library, beside C, and on a library that is replaced" {
    echo 'struct base { virtual ~base() {} }; struct wanted : base {};' >classes.h
    cat >plugin.cc <<'EOF'
#include "classes.h"
namespace { struct own : PARENT {} object; }
extern "C" base *make() { return &object; }
EOF
    cat >app.cc <<'EOF'
#include "classes.h"
#include <cstdio>
#include <dlfcn.h>
int main(int count, char **words)
{
    for (int i = 1; i < count; i++) {
        void *plugin = dlopen(words[i], RTLD_NOW);
        printf("%d", !!dynamic_cast<wanted *>(((base * (*)()) dlsym(plugin, "make"))()));
        dlclose(plugin);
    }
}
EOF
    echo 'int main(void) { return 0; }' >plain.c
    g++ -shared -fPIC -fno-gnu-unique -DPARENT=wanted plugin.cc -o yes.so
    g++ -shared -fPIC -fno-gnu-unique -DPARENT=base plugin.cc -o no.so
    local compiler
    for compiler in gcc clang-22; do
        built_with_all "$compiler" 'c++ -O2 app.cc -o app && cc plain.c -o plain &&
            c++ -O2 -static-libstdc++ app.cc -o alone'
        contains "$(nm app)" __wrap___dynamic_cast
        lacks "$(nm plain)" __wrap___dynamic_cast
        equals "$(./app ./yes.so ./no.so ./yes.so ./no.so)" 1010
        equals "$(./alone ./yes.so ./no.so)" 10
    done
}

@test "std::string and the streams compile in each dialect of C++" {
    cat >app.cc <<'EOF'
#include <iostream>
#include <string>
int main(int, char **words)
{
    std::string text(words[1]);
    std::string::size_type (std::string::*find)(char, std::string::size_type) const = &std::string::find;
    std::cout << text.find("b") << (text.*find)('c', 0) << text.find_last_not_of("c");
    std::cout << text.compare("ab") << text.compare(1, 1, text);
    std::cout.put('!') << std::endl;
}
EOF
    local compiler dialect
    for compiler in gcc clang-22; do
        for dialect in 98 '11 -D_GLIBCXX_USE_CXX11_ABI=0' '17 -D_GLIBCXX_ASSERTIONS' 20; do
            built_with_all "$compiler" "c++ -O2 -Wall -Wextra -pedantic -std=c++$dialect app.cc -o app"
            equals "$(./app abc)" '12111!'
        done
    done
}

@test "_FORTIFY_SOURCE still stops an overflow" {
    cat >app.c <<'EOF'
#include <stdio.h>
#include <string.h>
int main(int argc, char **argv)
{
    char text[4];
    if (argc == 2) sprintf(text, "%s!", argv[1]);
    if (argc == 3) snprintf(text, strlen(argv[1]), "%d", argc);
    if (argc == 4) memcpy(text, argv[1], strlen(argv[1]));
    return puts(text) < 0;
}
EOF
    built_with_all gcc 'cc -O2 -D_FORTIFY_SOURCE=2 app.c -o app'
    equals "$(./app ab)" 'ab!'
    run -134 ./app abc
    run -134 ./app abcde 2
    run -134 ./app abcde 2 3
}
