# Shared by the plugin's tests. Each pass of the plugin is followed by LLVM's verifier.
load ../common
export TEMPER_VERIFY=1

# train PROFILE COMPILER ARGS...: builds with counters, runs the result, and merges.
train() {
    local profile=$1
    shift
    "$@" -fprofile-generate -o instrumented
    LLVM_PROFILE_FILE=run.profraw ./instrumented >/dev/null
    temper merge -o "$profile" run.profraw
}

# The functions that the LLVM assembly on standard input leaves unoptimised, sorted, on one line.
unoptimised() {
    awk '/^; Function Attrs:/ { cold = /optnone/ }
         /^define/ { if (cold) { sub(/^[^@]*@/, ""); sub(/\(.*/, ""); print }; cold = 0 }' |
        LC_ALL=C sort | xargs
}

# optimize STEPS BUILD TRAIN: a fixed recipe, with its log in optimize.log.
optimize() {
    temper optimize --compiler clang-22 --steps "$1" --build "$2" --train "$3" \
        --bench true >../optimize.log 2>&1 || { cat ../optimize.log && return 1; }
    lacks "$(cat temper-out/logs/*)" 'ran as typed'
}

# replay RECIPE COMMAND: builds in the current folder, and fails if any compile fell back.
replay() {
    local output
    output=$(temper build --recipe "$1" --min-match 0 -- sh -c "$2" 2>&1) ||
        { echo "$output" && return 1; }
    lacks "$output" 'ran as typed'
}
