# bench/run, on stand-ins for benchmarks.
# shellcheck disable=SC2016
load common

benchmark() {
    mkdir -p bench
    cp "$ROOT"/bench/{run,side-by-side} bench
    printf '%s\n' '#!/bin/sh' "$2" >"bench/$1.sh"
    chmod +x "bench/$1.sh"
}

@test "a benchmark's table is kept with its settings, and a failed run leaves the last one" {
    benchmark sums 'echo "| ${LEVELS:-0} | ${WORK:-work} |"'
    LEVELS='1 2' WORK=/elsewhere bench/run sums
    contains "$(head -n 1 bench/results/sums.md)" "From \`LEVELS='1 2' bench/run sums\`, on"
    equals "$(tail -n 1 bench/results/sums.md)" "| 1 2 | /elsewhere |"

    benchmark sums 'echo "| half"; false'
    run -1 bench/run
    contains "$output" "failed: sums"
    equals "$(tail -n 1 bench/results/sums.md)" "| 1 2 | /elsewhere |"
}
