# Variants of the trained toolchain, each in a folder of steps/. They differ only in their links, so
# the optimised tree is linked again. Each function runs in the work folder of bench/clang.sh.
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

# The one that other choices are tried on. BOLT's own huge pages would take the place of temper's.
common_recipe() { shorter_recipes | grep -v huge-pages | tail -n 1; }

# link_again NAME STEPS [FLAG...]: links with those steps and flags. The relocations are kept for
# BOLT; they are never loaded. The program leaves the tree, since ninja does not see the flags change.
link_again() {
    local root=$PWD/steps flags=("-Wl,--emit-relocs" "${@:3}")
    [[ ! -d $root/$1 ]] || return 0
    rm -rf "$root/partial"
    # shellcheck disable=SC2016
    env -C out/work/toolchain/llvm DESTDIR="$root/partial" temper build --profile "$(jq -r .profile out/report.json)" \
        --compiler "$(plan_says compiler)" --steps "$2" --allow-empty -- sh -c 'cd tree/BUILD/llvm-22/build &&
            CCC_OVERRIDE_OPTIONS=$0 ninja install-distribution &&
            find . -type f "(" -name llvm -o -name clang ")" -delete' "#${flags[*]/#/+}"
    mv "$root/partial" "$root/$1"
}

# train_on_packages ROOT: compiles the plan's training packages with that toolchain.
train_on_packages() {
    local name line words target
    mkdir -p steps/bin
    for name in cc gcc; do corpus_wrap "steps/bin/$name" "$1/usr/bin/clang"; done
    for name in c++ g++; do corpus_wrap "steps/bin/$name" "$1/usr/bin/clang++"; done
    while read -r -u 3 _ name line; do
        rm -rf steps/package
        cp -a "$name" steps/package
        mapfile -t words < <(grep -o 'DEB_[^ ]*' <<<"$line")
        [[ " $line " == *' -B '* ]] && target=build-arch || target=build
        env -C steps/package "${words[@]}" PATH="$PWD/steps/bin:$PATH" CC=cc CXX=c++ debian/rules "$target"
    done 3< <(grep '^train ' plan)
}

# Under ThinLTO, the link places these counters and uses their counts. One object must mark the
# profile as context-sensitive. Neither link may take the code that ThinLTO has cached for another.
link_with_cs() {
    local steps=$PWD/steps
    "$(plan_says compiler)" -fcs-profile-generate -fPIC -c -x c /dev/null -o steps/mark.o
    link_again cs-instrumented "$(common_recipe)" -fcs-profile-generate "$steps/mark.o" \
        "-Wl,--thinlto-cache-dir=$steps/cache/instrumented"
    if [[ ! -f steps/cs.profdata ]]; then
        rm -rf steps/counts steps/cache
        LLVM_PROFILE_FILE=$steps/counts/%4m.profraw train_on_packages "$steps/cs-instrumented"
        temper merge -o steps/cs.profdata steps/counts/*.profraw
    fi
    link_again cs "$(common_recipe)" "-Wl,--lto-cs-profile-file=$steps/cs.profdata" \
        "-Wl,--thinlto-cache-dir=$steps/cache/optimized"
}

link_variants() {
    local recipe
    mkdir -p steps
    for recipe in $(shorter_recipes); do link_again "$recipe" "$recipe"; done
    [[ ! $CS ]] || link_with_cs
}

# lay_out_again NAME [OPTION]: runs BOLT on the common recipe as temper ran it on the trained
# toolchain, with one more option.
lay_out_again() {
    local program options linked
    [[ ! -d steps/$1 ]] || return 0
    linked=steps/$(common_recipe)
    program=usr/bin/$(basename "$(realpath "$trained/usr/bin/clang")")
    read -r -a options < <(readelf -p .note.bolt_info "$trained/$program" | grep -o -e '-reorder-blocks.*')
    merge-fdata-22 -o steps/fdata out/training-bolt/*/layout/*/*.fdata
    rm -rf steps/partial
    cp -a "$linked" steps/partial
    llvm-bolt-22 "$linked/$program" -o "steps/partial/$program" -data steps/fdata "${options[@]}" "${@:2}"
    mv steps/partial "steps/$1"
}
