# A second `optimize` keeps the counts that are similar, so that the repository has their functions.
# needs: clang-22 lld-22 llvm-22 libclang-rt-22-dev
# bats file_tags=slow
load ../common

# `./app N M` calls each of 100 functions about N times, and `shifting` M times.
setup() {
    mkdir "$BATS_TEST_TMPDIR/project" && cd "$BATS_TEST_TMPDIR/project" || return
    {
        echo 'int atoi(const char *); volatile int sink;'
        seq -f '__attribute__((noinline)) static void f%g(int n) { if (n %% 3) sink++; }' 100
        echo '__attribute__((noinline)) void shifting(int n) { if (n % 3) sink--; }'
        echo 'static void (*volatile all[])(int) = {'
        seq -f 'f%g,' 100
        echo '}; __attribute__((noinline)) void shift(int n) { while (n--) shifting(n); }'
        echo 'int main(int argc, char **argv) { shift(atoi(argv[2]));'
        echo '    for (int f = 0; f < 100; f++) for (int n = atoi(argv[1]) + f; n; n--) all[f](n); }'
    } >app.c
}

# The source's path is absolute, as CMake's are, so that the recipe must rename static functions.
train() {
    # shellcheck disable=SC2016
    temper optimize --compiler clang-22 --steps "$1" --build 'cc -O2 -c "$PWD/app.c" && cc app.o -o app' \
        --train "./app $2 $3" --bench true
}

# shown OPTION...: about the recipe's profile.
shown() {
    llvm-profdata-22 show "$@" temper-out/recipe/profile.profdata
}

# llvm-profdata would compute another. It follows the header's nine words.
stored_summary() {
    od -An -tu8 -j72 -N448 temper-out/recipe/profile.profdata
}

counts_of() {
    shown --counts --function="$1" | grep 'Block counts'
}

@test "similar functions are reused and others get new counts, while there is a repository" {
    train pgo 1000 100
    steady=$(counts_of f17) shifting=$(counts_of shifting)
    temper repo stats --repo temper-out/repo --zero
    run -0 train pgo 1100 2000
    contains "$output" "ran much as last time"
    equals "$(counts_of f17)" "$steady"
    [[ $(counts_of shifting) != "$shifting" ]]
    (($(temper repo stats --repo temper-out/repo --json | jq .code_hits) >= 100))

    rm -r temper-out/repo
    run -0 train pgo 1200 2000
    lacks "$output" "ran much as last time"
    [[ $(counts_of f17) != "$steady" ]]
}

@test "the first pass keeps its counts and its summary under cs" {
    train pgo,cs 1000 100
    summary=$(stored_summary) second=$(shown --showcs)
    run -0 train pgo,cs 1100 2000
    contains "$output" "ran much as last time"
    equals "$(stored_summary)" "$summary"
    [[ $(shown --showcs) != "$second" ]]
}
