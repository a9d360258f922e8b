# What each of the plan's last steps gives. They change only links, so the tree of the optimised
# toolchain is linked again without them. Each function runs in the work folder of bench/clang.sh.
# shellcheck disable=SC2154 # That script sets the toolchains' folders.

plan_says() { awk -v line="$1" '$1 == line { print $2 }' plan; }

# The plan's steps without one more of those at their end, the shortest list first.
shorter_recipes() {
    local steps
    steps=$(plan_says steps)
    while [[ $steps =~ ^(.*),(heap-mallinfo|huge-pages|bolt)$ ]]; do
        steps=${BASH_REMATCH[1]}
        echo "$steps"
    done | tac
}

# link_again STEPS: installs the toolchain with those steps in steps/STEPS. Its relocations are kept
# for BOLT; they are never loaded.
link_again() {
    local root=$PWD/steps
    [[ ! -d $root/$1 ]] || return 0
    rm -rf "$root/partial"
    env -C out/work/toolchain/llvm DESTDIR="$root/partial" temper build --profile "$(jq -r .profile out/report.json)" \
        --compiler "$(plan_says compiler)" --steps "$1" -- \
        env CCC_OVERRIDE_OPTIONS='#+-Wl,--emit-relocs' ninja -C tree/BUILD/llvm-22/build install-distribution
    mv "$root/partial" "$root/$1"
}

# lay_out_again STEPS NAME [OPTION]: runs BOLT on steps/STEPS as temper ran it on the trained
# toolchain, with one more option. The result is steps/NAME.
lay_out_again() {
    local program options
    [[ ! -d steps/$2 ]] || return 0
    program=usr/bin/$(basename "$(realpath "$trained/usr/bin/clang")")
    read -r -a options < <(readelf -p .note.bolt_info "$trained/$program" | grep -o -e '-reorder-blocks.*')
    merge-fdata-22 -o steps/fdata out/training-bolt/*/layout/*/*.fdata
    rm -rf steps/partial
    cp -a "steps/$1" steps/partial
    llvm-bolt-22 "steps/$1/$program" -o "steps/partial/$program" -data steps/fdata "${options[@]}" "${@:3}"
    mv steps/partial "steps/$2"
}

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
    local recipe i names=(plain)
    mkdir -p steps
    for recipe in $(shorter_recipes); do
        link_again "$recipe" >&2
        names+=("$recipe")
    done
    names+=("$(plan_says steps)")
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

# BOLT's own huge pages take the place of temper's, so all start from a link without those.
measure_bolt_options() {
    local recipe i names=(bolt bolt-icf=safe bolt-hugify)
    recipe=$(shorter_recipes | grep -v huge-pages | tail -n 1)
    lay_out_again "$recipe" bolt >&2
    for i in 1 2; do lay_out_again "$recipe" "${names[i]}" "${names[i]#bolt}" >&2; done
    time_toolchains bolt.json "${names[@]}"
    printf '%s\n' "| After $recipe | Time to compile | Over the first row | Peak memory | Objects |" "|---|--:|---|--:|---|"
    for i in "${!names[@]}"; do
        start_row bolt.json "$i"
        if ((i)); then speed_up bolt.json 0 "$i"; else printf ' |'; fi
        check_toolchain "$PWD/steps/${names[i]}"
    done
}
