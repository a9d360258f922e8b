# temper sample: recording, perf.data, attribution and inference.
# needs: clang-14 clang-22 llvm-22 linux-perf binutils
load ../common

LINES_FLAGS=(-O2 -gline-tables-only -fdebug-info-for-profiling)
PROBES_FLAGS=(-O2 -gline-tables-only -fpseudo-probe-for-profiling -fno-unique-internal-linkage-names)
# Enough for several hundred samples on the fastest processors.
TURNS=25000000

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    cp "$BATS_TEST_DIRNAME/work.c" .
    clang-22 "${LINES_FLAGS[@]}" work.c -o lines
    clang-22 "${PROBES_FLAGS[@]}" work.c -o probes
    gcc -O1 "$BATS_TEST_DIRNAME/stepper.c" -o stepper -lZydis
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp "$BATS_FILE_TMPDIR"/{work.c,lines,probes,stepper} .
}

need_sampling() {
    perf record -q -N -e cpu-clock:u -o - true >/dev/null 2>&1 || skip "the kernel does not allow sampling"
}

record() {
    perf record -q -N -e cpu-clock:u -F 10000 "$@"
}

convert() {
    temper sample --format text --output "$2.txt" --binary "$1" --perf-data "$2" "${@:3}"
}

# count FILE FUNCTION PATTERN: the last number of the function's first line that matches.
count() {
    awk -v name="$2" -v pattern="$3" -F '[: ]' '
        /^[^ ]/ { inside = $1 == name }
        inside && $0 ~ pattern { print $NF; exit }' "$1"
}

# Fails unless the profile has work.c's loop, with its calls and the function inlined into it.
has_the_loop() {
    local loop never
    loop=$(count "$1" work '^  [0-9]+: ')
    never=$(count "$1" work '^ 8: ')
    ((loop > 0 && ${never:-0} * 10 < loop)) && grep -q '^ 9: mix:' "$1" &&
        grep -q '^ 6: .* rare:' "$1" && grep -q '^twice:' "$1"
}

@test "branch records give the exact counts, and the same profile as llvm-profgen" {
    clang-22 "${LINES_FLAGS[@]}" -static work.c -o static-lines
    clang-22 "${PROBES_FLAGS[@]}" -static work.c -o static-probes
    for program in static-lines static-probes; do
        ./stepper steps "$PWD/$program" 400
        convert "$program" steps
        equals "300 100 50" "$(for f in twice thrice rare; do count steps.txt $f "^$f"; done | xargs)"
        grep -q ': 400 twice:300 thrice:100$' steps.txt
        grep -q ': 50 rare:50$' steps.txt
        perf script -i steps -F ip,brstack --show-mmap-events >listing 2>/dev/null
        llvm-profgen-22 --binary "$program" --perfscript listing --format text --output expected 2>/dev/null
        for file in expected steps.txt; do
            temper merge --sample --text --function '^(work|twice|thrice|rare)$' "$file" -o "$file" 2>/dev/null
        done
        # llvm-profgen gives code without a line a place of its own, which no compiler looks up.
        grep -Ev '^ +6[0-9]{4}: ' expected | diff - steps.txt
    done
}

@test "a recorded command's counts conserve flow and name indirect targets" {
    need_sampling
    run -0 temper sample --binary lines --output out --format text --rate 20000 -- ./lines $TURNS thread
    contains "$output" "wrote 'out' for clang"
    has_the_loop out
    grep -Eq '^ 4: [0-9]+ twice:[0-9]+ thrice:[0-9]+$' out
    # Every turn passes the call and the last statement.
    local first last
    first=$(awk '/^work/ { inside = 1 } inside && /^ 4: / { print $2; exit }' out)
    last=$(count out work '^  [0-9]+: ')
    ((first * 100 > last * 95 && last * 100 > first * 95))
}

@test "each compiler takes its own profile and finds the hot code in it" {
    need_sampling
    for clang in clang-14 clang-22; do
        $clang "${PROBES_FLAGS[@]}" work.c -o program
        temper sample --binary program --output out --rate 20000 -- ./program $TURNS fork
        $clang "${PROBES_FLAGS[@]}" -Werror -fprofile-sample-use=out -S -emit-llvm work.c
        grep -Eq '"function_entry_count", i64 [0-9]{5,}' work.ll
    done
    gcc -O2 -g1 work.c -o program
    run -0 temper sample --binary program --output out --rate 20000 -- ./program $TURNS
    contains "$output" "for gcc"
    gcc -O2 -Werror -fauto-profile=out -fdump-ipa-afdo -c work.c
    grep -Eq '<bb [0-9]+> \[count: [0-9]{5,}\]' work.c.*.afdo
}

# bats test_tags=slow
@test "perf.data reads in each form that perf writes" {
    need_sampling
    record -o file ./lines $TURNS fork &
    record -z -o compressed sh -c "exec ./lines $TURNS" &
    record -e page-faults -g --buildid-mmap -o events ./lines $TURNS thread &
    record --call-graph dwarf,512 -o - ./lines $TURNS >pipe &
    wait
    for form in file compressed events pipe; do
        run -0 convert lines "$form"
        has_the_loop "$form.txt"
        expected=$(perf script -i "$form" -F event,ip,dso -G | grep -c 'cpu-clock.*/lines)')
        contains "$output" "from $expected of"
    done
    grep -q ' twice:' pipe.txt
    # shellcheck disable=SC2002 # a pipe is the point
    cat pipe | temper sample --format text --binary lines --perf-data - --output - | diff pipe.txt -
}

