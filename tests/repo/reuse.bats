# What the repository reuses, and what it leaves to clang.
# needs: clang-22 libclang-rt-22-dev ccache
load repo

@test "unchanged IR is a module hit, even after an edit to a comment" {
    sample a.c
    as_stock -O2 a.c
    echo '/* note */' >>a.c
    as_stock -O2 a.c
    equals "$(counter module_hits) $(counter module_misses)" "1 1"
    (($(counter microseconds_saved) > 0))
}

@test "an edit compiles only what it reaches" {
    sample a.c
    as_stock -O2 a.c
    forget_counts
    turn STRING 1
    as_stock -O2 a.c
    # greet(), and main(), which inlines it. The other strings were renumbered.
    equals "$(counter code_misses)" 2
    (($(counter code_hits) >= 7))
}

@test "moving lines reuses every function, and the debug data is clang's own" {
    sample a.c
    as_stock -O2 -g a.c
    cp out.o before.o
    forget_counts
    sed -i 's/^int count_around_call/\n\n&/; s/^    calls = x;/\n&/' a.c
    as_stock -O2 -g a.c
    run ! cmp -s before.o out.o
    equals "$(counter module_misses) $(counter optimiser_misses) $(counter code_misses)" "1 0 0"
}

@test "a template that two files use is compiled once" {
    echo 'template <class T> __attribute__((noinline)) T twice(T x) { return x + x; }' >twice.h
    printf '#include "twice.h"\nint a(int x) { return twice(x) + 1; }\n' >a.cpp
    printf '#include "twice.h"\nint b(int x) { return twice(x) * 3; }\n' >b.cpp
    as_stock -O2 a.cpp
    as_stock -O2 b.cpp
    equals "$(counter duplicates_avoided)" 1
}

@test "a new profile is never a module hit, and functions that did not run are reused" {
    sample a.c
    echo 'int unused(int x) { return printf("%d", x) + 1; }' >>a.c
    clang-22 -O2 -fprofile-generate a.c -o train
    for words in "a" "a b c"; do
        # shellcheck disable=SC2086
        LLVM_PROFILE_FILE=run.profraw ./train $words >/dev/null
        temper merge run.profraw --output p.profdata
        as_stock -O2 -fprofile-use=p.profdata a.c
    done
    equals "$(counter module_hits)" 0
    (($(counter code_hits) > 0 && $(counter code_misses) > $(counter code_hits)))
}

@test "the back end's warnings and errors are given every time" {
    cat >a.c <<'END'
void use(char *);
__attribute__((warning("do not"))) void bad(void);
void big(void) { char buffer[4096]; use(buffer); }
void calls_bad(void) { bad(); }
void assembles(void) { __asm__(".warning \"from asm\""); }
END
    for _ in 1 2; do
        as_stock -O2 -Wframe-larger-than=100 a.c
        equals "$(grep -c 'warning:' out.log)" 3
    done
    equals "$(counter module_warning) $(counter warning)" "2 4"
    echo 'void f(void) { __asm__("nonsense"); }' >b.c
    for _ in 1 2; do
        run -1 temper cc --repo repo clang-22 -O2 -c b.c
        contains "$output" "invalid instruction"
    done
}

@test "assembly that includes a file sees the file's changes" {
    echo 'void f(void) { __asm__(".incbin \"data\""); }' >a.c
    for content in one two; do
        echo "$content" >data
        as_stock -O2 a.c
    done
    equals "$(counter other_files) $(counter code_hits)" "2 1"
}

@test "what cannot be reused compiles as usual, under a named reason" {
    sample a.c
    while read -r reason flags; do
        rm -rf repo
        # shellcheck disable=SC2086
        as_stock -O2 $flags a.c && turn CALLEE 1 && as_stock -O2 $flags a.c && turn CALLEE 0
        equals "$flags: $(counter "$reason")" "$flags: 2"
    done <<'END'
reports -Rpass=inline
llvm_option -mllvm -unroll-count=3
instrumentation -fsanitize=address
not_an_object -flto=thin
split_dwarf -g -gsplit-dwarf
other_files -fstack-usage
other_target -m32
END
}

# bats test_tags=slow
@test "other ways to compile give clang's bytes, cold and after an edit" {
    for flags in "a.c -O0 -g" "a.c -O2 -fprofile-generate" "a.c -O2 -flto -ffat-lto-objects" \
        "a.c -O3 -g -march=x86-64-v4 -ffast-math -ffunction-sections -fno-pic" \
        "a.c -O1 -gdwarf-4 -mcmodel=large -pg" "a.c -O2 -mretpoline -fpatchable-function-entry=2" \
        "a.cpp -O2 -flto=thin -ffat-lto-objects" "a.cpp -Oz -g -fPIC -fno-plt"; do
        echo "$flags"
        sample "${flags%% *}"
        for value in 0 0 1; do
            turn CALLEE $value
            # shellcheck disable=SC2086
            as_stock $flags
        done
    done
    equals "$(counter module_hits)" 8
}

@test "a computed goto is compiled each time" {
    echo 'int f(int i) { static void *to[] = {&&a, &&b}; goto *to[i]; a: return 1; b: return 2; }' >a.c
    as_stock -O2 a.c
    echo 'int g;' >>a.c
    as_stock -O2 a.c
    (($(counter label_address) > 0))
}

@test "the default repository is in the cache folder, and works behind ccache" {
    sample a.c
    export XDG_CACHE_HOME=$PWD/cache CCACHE_DIR=$PWD/ccache CCACHE_PREFIX="temper cc"
    export CCACHE_REMOTE_STORAGE=file://$PWD/remote
    unset CCACHE_DISABLE TEMPER_REPO
    ln -s cache/temper/repo repo
    ccache clang-22 -O2 -c a.c
    turn STRING 1
    ccache clang-22 -O2 -c a.c
    rm -r ccache a.o
    ccache clang-22 -O2 -c a.c
    clang-22 -O2 -c a.c -o stock.o
    cmp a.o stock.o
    contains "$(ccache --print-stats)" $'remote_storage_hit\t1'
    equals "$(counter compiles)" 2
    (($(counter code_hits) > 0))
}
