# The files beside this one were written or read by the first release, and must work unchanged.
# needs: rpm bolt-22 libbolt-22-dev
# bats file_tags=slow
load ../distro/helpers
load ../project

@test "a recipe for clang applies in full, with its plans and its layout" {
    enter_project make
    run -0 temper build --recipe "$BATS_TEST_DIRNAME/clang" --min-match 100 -- make
    contains "$output" "compiled 3 sources with clang-22 pgo,callsite,lipo,bolt"
    contains "$(readelf -SW app)" .note.bolt_info
    equals "$(./app)" clang
}

@test "a recipe for gcc applies in full" {
    enter_project make
    run -0 temper build --recipe "$BATS_TEST_DIRNAME/gcc" --min-match 100 -- make
    contains "$output" "compiled 3 sources with gcc-12 pgo,full"
}

@test "a new result replaces all of an old recipe, and its report has every field of an old one" {
    enter_project make
    mkdir temper-out
    cp -r "$BATS_TEST_DIRNAME/clang" temper-out/recipe
    run -0 optimize --steps pgo --compiler gcc --effort quick
    for name in bolt callsites.txt groups.txt profile.profdata; do
        [[ ! -e temper-out/recipe/$name ]]
    done
    # shellcheck disable=SC2016
    fields='[paths(scalars) as $path | ($path | map(strings) | join(".")) + ":" + (getpath($path) | type)] | unique[]'
    equals "$(comm -23 <(jq -r "$fields" "$BATS_TEST_DIRNAME/report.json" | sort) <(report "$fields" | sort))" ""
}

@test "a plan goes through the same stages" {
    toolchain_spec conditionals
    training_spec small 10
    training_spec large 1000
    training_spec unseen 100
    cp "$BATS_TEST_DIRNAME/plan" .
    run -0 temper distro run --dry-run plan
    for stage in instrumented training merge instrumented-cs training-cs training-bolt optimized; do
        contains "$output" "# $stage: "
    done
}
