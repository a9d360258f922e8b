# The benchmark of a trained clang, from end to end, with a stand-in for LLVM.
# needs: build-essential debhelper fakeroot rpm cmake ninja-build python3 zlib1g-dev time bolt-22 libbolt-22-dev clang-tools-22
# shellcheck disable=SC2016
# bats file_tags=slow
load helpers

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    mkdir source work hello
    cp -r "$HERE/llvm" source
    for package in lesson unseen; do
        (cd work && debian_source "$package" any <<<'echo "int a;" >a.c; cc -c a.c')
    done
    grep -vE '^(train|time) ' "$ROOT/bench/clang/plan" >plan
    printf '%s\n' 'train lesson' 'time unseen' 'rounds 1' >>plan
    cp "$ROOT/packaging/rpm/example/myapp.c" hello
    echo 'PACKAGE=(tree) NEEDS=(gcc) BUILD="cc -c workload/myapp.c && cc myapp.o -o myapp" BENCH=./myapp' \
        >hello/project.bash
    PROJECTS=$(realpath --relative-to "$ROOT/bench/corpus" hello)
    export PROJECTS WORK=$PWD/work LLVM_SOURCE=$PWD/source PLAN=$PWD/plan RESULT=$PWD/clang.json ROUNDS=1 CS=1
}

@test "it builds LLVM three times, fills every table, and then repeats nothing" {
    NEEDED_GB=999999999 run -1 "$ROOT/bench/clang.sh"
    contains "$output" "needs 999999999 GB"
    NEEDED_GB=0 run -0 "$ROOT/bench/clang.sh"
    equals "$(cat work/out/logs/*-llvm.log | grep -c 'Building CXX object')" 3
    [[ $output =~ \|\ hello\ \|\ compile\ 1\ files\ \|[^$'\n']*x\ \|\ same\ \| ]]
    for row in 'hello | link' 'hello | run' 'all | compile' '| 1 raw profiles'; do
        contains "$(grep -E 'x( \(.*\))? \|' <<<"$output")" "$row"
    done
    equals "$(grep -cE '^\| pgo,thin,slim.*x \|.*x \| [0-9]+ MiB \| same \|$' <<<"$output")" 4
    equals "$(grep -cE '^\| (bolt|cs).*x \| [0-9]+ MiB \| same \|$' <<<"$output")" 4
    contains "$(llvm-profdata-22 show --showcs --all-functions work/steps/cs.profdata)" main:
    contains "$(readelf -p .note.bolt_info work/steps/bolt-icf=safe/usr/bin/clang)" "-split-eh -use-gnu-stack -icf=safe"
    lacks "$(readelf -SW work/steps/pgo,thin,slim/usr/bin/clang)" .temper.heap
    contains "$(readelf -SW work/steps/pgo,thin,slim,heap-mallinfo/usr/bin/clang)" .temper.heap
    contains "$(readelf -SW work/out/toolchains/optimized/root/usr/bin/clang | xargs)" .temper.heap
    contains "$(readelf -SW work/out/toolchains/optimized/root/usr/bin/clang | xargs)" .note.bolt_info
    equals "$(grep -c 'Building CXX object' <<<"$output")" 0
    equals "$(jq -r '.results[] | .command, (.times | length)' clang.json | xargs)" "plain 1 trained 1"
    equals "$(jq -r '(.steps[:2] + .others[3:])[] | .command, (.times | length)' clang.json | xargs)" \
        "plain 1 pgo,thin,slim 1 bolt-hugify 1 cs 1"

    local tables
    tables=$(grep '^|' <<<"$output")
    NEEDED_GB=0 run -0 "$ROOT/bench/clang.sh"
    lacks "$output" building
    equals "$(grep '^|' <<<"$output")" "$tables"
}
