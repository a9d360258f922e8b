# needs: bolt-22 libbolt-22-dev
# The search's decisions. The benchmarks here take a time, or print a score, that depends on how
# ./app was built, so the right winner is known whatever the machine is doing.
load ../common
load ../project

winner() {
    report '.candidates[] | select(.status == "winner") | .name'
}

# A benchmark that is quick if the shell test $1 holds.
quick_if() {
    echo "./app >/dev/null; if $1; then true; else sleep 0.03; fi"
}

# A benchmark that prints a low score if the shell test $1 holds.
low_if() {
    echo "./app >/dev/null; if $1; then echo 1; else echo 3; fi"
}

@test "the baseline wins unless a candidate is clearly faster, and its recipe is the build as typed" {
    enter_project make
    run -0 optimize --effort quick --bench "$(quick_if './app | grep -q gcc')" --budget 10m
    equals "$(winner)" baseline
    equals "$(report .builds)" 3
    equals "$(report .best_kept)" "clang-22 pgo,thin"
    equals "$(temper-out/best/tree/app)" clang
    run -0 temper build --recipe temper-out/recipe -- make
    equals "$(./app)" gcc
}

# bats test_tags=slow
@test "--steps gives that build even when it is slower, and says so" {
    enter_project make
    run -0 optimize --steps pgo --bench "$(quick_if './app | grep -q gcc')"
    equals "$(winner)" "clang-22 pgo"
    contains "$output" slower
}

# bats test_tags=slow
@test "the search crosses compilers, and drops a candidate that crashes" {
    enter_project make
    # shellcheck disable=SC2016
    run -0 optimize --bench 'if ./app | grep -q clang; then kill -SEGV $$; fi;'"$(low_if '! grep -q shapes_mix app')" --lower '(.+)'
    contains "$(winner)" "gcc-12 pgo,full"
    contains "$(report '.candidates[1].reason')" "killed by SIGSEGV"
    equals "$(report .builds)" 6
    [[ $(report '.gain.low > 2') == true ]]
}

# bats test_tags=slow
@test "--budget ends a training that would outlast it, and returns the baseline" {
    enter_project make
    run -0 temper optimize --build make --train 'sleep 600' --bench true --budget 15s
    equals "$(winner)" baseline
}

# bats test_tags=slow
@test "--goal size returns smaller code, and tries what is allowed" {
    enter_project make
    run -0 optimize --goal size --effort quick --allow no-pie --bench "$(low_if './app | grep -q clang')" --lower '(.+)'
    equals "$(winner)" "clang-22 no-pie,os,pgo,full,size=100"
    [[ $(report '(.candidates[1].text_bytes | numbers) < .candidates[0].text_bytes') == true ]]
}

# bats test_tags=slow
@test "--goal build-time takes the cheapest build that keeps the speed" {
    enter_project make
    # The typed build is made costly, and the first rung too slow.
    run -0 temper optimize --goal build-time --effort quick --train './app 20000' \
        --build 'make && if ./app | grep -q gcc; then timeout 2 md5sum /dev/zero || true; fi' \
        --bench './app >/dev/null; if grep -qsaw 75 ../bin/stage; then echo 2; else echo 1; fi' --lower '(.+)'
    equals "$(winner)" "clang-22 pgo,cold=50"
    [[ ! -e temper-out/repo ]]
}

# bats test_tags=slow
@test "a step that gains stays, and one that changes no code is not timed" {
    enter_project make
    echo 'const char large[1 << 20] = {1}; const char *kept(void) { return large; }' >>mix.c
    sed -i 's/-o $@ $^/& -rdynamic/' Makefile
    run -0 optimize --compiler clang-22 --without cs,callsite,thin,full --bench "$(low_if 'grep -qa note.bolt app')" --lower '(.+)'
    equals "$(winner)" "clang-22 pgo,bolt"
    contains "$(report '.candidates[] | select(.steps[-1] == "memops") | .reason')" "the same code as"
    equals "$(report '.parts[-1] | [.what, .gain > 1] | join(" ")')" "bolt true"
}
