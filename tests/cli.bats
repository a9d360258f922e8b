load common

@test "every command has help with an example" {
    for command in $(temper --help | awk '/^  [a-z]/ { print $1 }'); do
        run -0 temper "$command" --help
        contains "$output" "usage: temper $command"
        contains "${output#*example:}" temper
    done
}

@test "--version prints the version" {
    run -0 temper --version
    [[ $output =~ ^temper\ [0-9]+\.[0-9]+\.[0-9]+$ ]]
}

@test "bad usage exits 2 and names the word" {
    run -2 temper frobnicate
    contains "$output" "unknown command 'frobnicate'"
    run -2 temper doctor --frobnicate
    contains "$output" "unknown option '--frobnicate'"
}

@test "output that cannot be written is an error" {
    run -1 sh -c 'temper --help >/dev/full'
    contains "$output" "cannot write to standard output"
}

@test "help about help is the overview" {
    for words in 'help help' '--help --help' 'help -h'; do
        # shellcheck disable=SC2086 # Two words.
        run -0 timeout 20 temper $words
        contains "$output" "commands:"
    done
    equals "$(temper help doctor | head -n 1)" "usage: temper doctor"
}

@test "doctor needs no folder to write in, and says what is missing without a compiler" {
    run -0 env -C /proc HOME=/proc/none TMPDIR=/proc/none XDG_CACHE_HOME=/proc/none temper doctor
    contains "$(grep -m 1 steps: <<<"$output")" " pgo "
    run -1 env PATH="$PWD" "$TEMPER" doctor
    contains "$output" "clang is missing"
    contains "$output" "there is no compiler that temper can use"
}

@test "a slip gets a suggestion, and no option may be given twice" {
    run -2 temper optimise
    contains "$output" "did you mean 'optimize'?"
    run -2 temper compare --bugdet 1 true true
    contains "$output" "did you mean '--budget'?"
    run -2 temper compare --runs 6 --runs 7 true true
    contains "$output" "option '--runs' is given twice"
}
