# Shared by the tests of the collector, the runtime and the distribution pipelines.
load ../common

export SAMPLES=$ROOT/tests/collect

# Prints how often function $2, which has no branches, ran according to profile $1.
calls() {
    llvm-profdata-22 merge --text -o - "$1" |
        awk -v name="$2" '$0 == name { at = NR + 6 } NR == at { sum += $0 } END { printf "%.0f\n", sum }'
}

# Runs a command until it succeeds, for up to a minute.
eventually() {
    local try
    for ((try = 0; try < 3000; try++)); do
        "$@" && return
        sleep 0.02
    done
    echo "never happened: $*"
    return 1
}

# Whether the process whose id is in file $1 has ended.
gone() {
    [[ $(ps -o stat= -p "$(<"$1")") != [!Z]* ]]
}
