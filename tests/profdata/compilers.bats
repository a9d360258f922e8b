#!/usr/bin/env bats
# Profiles of a real program from each clang, compared with that release's llvm-profdata.
# needs: clang-14 clang-16 clang-19 llvm-14 llvm-16 llvm-19
# needs: libclang-rt-14-dev libclang-rt-16-dev libclang-rt-19-dev
load helpers

EVERYTHING=(--all-functions --counts --ic-targets --memop-sizes --show-vtables --detailed-summary
    --topn 5 --hot-func-list --binary-ids --profile-version --temporal-profile-traces)

content() {
    "llvm-profdata-$1" merge --text "$2"
}

@test "each clang accepts the default merge of its own profiles, with llvm-profdata's content" {
    for major in 14 16 19 22; do
        build_ir "$major"
        build_front_end "$major"
        for kind in ir fe; do
            run -0 temper merge "$BUILT/$kind$major".?.profraw -o ours
            equals "$output" ""
            "llvm-profdata-$major" merge -j 1 "$BUILT/$kind$major".?.profraw -o theirs
            diff <(content "$major" ours) <(content "$major" theirs)
            "clang++-$major" -Werror -Wprofile-instr-{out-of-date,missing,unprofiled} -fprofile-use=ours \
                -S -emit-llvm "$ROOT/tests/profdata/shapes.cpp" -o used.ll
            grep -q 'function_entry_count", i64 3}' used.ll
        done
    done
}

@test "llvm-cov reports the same from either tool's output" {
    for major in 14 16 19 22; do
        build_front_end "$major"
        temper merge --sparse "$BUILT/fe$major".?.profraw -o ours
        "llvm-profdata-$major" merge --sparse "$BUILT/fe$major".?.profraw -o theirs
        for profile in ours theirs; do
            "llvm-cov-$major" export --instr-profile "$profile" "$BUILT/fe$major" >"$profile.json"
        done
        grep -q '"covered":[1-9]' ours.json
        cmp ours.json theirs.json
    done
}

@test "--for-llvm writes that release's version, and from 19 its very bytes" {
    for pair in 14:7 16:9 19:12 22:13; do
        major=${pair%:*}
        build_ir "$major"
        temper merge --for-llvm "$major" "$BUILT/ir$major".?.profraw -o ours
        equals "$(indexed_version ours)" "${pair#*:}"
        "llvm-profdata-$major" merge -j 1 "$BUILT/ir$major".?.profraw -o theirs
        diff <(content "$major" ours) <(content "$major" theirs)
        diff <(content 22 theirs) <(temper merge --text theirs)
        ((major < 19)) || cmp ours theirs
    done
}

@test "one merge takes the raw files of every clang, and writes for the oldest" {
    for major in 14 19 22; do build_ir "$major"; done
    temper merge "$BUILT"/ir{14,19,22}.1.profraw -o all
    equals "$(indexed_version all)" 7
    equals "$(counts all _ZNK6Square4areaEi | awk '{ sum += $1 } END { print sum }')" 78
}

@test "a front-end profile merged for the wrong clang is put right" {
    build_front_end 19
    build_front_end 22
    temper merge --for-llvm 22 "$BUILT/fe19.1.profraw" -o wrong19
    temper merge --for-llvm 19 "$BUILT/fe22.1.profraw" -o wrong22
    temper merge wrong19 -o right19
    temper merge wrong22 -o right22
    equals "$(indexed_version right19) $(indexed_version right22)" "12 13"
    run -0 temper merge --function 'main|below' right22 -o small
    run -0 temper merge --text small -o small.text
    run -0 temper merge small.text -o out
    contains "$output" "--for-llvm"
}

