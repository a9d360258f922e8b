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
