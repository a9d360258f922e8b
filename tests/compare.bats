#!/usr/bin/env bats
# needs: hyperfine jq bsdutils
load common

# suite FILE ENTRY...: writes a results.json. An entry is "NAME CODE METRICS".
suite() {
    local file=$1 entry name code metrics
    shift
    for entry; do
        read -r name code metrics <<<"$entry"
        echo "{\"name\": \"test-suite :: $name.test\", \"code\": \"$code\", \"metrics\": {$metrics}}"
    done | jq -s '{__version__: [22, 0, 0], tests: .}' >"$file"
}

# timings FILE COMMAND TIMES...: writes hyperfine's layout.
timings() {
    local file=$1
    shift
    while (($#)); do
        jq -n --arg command "$1" "{command: \$command, times: [$2]}"
        shift 2
    done | jq -s '{results: .}' >"$file"
}

# The last run's output, with runs of spaces as one.
squeezed() {
    tr -s ' ' <<<"$output"
}

@test "commands take turns, once a round, after a warm-up and their preparation" {
    run -0 temper compare --runs 30 --warmup 2 --prepare 'printf . >>turns' \
        'printf a >>turns' 'printf b >>turns'
    equals "$(fold -w 4 turns | sort -u | xargs)" ".a.b .b.a"
    equals "$(wc -c <turns)" 128
}

@test "a large difference is found, in either direction, and gates" {
    run -0 temper compare --runs 12 --fail-below 1.2 --export-json out.json 'sleep 0.2' true
    contains "${lines[2]}" faster
    run -0 temper compare out.json
    contains "${lines[2]}" faster
    lacks "$output" "did not alternate"

    jq '.results |= reverse' out.json >reversed.json
    run -1 temper compare --fail-below 0.9 reversed.json
    contains "${lines[2]}" slower
    contains "$output" "below the required 0.9"
}

@test "the export has hyperfine's keys, and hyperfine's own file reads back" {
    hyperfine -N --runs 4 --export-json theirs.json true true >/dev/null 2>&1
    temper compare --runs 4 --export-json - true "echo 'é\"'" 2>table >ours.json
    equals "$(jq -c '.results[1] | keys_unsorted' ours.json)" \
        "$(jq -c '.results[1] | keys_unsorted' theirs.json)"
    equals "$(jq -r '.results[1].command' ours.json)" "echo 'é\"'"
    jq -e '.results[0] | (.times | length) == 4 and .max == (.times | max)' ours.json
    contains "$(cat table)" "too few runs for an interval"
    run -0 temper compare theirs.json
    contains "$output" "true (2)"
}

@test "a failing command stops the timing, with its status and last words" {
    run -1 temper compare --export-json out.json true 'echo one >&2; echo two >&2; exit 3'
    contains "$output" "exited with status 3: two"
    [[ ! -e out.json ]]
    run -1 temper compare true ./missing
    contains "$output" "'./missing' exited with status 127"
}

@test "a signal ends the timed command and temper" {
    temper compare 'echo $$ >pid; exec sleep 60' 'echo $$ >pid; exec sleep 61' &
    until [[ -s pid ]]; do sleep 0.05; done
    kill -TERM $!
    status=0
    wait $! || status=$?
    equals "$status" 143
    [[ ! -d /proc/$(cat pid) ]]
}

@test "hyperfine files match by command, or else by position" {
    timings old.json a '4, 4.1, 3.9, 4, 4' b '1, 1.1, 0.9, 1, 1'
    timings new.json b '2, 2.1, 1.9, 2, 2' a '0.5, 0.6, 0.4, 0.5, 0.5'
    timings moved.json ./new/a '2, 2, 2, 2, 2' ./new/b '1, 1, 1, 1, 1'
    run -0 temper compare old.json new.json moved.json
    contains "$(squeezed)" "a 4.00 s 500.0 ms 8.000x"
    contains "$(squeezed)" "b 1.00 s 2.00 s 0.500x"
    contains "$(squeezed)" "execution time 2 0 2.000x"
    contains "$(squeezed)" "./new/a 4.00 s 2.00 s 2.000x"
}

@test "test-suite results give every metric, and leave out what is too small" {
    suite old.json 'a PASS "exec_time": 8, "compile_time": 3, "link_time": 0.04, "size": 2048' \
        'b PASS "exec_time": 1, "compile_time": 3, "link_time": 0, "size": 4096, "size..text": 10' \
        'tiny PASS "exec_time": 0.0' 'brief PASS "exec_time": 0.0008' 'gone PASS "exec_time": 1'
    suite new.json 'b PASS "exec_time": 2, "compile_time": 2, "link_time": 0.02, "size": 4096' \
        'a PASS "exec_time": 1, "compile_time": 2, "link_time": 0.02, "size": 512' \
        'tiny PASS "exec_time": 0.5' 'brief PASS "exec_time": 0.0001'
    run -0 temper compare --export-json out.json old.json new.json
    contains "$(squeezed)" "execution time 2 2 2.000x"
    contains "$(squeezed)" "compile time 2 0 1.500x (1.500 to 1.500) faster"
    contains "$(squeezed)" "link time 1 1 2.000x"
    contains "$(squeezed)" "file size 2 0 2.000x smaller"
    contains "$output" "Left out, on one side only: 1 (gone)"
    lacks "$output" inf
    lacks "$output" nan
    jq -e '.temper.comparisons[0].metrics.exec | .too_small == 2 and .programs[0].name == "b"' out.json

    run -0 temper compare --min-time 0 --metric exec old.json new.json
    contains "$(squeezed)" "execution time 3 1 3.175x"
    run -0 temper compare --fail-below 1.9 old.json new.json
    run -1 temper compare --fail-below 1.9 --metric compile old.json new.json
}

@test "'vs' pools several runs, which gives each program an interval" {
    for run in 1 2 3; do
        suite "old$run.json" "a PASS \"exec_time\": 2.0$run" "b PASS \"exec_time\": 1.$run"
        suite "new$run.json" "a PASS \"exec_time\": 1.0$run" "b PASS \"exec_time\": 1.$run"
    done
    run -0 temper compare old?.json vs new?.json
    contains "$(squeezed)" "a 2.02 s 1.02 s 1.980x (1.927 to 2.035) faster"
    contains "$(grep ' b ' <<<"$output")" "no clear difference"
    run -1 temper compare old1.json vs
    contains "$output" "'vs' needs a file on each side"
}

@test "the gate fails on a program that broke, and when nothing could be measured" {
    suite old.json 'a PASS "exec_time": 2' 'b PASS "exec_time": 2' 'c NOEXE'
    suite new.json 'a PASS "exec_time": 2' 'b FAIL "exec_time": 0.1' 'c NOEXE'
    run -0 temper compare old.json new.json
    contains "$(squeezed)" "execution time 1 0 1.000x"
    contains "$output" "Left out, passed before and failed now: 1 (b)"
    run -1 temper compare --fail-below 0.5 old.json new.json
    contains "$output" "'b' passed in 'old.json', but failed in 'new.json'"

    suite zero.json 'a PASS "exec_time": 0, "size": 9'
    run -1 temper compare --fail-below 0.5 zero.json zero.json
    contains "$output" "nothing large enough to measure"
    suite other.json 'z PASS "exec_time": 1'
    run -1 temper compare old.json other.json
    contains "$output" "no measurement in common"
}

@test "a file reads the same with a byte-order mark, CRLF, or through a pipe" {
    timings plain.json a '2, 2.1' b '1, 1.1'
    { printf '\xef\xbb\xbf\r\n' && sed 's/$/\r/' plain.json; } >'saved file.json'
    equals "$(temper compare 'saved file.json')" "$(temper compare plain.json)"
    equals "$(temper compare <(cat plain.json))" "$(temper compare plain.json)"
}

@test "a bad file gets one error that names it" {
    timings good.json a 1
    while IFS='|' read -r content cause; do
        printf %s "$content" >bad.json
        run -1 temper compare good.json bad.json
        contains "$output" "temper: cannot read 'bad.json': $cause"
        equals "${#lines[@]}" 1
    done <<'END'
|not JSON
{"results": [{"command": "a", "times": [1,|not JSON: line 1
[1]|expected hyperfine's 'results'
{"tests": []}|it holds no results
{"tests": [7]}|entry 1: no 'name'
{"results": [{"command": "a"}]}|entry 1: no 'times'
{"results": [{"command": "a", "times": [-1]}]}|entry 1: 'times' is not a time
{"tests": [{"name": "a", "metrics": {"size": "9"}}]}|entry 1: 'size' is not a time or a size
END
    run -1 temper compare good.json missing.json
    contains "$output" "missing.json"
}

@test "the columns stay in line after a long command" {
    timings long.json short '2, 2' "$(printf 'long%.0s' {1..30})" '1, 1'
    run -0 temper compare long.json
    equals "${lines[1]}" "  short           2.00 s     2"
    contains "${lines[3]}" "                  1.00 s     2  2.000x"
}

@test "bad usage exits with 2" {
    timings good.json a 1
    run -2 temper compare true
    run -2 temper compare true ''
    run -2 temper compare good.json true
    run -2 temper compare --runs 0 true true
    run -2 temper compare --runs 3 good.json good.json
    run -2 temper compare --fail-below fast true true
}

@test "colour appears on a terminal only, obeys NO_COLOR, and never comes from a name" {
    timings both.json a '2, 2.1, 2' $'b\e[2J' '1, 1.1, 1'
    export TERM=xterm NO_COLOR=
    contains "$(script -qec 'temper compare both.json' /dev/null)" $'\e[32m'
    lacks "$(NO_COLOR=1 script -qec 'temper compare both.json' /dev/null)" $'\e'
    lacks "$(temper compare both.json)" $'\e'
}

@test "an export that cannot be written is refused before the timing, or reported after the table" {
    for file in missing/out.json /proc/out.json .; do
        run -1 temper compare --export-json "$file" 'touch ran' true
        contains "$output" "temper: cannot write '$file'"
        [[ ! -e ran ]]
    done
    run -1 temper compare --runs 1 --export-json /dev/full true true
    contains "$output" "speed-up"
    contains "$output" "No space left on device"
}

@test "an export goes to a pipe, to standard output, or to a name with quotes" {
    mkfifo pipe
    jq -e .results <pipe >/dev/null &
    temper compare --runs 1 --export-json pipe true true
    wait $!
    temper compare --runs 1 --export-json /dev/stdout true true | jq -e .results
    temper compare --runs 1 --export-json "it's \"new\".json" true true
    temper compare "it's \"new\".json"
}

@test "--side-by-side runs the commands at once, on one processor" {
    # Each waits for the other, so in turns they would never end.
    meet() { echo "taskset -pc \$\$ | cut -d: -f2 >$1; until test -s $2; do sleep 0.01; done"; }
    run -0 timeout 60 temper compare --side-by-side --runs 1 --warmup 0 "$(meet a b)" "$(meet b a)"
    [[ $(cat a) =~ ^\ [0-9]+$ ]]
    equals "$(cat b)" "$(cat a)"
}
