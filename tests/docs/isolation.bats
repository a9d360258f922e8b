# The commands of the page on isolation.
load pages

@test "docs/isolation.md" {
    run -0 run_page docs/isolation.md
    contains "$output" "isolation: each build gets"
}
