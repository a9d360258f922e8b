# The stock recipes of a corpus project, built by hand as the compilers' manuals have them. Source
# it after corpus.bash.

# shellcheck disable=SC2034 # For the scripts that source this file.
STOCK_RECIPES=(clang-pgo clang-thin clang-full clang-cs-thin gcc-lto)

# stock_command COMMAND: the command for a tree that has been moved, and so must be told where its
# own library is.
stock_command() {
    echo "export LD_LIBRARY_PATH=\$PWD/$(dirname "$BINARY"); $1"
}

# stock_build RECIPE COMPILER FLAG...: every stage builds at one path, and is then put aside.
stock_build() {
    local recipe=$1
    shift
    [[ ! -d $stock/$recipe ]] || return 0
    rm -rf "$stock/pgo-thin"
    corpus_prepare "$project" "$stock/pgo-thin"
    corpus_build "$stock/pgo-thin" "$@"
    mv "$stock/pgo-thin" "$stock/$recipe"
}

# stock_train COMPILER FLAG...: the flags send the counts to $stock/raw.
stock_train() {
    rm -rf "$stock/training"
    stock_build training "$@"
    rm -rf "$stock/raw"
    (cd "$stock/training" && sh -c "$(stock_command "$TRAIN")" >/dev/null)
    rm -r "$stock/training"
}

# stock_recipes PROJECT DIR: leaves a tree for each recipe in DIR, unless it is there already.
stock_recipes() {
    local project=$1 stock=$2 use
    corpus_load "$project"
    if [[ ! -f $stock/train.profdata ]]; then
        stock_train clang-22 "-fprofile-generate=$stock/raw"
        llvm-profdata-22 merge -o "$stock/train.profdata" "$stock/raw"
    fi
    use=("-fprofile-use=$stock/train.profdata" -fuse-ld=lld)
    stock_build clang-pgo clang-22 "${use[@]}"
    stock_build clang-thin clang-22 "${use[@]}" -flto=thin
    stock_build clang-full clang-22 "${use[@]}" -flto=full
    if [[ ! -d $stock/clang-cs-thin ]]; then
        stock_train clang-22 "${use[@]}" -flto=thin "-fcs-profile-generate=$stock/raw"
        llvm-profdata-22 merge -o "$stock/cs.profdata" "$stock/train.profdata" "$stock/raw"
        stock_build clang-cs-thin clang-22 "-fprofile-use=$stock/cs.profdata" -fuse-ld=lld -flto=thin
    fi
    if [[ ! -d $stock/gcc-lto ]]; then
        stock_train gcc "-fprofile-generate=$stock/raw"
        stock_build gcc-lto gcc "-fprofile-use=$stock/raw" -fprofile-correction -Wno-missing-profile -flto
    fi
}
