# temper.conf, temper init, and how optimize's options fit together.
# needs: cmake meson autoconf automake g++
load ../common
load ../project

build_line() {
    sed -n 's/^build //p' temper.conf
}

# bats test_tags=slow
@test "init works out a command that builds, for each build system" {
    for system in make cmake meson autotools; do
        enter_project "$system" "$BATS_TEST_TMPDIR/$system"
        run -0 temper init
        sh -c "$(build_line)" >log 2>&1
        equals "$("$(find . -name app -type f ! -path "*/.libs/*")")" gcc
    done
}

@test "init takes CMake's release preset, with the folder that it inherits" {
    enter_project cmake
    printf '\xef\xbb\xbf' >CMakePresets.json
    # shellcheck disable=SC2016 # CMake's macros.
    echo '{"version": 3, "configurePresets": [
        {"name": "base", "hidden": true, "binaryDir": "${sourceDir}/out dir/${presetName}"},
        {"name": "debug", "inherits": "base", "cacheVariables": {"CMAKE_BUILD_TYPE": "Debug"}},
        {"name": "fast", "inherits": ["base"], "cacheVariables": {"CMAKE_BUILD_TYPE": {"value": "Release"}}}]}' >>CMakePresets.json
    run -0 temper init
    contains "$(build_line)" "cmake --preset fast && cmake --build 'out dir/fast'"
}

@test "init replaces nothing, and names what it looked for" {
    run -1 temper init
    contains "$output" "no CMakeLists.txt, meson.build, configure or Makefile"
    echo mine >temper.conf
    run -1 temper init --build make
    equals "$(cat temper.conf)" mine
}

@test "init writes a server, and each weight and score below its workload" {
    temper init --bench load --higher 'rate ([0-9]+)' --train small --weight 3 --train large --serve ./server --build make
    equals "$(grep '^[a-z]' temper.conf | paste -sd ,)" \
        'temper-project 1,build make,serve ./server,train small,weight 3,train large,bench load,higher rate ([0-9]+)'
    run -2 temper init --weight 3 --train small
    contains "$output" "'--weight' must follow its --train or --bench"
}

@test "the file reads as people save it, and the command line wins" {
    enter_project make
    printf '%s\r\n' $'\xef\xbb\xbftemper-project 1' '' '# a comment' \
        "train ./app 20000 '#' \"a b\" # the shell's" 'weight 2  # twice' 'steps pgo  # only' \
        'bench exit 1' 'higher ([0-9]+)' 'effort max' >temper.conf
    run -0 temper optimize --bench true --effort quick
    contains "$output" "this make project is built with: make -j"
    equals "$(report '.trainings[] | "\(.command) \(.weight)"')" "./app 20000 '#' \"a b\" # the shell's 2"
    equals "$(report '[.effort, .winner, .commands.bench, .benchmarks[0].score] | @csv')" '"quick","clang-22 pgo","true",'
}

@test "a mistake in the file names its line" {
    refused() {
        printf 'temper-project 1\ntrain true\n%b\n' "$1" >temper.conf
        run -2 temper optimize
        contains "$output" "$2"
    }
    refused 'efort quick' "line 3: unknown key 'efort'"
    refused 'effort fast' "'temper.conf', line 3: 'effort' is one of quick, normal, max"
    refused 'build a\nbuild b' "line 4: 'build' is given twice"
    refused 'weight 0' "line 3: 'weight' takes a number above zero"
    refused 'higher ([0-9]+)\nbench true' "line 3: 'higher' must follow the --bench"
    refused 'bench true\nlower [0-9]+' "line 4: 'lower': '[0-9]+' has no group"
    refused 'steps pgo,tinh' "line 3: unknown step 'tinh'"
    refused 'without haep' "did you mean 'heap'?"
}

@test "an unquoted command and a repeated option are explained" {
    run -2 temper optimize --build make -j2 --train true
    contains "$output" "put the whole command in quotes: --build 'make -j2 ...'"
    run -2 temper optimize --build make all --train true
    contains "$output" "--build 'make all ...'"
    run -2 temper optimize --train true --check a --check b
    contains "$output" "option '--check' is given twice"
    run -2 temper optimize --weight 2 --train true
    contains "$output" "must follow the --train or --bench"
}
