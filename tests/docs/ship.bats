# Runs the commands of docs/ship.md.
# bats file_tags=slow
load pages

@test "docs/ship.md" {
    export TEMPER_KIT_CACHE=$BATS_TEST_TMPDIR/cache
    cp -r "$ROOT/tests/docs/project" .
    cd project
    temper optimize --steps pgo --build make --train './app input' --bench true
    # Timings have tests of their own.
    run_page docs/ship.md '^(temper (compare|optimize)|git) '
    [[ -x kit/bin/cc && -x app-plain ]]
}
