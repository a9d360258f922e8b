# optimize and build on a machine that gets in the way: a full disk, kills, and few rights.
load ../common
load ../project

# bats test_tags=slow
@test "a disk that fills up at any stage stops the run, which goes on when there is room" {
    enter_project make
    mkdir ../disk
    unshare -Urm mount -t tmpfs none ../disk || skip "cannot mount a small file system"
    cat >../sweep <<'END'
mount -t tmpfs -o size=16k none ../disk
for size in 24 64 120 180 240 300 360 420 480 540 600 9000; do
    mount -o remount,size=${size}k ../disk
    temper optimize --effort quick --out ../disk/out --build make --train './app 20000' \
        --bench './app | grep -q clang || sleep 0.05' >../output 2>&1 && break
    grep -q 'is full\|No space left' ../output || { cat ../output ../disk/out/logs/* && exit 1; }
    echo stopped
done
../disk/out/tree/app
jq -c '[.fallbacks, [.candidates[].reason | strings]]' ../disk/out/report.json
END
    before=$(state_of .)
    run -0 unshare -Urm sh -e ../sweep
    [[ ${#lines[@]} -gt 5 ]]
    equals "${lines[*]: -2}" "clang [[],[]]"
    equals "$(state_of .)" "$before"
}

# bats test_tags=slow
@test "after kills at any moment, the last result is still there and the counts are exact" {
    enter_project make
    run -0 optimize --steps pgo
    for delay in 0.02 0.1 0.2 0.3 0.4 0.5 0.6 0.7 0.8 1; do
        # timeout's signal reaches temper alone, so its children go on for a moment.
        run timeout --foreground -s KILL "$delay" temper optimize --steps pgo,thin --build make \
            --train './app 20000' --bench true
        [[ -s temper-out/recipe/profile.profdata ]]
    done
    run -0 optimize --steps pgo,thin
    equals "$(count_of temper-out/recipe/profile.profdata shapes_walk)" 20000
    equals "$(temper-out/tree/app)" clang
}

@test "a read-only project is optimised into another folder, and an unwritable --out is named" {
    enter_project make
    chmod -R a-w .
    run -1 unprivileged temper optimize --build make --train true
    contains "$output" "'temper-out': Permission denied"
    run -1 unprivileged temper build --instrument -- make
    contains "$output" ".temper': Permission denied"
    # A build may leave folders that cannot be changed, as Go's module cache does.
    run -0 unprivileged temper optimize --steps pgo --out ../new/out --train './app 20000' \
        --build 'make && mkdir -p locked/in && touch locked/in/file && chmod -R a-w locked'
    chmod -R u+w . ../new
    equals "$(../new/out/tree/app)" clang
}

@test "a file that cannot be read is named" {
    enter_project make
    chmod a-r mix.c
    run -1 unprivileged temper optimize --build make --train true
    contains "$output" "mix.c"
    contains "$output" "Permission denied"
}

@test "two builds in one folder do not mix" {
    enter_project make
    run -1 temper build --instrument -- temper build --instrument -- make
    contains "$output" "another temper is using it"
}

@test "a stranger's recipe runs nothing and writes nowhere else" {
    enter_project make
    run -0 optimize --steps pgo,lipo
    cp -r temper-out/recipe ../recipe
    rm -r temper-out
    grep -q '^flag' ../recipe/groups.txt
    marks=$BATS_TEST_TMPDIR/marks
    mkdir "$marks"
    for flag in "-MF$marks/a" -MD "-fplugin=$marks/b" "-B$marks" "-ftime-trace=$marks/c" "@$marks/d"; do
        sed -i "/^source /a flag $flag" ../recipe/groups.txt
    done
    run -0 temper build --recipe ../recipe -- make
    equals "$(ls "$marks")" ""
    equals "$(./app)" clang
}
