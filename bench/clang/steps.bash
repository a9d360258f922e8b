# What each of the plan's last steps gives. They change only links, so the tree of the optimised
# toolchain is linked again without them. Each function runs in the work folder of bench/clang.sh.
# shellcheck disable=SC2154 # That script sets the toolchains' folders.

# The plan's steps without one more of those at their end, the shortest list first.
shorter_recipes() {
    local steps
    steps=$(awk '$1 == "steps" { print $2 }' plan)
    while [[ $steps =~ ^(.*),(heap-mallinfo|huge-pages|bolt)$ ]]; do
        steps=${BASH_REMATCH[1]}
        echo "$steps"
    done | tac
}

# link_again STEPS: installs the toolchain with those steps in steps/STEPS.
link_again() {
    local profile root=$PWD/steps
    [[ ! -d $root/$1 ]] || return 0
    profile=$(jq -r .profile out/report.json)
    rm -rf "$root/partial"
    env -C out/work/toolchain/llvm DESTDIR="$root/partial" temper build --profile "$profile" \
        --compiler "$(awk '$1 == "compiler" { print $2 }' plan)" --steps "$1" -- \
        ninja -C tree/BUILD/llvm-22/build install-distribution
    mv "$root/partial" "$root/$1"
}

# peak_of TOOLCHAIN: the most memory that one of the compiles in steps/compile takes, in MiB.
peak_of() {
    /usr/bin/time -f %M -o steps/peak sh -c "$(replay steps/compile "$1")"
    echo $((($(<steps/peak) + 512) / 1024))
}

measure_steps() {
    local recipe project i names=(plain) roots=("$plain") commands=()
    mkdir -p steps
    for recipe in $(shorter_recipes); do
        link_again "$recipe" >&2
        names+=("$recipe") roots+=("$PWD/steps/$recipe")
    done
    names+=("$(awk '$1 == "steps" { print $2 }' plan)") roots+=("$trained")
    for project in "${HELD_OUT[@]##*/}"; do cat "projects/$project/compile"; done >steps/compile
    for i in "${!roots[@]}"; do commands+=("$(replay steps/compile "${roots[i]}")"); done
    temper compare --runs "$ROUNDS" --warmup 0 --export-json steps.json "${commands[@]}" >&2

    printf '%s\n' "| Steps | Time to compile | Over the plain build | Peak memory |" "|---|--:|---|--:|"
    for i in "${!roots[@]}"; do
        jq -r -L "$files/.." --argjson i "$i" --arg name "${names[i]}" --arg peak "$(peak_of "${roots[i]}")" '
            include "report";
            [$name, "\(.results[$i].median | digits) s",
             (if $i > 0 then .temper.comparisons[$i - 1].metrics.exec.geometric_mean | ratio else "" end),
             "\($peak) MiB"] | row' steps.json
    done
}
