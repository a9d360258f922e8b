#!/usr/bin/env bash
# scores.sh: the $PROJECTS, which are judged by what their benchmark prints, each from
# its file in bench/scores/. temper's gain stands beside the median of $ROUNDS ratios taken by hand,
# with a plain build made without temper. Servers listen on the loopback address only.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=common.bash
source bench/common.bash
scripts/need wrk curl libbenchmark-dev
files=$PWD/bench/scores work=${WORK:-$PWD/build/bench/scores}

lay_out() {
    rm -rf "$2"
    case $1 in
    suite) mkdir -p "$2" && cp "$files/suite.cpp" "$2" ;;
    nginx) bench/corpus/fetch nginx "$2" && cp "$files/nginx.server" "$2" ;;
    *) bench/corpus/fetch "$1" "$2" ;;
    esac
    cp "$files/$1.conf" "$2/temper.conf"
}

setting() {
    sed -n "s/^$1 //p" temper.conf
}

# Prints a number that is larger for a faster build in the current folder.
score_by_hand() {
    local server=
    if [[ $(setting serve) ]]; then
        sh -c "exec $(setting serve)" &>/dev/null &
        server=$!
        sleep 0.5
    fi
    sh -c "$(setting bench)" 2>/dev/null | tr '\r' '\n' | awk '
        /^Requests\/sec/ { sum += log($2); count++ }
        /requests per second/ { sum += log($2); count++ }
        /^BM_/ { sum -= log($2); count++ }
        END { print exp(sum / count) }'
    [[ ! $server ]] || { kill "$server" && wait "$server"; } || true
}

read -ra projects <<<"${PROJECTS:-nginx redis suite}"
echo "| Project | Lines in temper.conf | Winner | temper's gain | By hand |"
echo "|---|--:|---|---|--:|"
for project in "${projects[@]}"; do
    lay_out "$project" "$work/$project"
    lay_out "$project" "$work/$project-plain"
    (cd "$work/$project-plain" && sh -c "$(setting build)" &>build.log)
    (cd "$work/$project" && temper optimize >&2)
    tree=$work/$project/temper-out/tree
    [[ ! -d $tree/../best ]] || tree=$tree/../best/tree
    by_hand=$(for ((round = 0; round < ${ROUNDS:-11}; round++)); do
        echo "$(cd "$tree" && score_by_hand) $(cd "$work/$project-plain" && score_by_hand)"
    done | awk '{ print $1 / $2 }' | sort -g | awk '{ at[NR] = $1 } END { printf "%.3fx", at[int((NR + 1) / 2)] }')
    report_row "$work/$project" "$(wc -l <"$files/$project.conf"), winner.name, (.gain //= .benchmarks[0].gain | gain)" "$by_hand"
done
