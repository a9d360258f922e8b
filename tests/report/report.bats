#!/usr/bin/env bats
# One run of optimize, on a project whose names all look like markup, as its readers see it.
# needs: chromium jq g++
load ../common

NAME='a<b>&amp; "é"'
TRAIN="./app # <img src=x onerror='document.write(1)'></code>"

setup_file() {
    mkdir "$BATS_FILE_TMPDIR/$NAME" && cd "$BATS_FILE_TMPDIR/$NAME" || return
    cat >app.cpp <<'END'
struct b {};
template <class T> __attribute__((noinline)) unsigned spin(unsigned n)
{
    volatile unsigned sum = 0;
    while (n--)
        sum += n;
    return sum;
}
void never() {}
int main() { return spin<b>(100000) == 1; }
END
    temper optimize --compiler clang-22 --steps pgo --build 'c++ -O2 -o app app.cpp' \
        --train "$TRAIN" >../summary 2>../progress || { cat ../progress && return 1; }
    cp temper-out/report.* "$BATS_TEST_DIRNAME/inspect.html" ..
}

setup() {
    cd "$BATS_FILE_TMPDIR" || return
}

# holds FILE FILTER: fails, showing the file, unless jq finds the filter true.
holds() {
    jq -e --arg name "$NAME" --arg train "$TRAIN" --slurpfile report report.json "$2" "$1" ||
        { cat "$1" && return 1; }
}

@test "report.json has the documented keys, and the run's facts" {
    holds report.json '.format == "temper-report" and .version == 1 and .bench_is_training'
    # shellcheck disable=SC2016 # jq's variables.
    holds report.json '.project == $name and .commands.train == $train'
    holds report.json '.winner == (.candidates[] | select(.status == "winner")).name'
    holds report.json '.gain | 0 < .low and .low <= .value and .value <= .high'
    holds report.json '.functions_reached == 2 and .functions_total == 3'
    for key in $(jq -r '(keys - ["temper"])[], (.candidates[0] | keys[])' report.json); do
        contains "$(cat "$ROOT/docs/report.md")" "\`$key\`"
    done
}

@test "the summary gives the gain, the training's reach and the next command" {
    contains "$(cat summary)" "$(jq -r .summary report.json)"
    contains "$(cat summary)" "$(printf '%.3fx (95%% interval' "$(jq .gain.value report.json)")"
    contains "$(cat summary)" "Training reached 2 of 3 functions"
    contains "$(cat summary)" "the training command was also the benchmark"
    contains "$(cat summary)" "temper build --recipe"
}

# bats test_tags=slow
@test "in Chromium, the plots are drawn, names stay text, and the page fits a phone" {
    flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
        --disable-component-update --disable-sync --allow-file-access-from-files)
    ((EUID != 0)) || flags+=(--no-sandbox)
    chromium "${flags[@]}" --user-data-dir="$BATS_TEST_TMPDIR" --dump-dom "file://$PWD/inspect.html" |
        sed -n 's/^FACTS //p' | base64 -d >facts.json

    holds facts.json '.styled and .foreign == 0 and (.overflows | not)'
    holds facts.json '.hottest[0] == "unsigned int spin<b>(unsigned int)"'
    holds facts.json '.candidates[1] == "winner" and (.reach | contains("2 of 3"))'
    holds facts.json '.drawn | .dots == 2 and .intervals == 1 and .bars == 6 and .runs >= 12'
    # shellcheck disable=SC2016 # jq's variables.
    holds facts.json '(.headline | startswith($name)) and .method[1] == $train and
        .repeat == $report[0].commands.repeat and (.notes | length) == ($report[0].warnings | length)'
}