@test "show, overlap and merge agree with llvm-profdata on every kind of instrumentation" {
    build_ir 22
    build mcdc 22 -fprofile-instr-generate -fcoverage-mapping -fcoverage-mcdc
    build vtables 22 -fprofile-generate -mllvm -enable-vtable-value-profiling -mllvm -pgo-temporal-instrumentation
    build blocks 22 -fprofile-generate -mllvm -pgo-block-coverage -mllvm -pgo-temporal-instrumentation
    build entries 22 -fprofile-generate -mllvm -pgo-function-entry-coverage
    for name in ir22 mcdc vtables blocks entries; do
        same_as_llvm show "${EVERYTHING[@]}" "$BUILT/$name.1.profraw"
        same_as_llvm merge -j 1 --keep-vtable-symbols --text "$BUILT/$name".?.profraw
        temper merge --keep-vtable-symbols --for-llvm 22 "$BUILT/$name".?.profraw -o merged
        same_as_llvm show "${EVERYTHING[@]}" merged
        same_as_llvm overlap --function a merged "$BUILT/$name.2.profraw"
        temper merge --keep-vtable-symbols --for-llvm 23 merged -o newest
        temper merge --keep-vtable-symbols --for-llvm 22 newest | cmp - merged
    done
    same_as_llvm merge --text "$BUILT/mcdc.1.profraw"
    grep -q Bitmap found
    run -0 temper merge --for-llvm 16 "$BUILT/mcdc.1.profraw" -o old
    contains "$output" "no place for the MC/DC bitmaps"
    llvm-profdata-16 show old
}

@test "context-sensitive counts join the first pass's" {
    build first 22 -O2 -fprofile-generate
    temper merge "$BUILT"/first.?.profraw -o first
    build second 22 -O2 -fprofile-use=first -fcs-profile-generate
    same_as_llvm merge -j 1 --text first "$BUILT"/second.?.profraw
    temper merge first "$BUILT"/second.?.profraw -o both
    same_as_llvm show --showcs "${EVERYTHING[@]}" both
    same_as_llvm overlap --cs both "$BUILT/second.1.profraw"
    clang++-22 -O2 -Werror -fprofile-use=both -S -emit-llvm "$ROOT/tests/profdata/shapes.cpp" -o - | grep -q CSInstrProf
}

@test "several profiles in one file add up like separate files" {
    build_ir 22
    build_ir 14
    cat "$BUILT"/ir22.?.profraw "$BUILT/ir14.1.profraw" >joined
    cmp <(temper merge joined) <(temper merge "$BUILT"/ir22.?.profraw "$BUILT/ir14.1.profraw")
}

@test "profiles are correlated through debug info, the binary or a build id" {
    for way in debug-info binary; do
        build "$way" 22 -g -fprofile-generate -mllvm -profile-correlate="$way" -mllvm -disable-vp
        option=--${way/binary/binary-file}
        same_as_llvm merge --text "$option" "$BUILT/$way" "$BUILT/$way".?.profraw
        grep -q _ZNK4Line4areaEi found
        run -1 temper merge "$BUILT/$way.1.profraw" -o out
        contains "$output" "merge it with $option"
        id=$(readelf -n "$BUILT/$way" | awk '/Build ID/ { print $3 }')
        mkdir -p "store/.build-id/${id:0:2}"
        cp "$BUILT/$way" "store/.build-id/${id:0:2}/${id:2}.debug"
        temper merge --text --debug-file-directory store --correlate "$way" "$BUILT/$way".?.profraw | diff - found
    done
    same_as_llvm show --debug-info "$BUILT/debug-info" --show-prof-sym-list --detailed-summary
    run -1 temper merge --debug-info "$BUILT/debug-info" "$BUILT/binary.1.profraw" -o out
    contains "$output" "written by another build"
}

@test "order prints llvm-profdata's list" {
    awk -v traces=12 -v functions=400 -f "$ROOT/bench/profdata/traces.awk" >traces
    same_as_llvm order traces
    same_as_llvm order --num-test-traces 2 traces
    same_as_llvm merge --text --temporal-profile-trace-reservoir-size 5 --temporal-profile-max-trace-length 50 traces traces
    run -1 temper order --num-test-traces 12 traces
    contains "$output" "must be smaller"
}
