# The stock recipes of a corpus project, built by hand as the compilers' manuals have them. Source
# it after corpus.bash.

STOCK_RECIPES=(clang-pgo clang-thin clang-full clang-cs-thin gcc-lto)

# stock_build RECIPE COMPILER FLAG...: every stage builds at one path, and is then put aside.
stock_build() {
    local recipe=$1
    shift
    rm -rf "$stock/pgo-thin" "${stock:?}/$recipe"
    corpus_prepare "$project" "$stock/pgo-thin"
    corpus_build "$stock/pgo-thin" "$@"
    mv "$stock/pgo-thin" "$stock/$recipe"
}

# stock_train COMPILER FLAG...: the flags send the counts to $stock/raw.
stock_train() {
    stock_build training "$@"
    rm -rf "$stock/raw"
    (cd "$stock/training" && sh -c "$TRAIN" >/dev/null)
    rm -r "$stock/training"
}

# stock_recipes PROJECT DIR: leaves a tree for each recipe in DIR, unless they are there already.
stock_recipes() {
    local project=$1 stock=$2 use
    corpus_load "$project"
    [[ ! -d $stock/${STOCK_RECIPES[-1]} ]] || return 0
    corpus_by_hand "$project" "$stock"
    rm -rf "$stock/clang-thin"
    mv "$stock/pgo-thin" "$stock/clang-thin"
    use=("-fprofile-use=$stock/train.profdata" -fuse-ld=lld)
    stock_build clang-pgo clang-22 "${use[@]}"
    stock_build clang-full clang-22 "${use[@]}" -flto=full
    stock_train clang-22 "${use[@]}" -flto=thin "-fcs-profile-generate=$stock/raw"
    llvm-profdata-22 merge -o "$stock/cs.profdata" "$stock/train.profdata" "$stock/raw"
    stock_build clang-cs-thin clang-22 "-fprofile-use=$stock/cs.profdata" -fuse-ld=lld -flto=thin
    stock_train gcc "-fprofile-generate=$stock/raw"
    stock_build gcc-lto gcc "-fprofile-use=$stock/raw" -fprofile-correction -Wno-missing-profile -flto
}
