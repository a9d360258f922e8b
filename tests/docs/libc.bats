# The commands of the page on the step libc.
# needs: clang-22 lld-22 gcc make
load pages

# bats test_tags=slow
@test "docs/libc.md" {
    cp "$ROOT"/tests/docs/project/* .
    echo text >input
    run_page docs/libc.md
    [[ -f temper-out/recipe/libc.txt ]]
}
