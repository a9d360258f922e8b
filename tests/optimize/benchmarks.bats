# Judging by the user's own numbers. The benchmarks print a score that depends on how ./app was
# built, so the right figure is known whatever the machine is doing.
# needs: python3
load ../common
load ../project

# A benchmark that prints $1 with the baseline, and $2 with clang's builds.
prints() {
    printf "if ./app | grep -q gcc; then printf '%s'; else printf '%s'; fi; echo" "$1" "$2"
}

gain() {
    report "$1.gain.value * 1000 | round"
}

@test "scores, units and weights give the gain, and another benchmark builds nothing" {
    enter_project make
    run -0 optimize --effort quick \
        --bench "$(prints 'rate 1,000\nlatency 2.00ms' 'rate 4.0k\nlatency 500us')" \
        --higher 'rate ([0-9.,]+)' --lower 'latency ([0-9.]+)' --weight 3 \
        --bench "$(prints 'score 7' 'score 7')" --higher 'score (.*)'
    equals "$(report '[.benchmarks[] | .gain.value, .weight | . * 1000 | round] | @csv')" 4000,375,4000,375,1000,250
    equals "$(gain)" 2828

    run -0 optimize --effort quick --bench "$(prints 'rate 1' 'rate 9')" --higher 'rate (.*)' \
        --bench "$(prints 'rate 100' 'rate 97')" --higher 'rate (.*)'
    equals "$(report '[.winner, .candidates[1].reason] | @csv')" "\"baseline\",\"it makes benchmark 2 3.0% slower by 'rate (.*)'\""

    run -0 optimize --steps pgo,thin --bench "$(prints 'rate 1' 'rate 2')" --higher 'rate (.*)'
    equals "$(report .builds) $(gain)" "0 2000"
}

@test "Google Benchmark is judged by its cases, by optimize and by compare" {
    enter_project make
    heading='Benchmark    Time    CPU   Iterations'
    old="$heading\nBM_a  1650 ns  1 ns  10\nBM_b  1.30 us  1 us  20"
    new="$heading\nBM_a  1000 ns  1 ns  77\nBM_b  1.00 us  1 us  31"
    run -0 optimize --steps pgo --bench "$(prints "$old" "$new")"
    equals "$(gain) $(gain .benchmarks[1]) $(gain .benchmarks[2])" "1465 1650 1300"

    printf '%b\n' "$old" >old.txt
    printf '%b\n' "$new" >new.txt
    for sides in 'old.txt|new.txt' 'cat old.txt|cat new.txt'; do
        temper compare --export-json - "${sides%|*}" "${sides#*|}" >json
        equals "$(jq '.temper.comparisons[0].metrics.exec.geometric_mean.value * 1000 | round' json)" 1465
    done
}

@test "a benchmark that only waits, lacks its score or runs nothing that was built is refused" {
    enter_project make
    run -1 optimize --bench './app 9; sleep 2; echo "Requests/sec: 5"'
    contains "$output" "the benchmark mostly waits"
    contains "$output" "| Requests/sec: 5"
    run -1 optimize --bench './app 9' --higher 'rate ([0-9]+)'
    contains "$output" "'rate ([0-9]+)' matches no line"
    run -1 optimize --bench 'md5sum main.c'
    contains "$output" "would time every build alike"
    contains "$output" md5sum
}

server_project() {
    mkdir project && cd project || return
    cp "$BATS_TEST_DIRNAME/server.c" app.c
    printf 'CFLAGS = -O2\napp: app.o\n' >Makefile
    client="python3 -c 'import socket; s = socket.socket(socket.AF_UNIX); s.connect(\"socket\"); print(s.recv(99).decode())'"
}

@test "--serve starts a server for each workload, trains it, and stops it" {
    server_project
    for serve in './app stay' './app detach'; do
        run -0 temper optimize --steps pgo --serve "$serve" --train "$client" --bench "$client" --higher 'rate (.*)'
        equals "$(gain)" 1500
        equals "$(count_of temper-out/recipe/profile.profdata answer)" 1000
        run ! kill -0 "$(cat temper-out/tree/pid)"
    done
}

@test "a server that does not start is named, with its output" {
    server_project
    run -1 temper optimize --serve 'echo port in use; exit 3' --train "$client"
    contains "$output" "the server exited with status 3"
    contains "$output" "| port in use"
}

@test "a profile from elsewhere takes the place of training" {
    enter_project make
    cp -r . ../elsewhere
    (cd ../elsewhere && temper build --instrument -- make && temper collect --output ../app.profdata -- ./app 777)
    run -0 temper optimize --effort quick --profile ../app.profdata --bench "$(prints 'rate 1' 'rate 2')" --higher 'rate (.*)'
    equals "$(report '[.winner, .builds] | @csv')" '"clang-22 pgo,thin",2'
    equals "$(count_of temper-out/recipe/profile.profdata shapes_walk)" 777
}

@test "a build that needs much more memory wins only with --allow memory" {
    enter_project make
    bench="$(prints 'rate 1' 'rate 2'); ./app | grep -q gcc || dd if=/dev/zero of=/dev/null bs=40M count=1 status=none"
    run -0 optimize --compiler clang-22 --effort quick --bench "$bench" --higher 'rate (.*)'
    equals "$(report '[.winner, .candidates[1].status] | @csv')" '"baseline","not-allowed"'
    contains "$output" "--allow memory would gain about 100% more"
    run -0 optimize --effort quick --bench "$bench" --higher 'rate (.*)' --allow memory
    equals "$(report '[.winner, .candidates[1].peak_bytes > 40e6] | @csv')" '"clang-22 pgo,thin",true'
}

@test "the report names a library that has the time, what the training missed, and no secret" {
    [[ $(temper doctor | grep -m 1 '^  steps:') == *sample* ]] || skip "the kernel does not allow sampling"
    mkdir project && cd project
    cat >spin.c <<'END'
#define SPIN(name) __attribute__((noinline)) void name(int n) { for (volatile long i = n * 1000000L; i; i--); }
SPIN(NAME)
END
    cc -O2 -shared -fPIC -DNAME=outside spin.c -o ../libfar.so
    cat >app.c <<'END'
#define NAME trained
#include "spin.c"
SPIN(missed)
void outside(int);
int main(int count, char **words) { if (count > 1) { missed(100); outside(300); } else trained(300); }
END
    run -0 temper optimize --steps pgo --build "API_TOKEN=hunter2; cc -O2 app.c $BATS_TEST_TMPDIR/libfar.so -o app" \
        --train ./app --bench './app x; echo 1' --higher '(1)'
    contains "$(report '.advice[]')" "is in libfar.so, which is built elsewhere"
    equals "$(report '.time_by_function[0].name')" "outside, in libfar.so"
    equals "$(report '.coverage[0] | [(.overlap | numbers) < 0.1, .missed[0]] | @csv')" 'true,"missed"'
    lacks "$(cat temper-out/report.*)$output" hunter2
}
