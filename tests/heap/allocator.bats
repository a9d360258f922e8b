# The allocator from inside a program: its contract, misuse, threads and memory.
# needs: clang-22 libclang-rt-22-dev libjemalloc-dev valgrind
# bats file_tags=slow
load ../common

HERE=$BATS_TEST_DIRNAME
PARTS=$(dirname "$TEMPER")/runtime/heap
BUILT=$BATS_FILE_TMPDIR
# Without -fno-builtin, the compiler would remove allocations that it sees no use for.
FLAGS=(-O1 -g -D_GNU_SOURCE -fno-builtin -w)

setup_file() {
    cd "$BUILT" || return
    for name in contract stress misuse footprint; do
        gcc "${FLAGS[@]}" -c "$HERE/$name.c"
        gcc "$name.o" "$PARTS/core.o" -o "$name"
    done
    gcc footprint.o "$PARTS"/{core,huge}.o -o footprint-huge
    g++ "${FLAGS[@]}" -c "$HERE/operators.cpp"
    g++ operators.o "$PARTS"/{core,new}.o -o operators
}

@test "malloc and new keep the contract that glibc and libstdc++ keep" {
    for name in contract operators; do
        g++ "$BUILT/$name.o" -o plain
        run -0 ./plain
        equals "$output" aside
        run -0 "$BUILT/$name"
        equals "$output" active
    done
    gcc "$BUILT/contract.o" "$PARTS"/{core,no_slabs,huge}.o -o huge-pages-alone
    run -0 ./huge-pages-alone
    equals "$output" aside
}

@test "a double or invalid free aborts" {
    ulimit -c 0
    for name in twice{,-much-later,-in-empty-slab,-in-two-threads,-and-overwritten,-large} \
        resize-freed{,-large} inside unaligned stack; do
        echo "$name"
        run -134 "$BUILT/misuse" "$name"
        [[ $output == *"double free"* || $output == *"invalid pointer"* ]]
    done
}

@test "what a block holds neither steers an allocation nor causes an abort" {
    run -0 "$BUILT/misuse" forged-link
    run -0 "$BUILT/misuse" data-like-a-mark
}

@test "seeded stress: threads pass blocks on, exit and fork" {
    run -0 "$BUILT/stress" 1 2 200000
    run -0 "$BUILT/stress" 2 80 2000
    run -0 "$BUILT/stress" 3 4 10000 fork
    gcc "$BUILT/stress.o" "$PARTS"/{core,huge}.o -o huge
    run -0 ./huge 4 3 50000
}

# The allocator would stand aside for the sanitizer, so it is built under other names here.
@test "seeded stress under TSan and UBSan" {
    clang-22 "${FLAGS[@]}" -fsanitize=thread,undefined -fno-sanitize-recover=all \
        -include "$HERE/renamed.h" "$HERE"/{stress,renamed}.c \
        "$ROOT"/runtime/heap/{family,cache,arena,pool,large,recent,growth}.c -o stress
    run -0 ./stress 5 3 45000
}

@test "memory freed in one size serves other sizes and large blocks" {
    run -0 "$BUILT/footprint" reuse
}

@test "idle memory goes back to the system" {
    run -0 "$BUILT/footprint" idle
}

@test "a program that works in rounds does not fault its pages in each time" {
    run -0 "$BUILT/footprint" rounds
}

@test "a buffer that grows in small steps is seldom resized" {
    run -0 "$BUILT/footprint" creeping
    run -0 "$BUILT/footprint-huge" creeping
}

@test "a limit on address space, or on committed memory, can be used up by each size in turn" {
    for program in footprint footprint-huge; do
        run -0 "$BUILT/$program" limit
        run -0 "$BUILT/$program" data-limit
    done
    ulimit -v 12000
    run -0 "$BUILT/contract"
    equals "$output" active
}

@test "threads that exit leak nothing" {
    run -0 "$BUILT/footprint" threads
}

@test "the heap grows around another mapping" {
    run -0 "$BUILT/footprint" neighbour
}

@test "huge pages are asked for only once the heap is large" {
    [[ -d /sys/kernel/mm/transparent_hugepage ]] || skip "the kernel has no huge pages"
    run -0 "$BUILT/footprint" advice
    equals "${lines[*]}" "0 0 0 0"
    gcc "$BUILT/footprint.o" "$PARTS"/{core,no_slabs,huge}.o -o alone
    for program in "$BUILT/footprint-huge" ./alone; do
        run -0 "$program" advice
        ((lines[0] == 0 && lines[1] >= 24 && lines[2] >= 48 && lines[3] >= lines[2] + 48))
    done
}

@test "it stands aside for a preloaded allocator, and for glibc's checks" {
    for setting in LD_PRELOAD={libjemalloc.so.2,libc_malloc_debug.so.0} MALLOC_PERTURB_=7 \
        GLIBC_TUNABLES=glibc.malloc.top_pad=0; do
        run -0 env "$setting" "$BUILT/operators"
        equals "$output" aside
    done
    run -0 env LD_PRELOAD=libm.so.6 "$BUILT/operators"
    equals "$output" active
}

@test "it stands aside for ASan and Valgrind, which then find a mistake" {
    echo 'int main() { int *volatile one = new int; one[1] = 2; delete one; }' >overflow.cpp
    g++ -O0 overflow.cpp "$PARTS"/{core,new}.o -o overflow
    run -0 ./overflow # The linker has dropped the C++ library from this one.
    g++ -O0 overflow.cpp "$PARTS"/{core,new}.o -Wl,--no-as-needed -o overflow
    run -9 valgrind -q --error-exitcode=9 ./overflow
    contains "$output" "Invalid write of size 4"
    echo 'int main() { int *volatile many = new int[2]; delete many; }' >mismatch.cpp
    g++ -O0 -w mismatch.cpp "$PARTS"/{core,new}.o -Wl,--no-as-needed -o mismatch
    run -99 env LD_PRELOAD="$(gcc -print-file-name=libasan.so)" ./mismatch
    contains "$output" alloc-dealloc-mismatch
}

@test "it stands aside by itself where a link hides it, renames it or replaces a part" {
    echo '{ local: *; };' >hidden.map
    echo 'APP_1 { global: *; };' >versioned.map
    echo 'void __libc_free(void *); void *__libc_malloc(unsigned long);
          void *malloc(unsigned long size) { return __libc_malloc(size); }
          void free(void *block) { __libc_free(block); }' >own.c
    for extra in -Wl,--version-script={hidden,versioned}.map own.c; do
        gcc "$BUILT/contract.o" "$extra" "$PARTS/core.o" -o contract
        run -0 ./contract
        equals "$output" aside
    done
}
