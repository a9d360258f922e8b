# Small projects for the tests of optimize and build.

# Lays out the sample project with this build system in folder $2 (default "project"), and enters it.
enter_project() {
    local folder=${2:-project}
    mkdir -p "$folder"
    cp "$ROOT"/tests/projects/*.{c,h,cpp} "$ROOT/tests/projects/$1"/* "$folder"
    cd "$folder" || return
}

# Optimises the project of the current folder, which builds ./app with make.
optimize() {
    temper optimize --build make --train './app 20000' "$@"
}

# The names, contents and times of a folder's files, temper's output aside.
state_of() {
    (cd "$1" && find . -name temper-out -prune -o -type f -printf '%p %T@ ' -exec cksum {} \; | sort)
}

# Fails unless clang compiled and lld linked the file.
made_by_clang() {
    local comment
    comment=$(readelf -p .comment "$1")
    contains "$comment" "clang version"
    contains "$comment" LLD
}

# The largest count of a function in a profile.
count_of() {
    llvm-profdata-22 show --function="$2" --counts "$1" |
        sed -n 's/.*Block counts: \[\(.*\)\]/\1/p' | tr -d , | tr ' ' '\n' | sort -n | tail -n 1
}

report() {
    jq -r "$1" temper-out/report.json
}
