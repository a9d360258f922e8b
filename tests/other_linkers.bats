# Instrumented code that no C compiler links, or that ends without the C library, still counts.
# bats file_tags=slow
# shellcheck disable=SC2016
load common

setup() {
    mkdir "$BATS_TEST_TMPDIR/project"
    cd "$BATS_TEST_TMPDIR/project" || return
    echo 'int twice(int x) { return x * 2; }' >twice.c
    echo 'int twice(int); int main(int count) { return twice(count) - 2; }' >main.c
}

# reaches FUNCTIONS BUILD: with each compiler, the training of ./app counts that many functions.
reaches() {
    local compiler
    for compiler in clang-22 gcc; do
        run -0 temper optimize --compiler $compiler --steps pgo --build "$2" --train ./app --bench true
        contains "$output" "Training reached $1 of"
        lacks "$output" lost
    done
}

@test "a bare ld links a shared library" {
    reaches 2 'cc -O2 -fPIC -c twice.c && ld -shared twice.o -o libtwice.so &&
        cc -O2 -w main.c -L. -ltwice -Wl,-rpath,\$ORIGIN -o app'
}

@test "a bare ld links a program, also if the build gives its path" {
    local ld
    for ld in ld /usr/bin/ld; do
        [[ $ld == ld || $(temper doctor) == *"mount namespace with overlays"* ]] || skip "no isolation here"
        reaches 2 'cc -O2 -w -c twice.c main.c && start=$(dirname "$(cc -print-file-name=crt1.o)") &&
            '$ld' -dynamic-linker /lib64/ld-linux-x86-64.so.2 $start/crt[1i].o *.o -lc $start/crtn.o -o app'
    done
}

@test "a program that ends as Go's do, by a bare system call, keeps its counts and has no child" {
    cat >main.c <<'EOF'
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
int twice(int);
void crosscall2(void) {}
int main(void) {
    if (wait(0) != -1)
        return 1;
    syscall(SYS_exit_group, twice(21) - 42);
}
EOF
    reaches 2 'cc -O2 main.c twice.c -o app'
}
