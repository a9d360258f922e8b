# The repository's files under damage, kills and crowding, and the commands that look after them.
# needs: clang-22
load repo

# scribble FILE OFFSET COUNT: overwrites bytes with others that are the same on every run.
scribble() {
    dd if="$ROOT/LICENSE" of="$1" bs="$3" count=1 seek="$2" oflag=seek_bytes conv=notrunc status=none
}

# filler N: compiles a file whose object has 200 KB that do not compress.
filler() {
    awk -v seed="$1" 'BEGIN { srand(seed); printf "unsigned data[] = {"
        for (i = 0; i < 50000; i++) printf "%.0f,", rand() * 4e9; print "};" }' >"filler$1.c"
    temper cc --repo repo clang-22 -c "filler$1.c"
}

@test "stats, verify and export describe what was stored" {
    sample a.c
    as_stock -O2 a.c
    as_stock -O2 a.c
    run -0 temper repo stats --repo repo
    contains "$output" "module hits         1 of 2 (50.0%)"
    run -0 temper repo verify --repo repo
    contains "$output" "sound: 1 objects"
    run -0 temper repo export --repo repo
    contains "$output" "$PWD/a.c"
    temper repo export --repo repo --output by-key.o "${output%% *}"
    temper repo export --repo repo -o by-name.o a.c
    cmp by-key.o stock.o
    cmp by-name.o stock.o
    run -1 temper repo export --repo repo -o none.o b.c
    contains "$output" "no stored compilation matches 'b.c'"
}

@test "bad usage is refused" {
    run -1 temper repo stats --repo nowhere
    contains "$output" "there is no repository in 'nowhere'"
    run -2 temper repo tidy
    run -2 temper repo verify --max-size 1G
    run -2 temper repo gc --max-size 10
    run -2 temper repo export a.c
}

@test "damage anywhere costs time and nothing else, and gc removes it" {
    sample a.c
    as_stock -O2 a.c
    cp -r repo sound
    local file=repo/v1/1.pack size
    size=$(stat -c %s $file)
    # The header, entries, the table, and a cut.
    for damage in "16 200" "4140 100" "12300 300" "$((size - 1000)) 40" "$((size / 2)) 9000" cut; do
        rm -r repo && cp -r sound repo
        # shellcheck disable=SC2086
        if [[ $damage == cut ]]; then truncate -s 12288 $file; else scribble $file $damage; fi
        run -1 temper repo verify --repo repo
        temper cc --repo repo clang-22 -O2 -c a.c
        cmp a.o stock.o
        temper repo gc --repo repo
        temper repo verify --repo repo
    done
}

@test "a ruined file is replaced, and the compile after that is a hit" {
    sample a.c
    as_stock -O2 a.c
    scribble repo/v1/1.pack 0 8192
    scribble repo/v1/counters 0 100
    as_stock -O2 a.c
    as_stock -O2 a.c
    equals "$(counter damaged) $(counter module_hits)" "1 1"
}

@test "a repository that cannot be written does not fail the build" {
    sample a.c
    clang-22 -O2 -c a.c -o stock.o
    (ulimit -f 12 && temper cc --repo repo clang-22 -O2 -c a.c)
    cmp a.o stock.o
    equals "$(counter unwritable)" 1
    as_stock -O2 a.c
    temper repo verify --repo repo

    touch file
    run -0 temper cc --repo file clang-22 -O2 -c a.c
    contains "$output" "not using the repository"
    cmp a.o stock.o
}

compile_on_full_disk() {
    mount -t tmpfs -o size=300k none repo
    temper cc --repo repo clang-22 -O2 -c a.c
    filler 1 && filler 2
    temper cc --repo repo clang-22 -O2 -c a.c
    temper repo verify --repo repo
    echo "$(counter unwritable) $(counter module_hits)"
}

@test "a full disk loses only the new entries" {
    mkdir repo
    unshare -Urm mount -t tmpfs none repo || skip "cannot mount a small file system"
    sample a.c
    export -f compile_on_full_disk filler counter
    run -0 unshare -Urm bash -ec compile_on_full_disk
    equals "${lines[-1]}" "1 1"
}

# exported SOURCE: the checksum and size of its stored object.
exported() {
    temper repo export --repo repo --output exported.o "$1" && cksum <exported.o
}

@test "a repository of the first release opens whole, takes new entries, and gc converts it" {
    cp -r "$ROOT/tests/version-1/repo" .
    equals "$(temper repo verify --repo repo)" "sound: 2 objects, 21 optimised functions, 7 compiled functions"
    equals "$(counter compiles) $(counter max_bytes)" "2 2147483648"
    echo 'int n = 1;' >new.c
    as_stock new.c
    for files in "1.mdb 2.pack" 3.pack; do
        equals "$(cd repo/v1 && echo [1-9]*)" "$files"
        equals "$(temper repo verify --repo repo)" "sound: 3 objects, 21 optimised functions, 7 compiled functions"
        equals "$(exported loops.c), $(exported table.c)" "807228311 2368, 2328726786 5176"
        as_stock new.c
        temper repo gc --repo repo
    done
    equals "$(counter module_hits) $(counter damaged)" "2 0"
}

# bats test_tags=slow
@test "parallel compiles, some killed, leave right objects and a sound repository" {
    sample a.c
    local i pids=() victims=()
    for i in 1 2 3 4; do
        echo "int only_$i = $i;" | cat a.c - >"$i.c"
        timeout -s KILL "0.$((i * 7 + 3))" temper cc --repo repo clang-22 -O2 -c "$i.c" -o "k$i.o" &
        victims+=($!)
        temper cc --repo repo clang-22 -O2 -c "$i.c" &
        pids+=($!)
    done
    for i in "${pids[@]}"; do wait "$i"; done
    wait "${victims[@]}" || true
    for i in 1 2 3 4; do
        as_stock -O2 "$i.c"
        cmp "$i.o" stock.o
    done
    temper repo verify --repo repo
}

@test "the size limit holds, and what is in use outlives what is not" {
    temper repo gc --repo repo --max-size 1M
    for i in 1 2 3 4 5 6 7; do
        filler $i
        temper cc --repo repo clang-22 -c filler1.c
        (($(counter bytes) <= 1048576))
    done
    equals "$(counter module_hits)" 7
    run -0 temper repo export --repo repo
    lacks "$output" filler2.c
    temper repo gc --repo repo --max-size 0
    equals "$(counter bytes) $(counter max_bytes)" "0 1048576"
}
