# Times the toolchains of variants.bash, to show what each step gives. Each function runs in the work
# folder of bench/clang.sh.
# shellcheck disable=SC2154 # That script sets the toolchains' folders.

# check_toolchain ROOT: compiles all projects, and prints two cells: the most memory that one compile
# takes, and whether the objects are those of the plain toolchain.
check_toolchain() {
    local project objects=same
    /usr/bin/time -f %M -o steps/peak sh -c "$(replay steps/compile "$1")"
    for project in "${HELD_OUT[@]##*/}"; do
        list_objects "projects/$project/tree" | cmp -s - "projects/$project/plain.objects" || objects=DIFFERENT
    done
    echo " $((($(<steps/peak) + 512) / 1024)) MiB | $objects |"
}

# speed_up FILE OLD NEW: prints the cell for two of the commands in FILE, given by their numbers.
speed_up() {
    jq "{temper: {interleaved: true}, results: [.results[$2, $3]]}" "$1" >steps/pair.json
    temper compare --export-json - steps/pair.json 2>/dev/null |
        jq -j -L "$files/.." 'include "report"; " \(.temper.comparisons[0].metrics.exec.geometric_mean | ratio) |"'
}

# time_toolchains FILE ROOT...: times the compiles of all projects with each, and keeps the runs in
# FILE under the names of the roots.
time_toolchains() {
    local file=$1 root project commands=()
    shift
    for project in "${HELD_OUT[@]##*/}"; do cat "projects/$project/compile"; done >steps/compile
    for root; do commands+=("$(replay steps/compile "$PWD/steps/$root")"); done
    temper compare --runs "$ROUNDS" --warmup 1 --export-json steps/times.json "${commands[@]}" >&2
    jq '{results: [.results | to_entries[] | .value + {command: $ARGS.positional[.key]}]}' \
        steps/times.json --args -- "$@" >"$file"
}

# start_row FILE NUMBER: prints that command's name and time.
start_row() {
    jq -j -L "$files/.." "include \"report\"; .results[$2] | \"| \(.command) | \(.median | digits) s |\"" "$1"
}

measure_steps() {
    local i names
    mapfile -t names < <(echo plain && shorter_recipes && plan_says steps)
    ln -sfn "$plain" steps/plain
    ln -sfn "$trained" "steps/${names[-1]}"
    time_toolchains steps.json "${names[@]}"
    printf '%s\n' "| Steps | Time to compile | Over the plain build | Over the row above | Peak memory | Objects |" \
        "|---|--:|---|---|--:|---|"
    for i in "${!names[@]}"; do
        start_row steps.json "$i"
        if ((i)); then
            speed_up steps.json 0 "$i"
            speed_up steps.json $((i - 1)) "$i"
        else
            printf ' | |'
        fi
        check_toolchain "$PWD/steps/${names[i]}"
    done
}

# What the plan does not use. BOLT's options are judged against BOLT without them.
measure_others() {
    local i against names=("$(common_recipe)" bolt bolt-icf=safe bolt-hugify ${CS:+cs})
    lay_out_again bolt >&2
    for i in 2 3; do lay_out_again "${names[i]}" "${names[i]#bolt}" >&2; done
    time_toolchains others.json "${names[@]}"
    printf '%s\n' "| Tried on the first row | Time to compile | Against | Speed-up | Peak memory | Objects |" \
        "|---|--:|---|---|--:|---|"
    for i in "${!names[@]}"; do
        start_row others.json "$i"
        [[ ${names[i]} == bolt-* ]] && against=1 || against=0
        if ((i)); then
            printf ' %s |' "${names[against]}"
            speed_up others.json "$against" "$i"
        else
            printf ' | |'
        fi
        check_toolchain "$PWD/steps/${names[i]}"
    done
}