@test "shared libraries, DWARF 4, split DWARF, frame pointers and separate debug files" {
    need_sampling
    clang-22 "${LINES_FLAGS[@]}" -gdwarf-4 -fno-omit-frame-pointer -fPIC -shared -Dmain=run work.c -o libwork.so
    echo 'int run(int, char **); int main(int c, char **v) { return run(c, v); }' >main.c
    clang-22 main.c -no-pie ./libwork.so -o main
    objcopy --only-keep-debug libwork.so libwork.debug
    objcopy --strip-all --add-gnu-debuglink=libwork.debug libwork.so
    temper sample --binary libwork.so --output out --format text --rate 20000 -- ./main $TURNS
    has_the_loop out
    grep -q ' twice:' out
    clang-22 -O2 -g -gsplit-dwarf -fdebug-info-for-profiling -no-pie work.c -o split
    temper sample --binary split --output out --format text --rate 20000 -- ./split $TURNS
    has_the_loop out
}

@test "a recording cut off by a kill yields what it holds" {
    clang-22 "${LINES_FLAGS[@]}" -static work.c -o program
    ./stepper whole "$PWD/program" 400
    head -c -20001 whole >killed
    # perf writes the size of the records last.
    dd if=/dev/zero of=killed bs=8 seek=6 count=1 conv=notrunc status=none
    run -0 convert program killed
    contains "$output" "'killed' is cut short"
    calls=$(count killed.txt twice ^twice)
    ((calls > 100 && calls < 300))
}

@test "what would give an empty profile is refused with the next step" {
    need_sampling
    refused() {
        run -1 temper sample --output out --binary "${@:3}"
        contains "$output" "$1"
        contains "$output" "$2"
        [[ ! -e out ]]
    }
    refused "samples" "record a longer run" lines --rate 100 -- ./lines 200000
    refused "fell in 'probes'" "/lines'" probes --rate 20000 -- ./lines $TURNS
    clang-22 -O2 work.c -o plain
    refused "'plain' has no line tables" --for-sampling plain --rate 20000 -- ./plain $TURNS
    refused "cannot read 'work.c'" "not an ELF" work.c -- false
    refused "cannot read 'work.c'" "not a perf recording" lines --perf-data work.c
    record -o old ./lines $TURNS
    cp probes lines
    refused "'lines' is not the binary that was recorded" "build id" lines --perf-data old
}

@test "recording needs no privilege" {
    unprivileged perf record -q -N -e cpu-clock:u -o - true >/dev/null 2>&1 || skip "only root may sample"
    unprivileged temper sample --binary lines --output out --format text --rate 20000 -- ./lines $TURNS
    has_the_loop out
}

@test "a kernel that forbids sampling is reported before the command runs" {
    gcc "$BATS_TEST_DIRNAME/forbid.c" -o forbid
    run -1 ./forbid temper sample --binary lines --output out -- touch ran
    contains "$output" "the kernel does not allow sampling: Permission denied"
    contains "$output" "hint: "
    [[ ! -e ran && ! -e out ]]
}

@test "the exit status is the command's, and its samples are kept" {
    need_sampling
    run -7 temper sample --binary lines --output out --rate 20000 -- sh -c "./lines $TURNS; exit 7"
    contains "$output" "exited with status 7"
    temper show --sample out | grep -q '^Function: work'
    run -127 temper sample --binary lines --output out -- ./absent
    run -2 temper sample --binary lines --output out
}

@test "public recordings hold as many samples as perf finds" {
    need_vectors
    for expected in test.lbr:9232 propeller_sample_1.perfdata1:3740 ro_sample.perf:13 perf-kernel.data:24; do
        run -1 temper sample --binary lines --output out --perf-data "$VECTORS/autofdo/${expected%:*}"
        contains "$output" "none of the ${expected#*:} samples fell in 'lines'"
    done
}

# bats test_tags=slow
@test "optimize trains the step sample for clang and gcc" {
    need_sampling
    mkdir project && cp work.c project && cd project
    for cc in clang-22 gcc; do
        temper optimize --compiler $cc --steps sample --effort quick --out "../$cc" \
            --build 'cc -O2 -Werror work.c -o program' --train "./program $TURNS" --bench './program 1000'
        temper show --sample "../$cc"/recipe/profile* | grep -q '^Function: twice'
    done
}

# bats test_tags=slow
@test "last week's profile applies after an edit, and build says how much of it" {
    need_sampling
    build() {
        temper build --compiler "$compiler" "$@" -- cc -O2 -Werror work.c -o program
    }
    rm lines probes
    for compiler in clang-22 gcc; do
        cp "$BATS_TEST_DIRNAME/work.c" .
        build --for-sampling
        temper sample --binary program --output week.prof --rate 20000 -- ./program $TURNS
        sed -i '1i /* Everything moves down a line. */' work.c
        run -0 build --profile week.prof
        contains "$output" "100"
        sed -i 's/^    unsigned long x = 1;/&\n    if (!turns)\n        return NULL;/' work.c
        run -0 build --profile week.prof
        lacks "$output" "100"
        contains "$output" "%"
    done
}

@test "a program that is named twice counts once" {
    ./stepper steps "$PWD/lines" 400
    convert lines steps
    cp steps.txt once.txt
    convert lines steps --binary ./lines
    cmp once.txt steps.txt
}

@test "a recording is not lost when its output can no longer be written" {
    need_sampling
    mkdir folder
    TMPDIR=$PWD run -1 temper sample --binary lines --format text --rate 10000 --output folder/out \
        -- sh -c "./lines $TURNS; rmdir folder"
    contains "$output" "cannot write 'folder/out': No such file or directory"
    contains "$output" "the profile is in '$(realpath temper-*)/rescued.prof' instead"
    has_the_loop temper-*/rescued.prof
}
