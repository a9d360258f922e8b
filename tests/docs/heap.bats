# The commands of docs/heap.md.
load pages

# bats test_tags=slow
@test "docs/heap.md" {
    cp -r "$ROOT/tests/docs/project" .
    cd project
    run_page docs/heap.md
    contains "$(nm -D --defined-only temper-out/tree/app)" malloc
}
