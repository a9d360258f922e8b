# temper export: a kit gives the code that `temper build --recipe` gives, without temper.
# needs: cmake meson
# bats file_tags=slow
load ../common
load ../project

setup_file() {
    export TEMPER_KIT_CACHE=$BATS_FILE_TMPDIR/kit-cache
}

# recipe_for COMPILER STEPS BUILD PROGRAM: makes ../recipe for the current project, and ../kit from
# it by way of another folder. Leaves the project clean, and temper's program in ../expected.
recipe_for() {
    temper optimize --compiler "$1" --steps "$2" --build "$3" --train "$4 20000" --bench true >/dev/null
    mv temper-out/recipe ..
    rm -rf temper-out
    temper export --recipe ../recipe --to ../exported
    mv ../exported ../kit
    cp -r . ../replay
    (cd ../replay && temper build --recipe ../recipe -- sh -c "$3" && cp "$4" ../expected)
    KIT=$(realpath ../kit)
}

without_temper() {
    env PATH=/usr/bin:/bin "$@"
}

# The sizes of a program's functions, which follow its counts but not its folder.
functions_of() {
    nm -S "$1" | awk '$3 ~ /^[tTW]$/ { sub(/\.llvm\.[0-9]+/, "", $4); print $4, $2 }' | sort
}

same_code() {
    equals "$(functions_of "$1")" "$(functions_of ../expected)"
}

@test "a CMake project's static functions keep their counts, by the CMake file and by PATH" {
    enter_project cmake
    recipe_for clang-22 pgo,thin,cs 'cmake -B out && make -C out app' out/app
    grep -q '^/temper-root/.*;' ../kit/data/*.text
    run ! grep -rF -e "$ROOT" -e "$BATS_TEST_TMPDIR" ../kit
    without_temper cmake -B ../elsewhere --toolchain "$KIT/temper.cmake"
    without_temper make -C ../elsewhere -j2 app
    same_code ../elsewhere/app
    without_temper PATH="$KIT/bin:/usr/bin:/bin" sh -c 'cmake -B out && make -C out app'
    same_code out/app
    made_by_clang out/app
}

@test "gcc finds its counts in a build folder of another name, by the Meson file" {
    enter_project meson
    recipe_for gcc pgo 'CC=cc meson setup out && ninja -C out app' out/app
    mv ../kit '../the kit'
    without_temper meson setup other --native-file '../the kit/temper.ini'
    without_temper ninja -C other app
    same_code other/app
    without_temper CC=cc meson setup plain
    without_temper ninja -C plain app
    run ! same_code plain/app
}

@test "heap and libc are compiled from the kit's sources, by the make fragment" {
    enter_project make
    recipe_for clang-22 libc,pgo,full,heap,huge-pages make ./app
    printf 'temper-libc 1\nfast snprintf\nfast strcmp\n' >../recipe/libc.txt
    temper export --recipe ../recipe --to ../kit
    equals "$(find ../kit -type f -size +0 -exec grep -IL . {} +)" ""
    ln -s kit "../Ann's kit"
    without_temper make -j2 -f Makefile -f "../Ann's kit/temper.mk"
    contains "$(readelf -SW app)" .temper.heap
    equals "$(./app 100)" "$(../expected 100)"

    # The typed command keeps its meaning: clang would ignore this attribute.
    cat >order.c <<'EOF'
#include <stdio.h>
struct __attribute__((scalar_storage_order("big-endian"))) header { unsigned short rounds; };
int main(int count, char **words) {
    char text[16];
    struct header header;
    (void)!fread(&header, sizeof header, 1, stdin);
    snprintf(text, sizeof text, "%d", header.rounds);
    return puts(text) < 0;
}
EOF
    without_temper "$KIT/bin/gcc" -O2 order.c -o order
    equals "$(printf '\2\0' | ./order)" 512
    contains "$(nm order)" __wrap_snprintf
}

@test "a step that needs the plugin or BOLT is named, with its cost" {
    mkdir -p out/recipe
    printf 'temper-recipe 1\ncompiler clang-22\nsteps thin,bolt\n' >out/recipe/recipe.txt
    run -0 temper export --recipe out/recipe --to kit
    contains "$output" "leaves out the step 'bolt', which needs BOLT; no report"
    echo '{"candidates": [{"steps": ["thin"], "speedup": {"value": 1.2}},
        {"steps": ["thin", "bolt"], "speedup": {"value": 1.25}}]}' >out/report.json
    run -0 temper export --recipe out/recipe --to kit
    contains "$output" "that costs 4.0% of the speed"
    contains "$(<kit/README)" "4.0%"
}

@test "export replaces only a kit, and a kit uses only a cache of its user's" {
    mkdir recipe mine
    printf 'temper-recipe 1\ncompiler gcc-12\nsteps full\n' >recipe/recipe.txt
    touch mine/notes
    run -1 temper export --recipe recipe --to mine
    contains "$output" "it holds 'notes'"
    temper export --recipe recipe --to 'a kit'
    touch 'a kit/notes'
    run -1 temper export --recipe recipe --to 'a kit'
    [[ -e mine/notes && -e 'a kit/notes' ]]
    local foreign=/usr
    ((EUID)) || { foreign=$PWD/mine && chown nobody mine; }
    TEMPER_KIT_CACHE=$foreign run -1 'a kit/bin/cc' --version
    contains "$output" "not a folder of your own"

    echo 'steps pgo' >>recipe/recipe.txt
    sed -i /full/d recipe/recipe.txt
    run -1 temper export --recipe recipe --to new
    contains "$output" "the recipe has no such file"
    equals "$(echo new*)" 'new*'
}
