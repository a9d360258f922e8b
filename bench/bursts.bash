# A busy machine, for benchmarks of the timing itself. Source this file.

# Keeps a core busy in bursts of up to a second.
bursts() {
    while true; do
        timeout "0.$((RANDOM % 9 + 1))" md5sum /dev/zero || true
        sleep "0.$((RANDOM % 9 + 1))"
    done
}

# start_bursts COUNT: so many such jobs, until the script ends.
start_bursts() {
    local job
    loads=()
    for ((job = 0; job < $1; job++)); do
        bursts &
        loads+=($!)
    done
    trap '((${#loads[@]} == 0)) || kill "${loads[@]}"' EXIT
}
