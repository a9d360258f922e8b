# Real projects for the benchmarks. Source this file.
#
# A project is a folder here. Its project.bash sets the variables below; its other files are its
# workloads, which are copied to workload/ in the tree. The commands run in the tree's root.
#
#   PACKAGE  the arguments of ./fetch            TRAIN   the training workload
#   NEEDS    Debian packages that it builds with BENCH   another workload, never trained on
#   BUILD    a release build with $JOBS jobs     CHECK   the project's own tests, after BUILD
#   BINARY   the file that holds the hot code    generate_inputs  optional; runs in workload/

CORPUS=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# shellcheck disable=SC2034 # For the scripts that source this file.
CORPUS_PROJECTS=(lua pcre2 ninja sqlite zstd)
# shellcheck disable=SC2034 # Nothing in temper is tuned on these.
UNSEEN_PROJECTS=(redis cpython expat jsoncpp fribidi libjpeg-turbo gawk jq xz brotli)
# shellcheck disable=SC2034 # Nor on these, whose profiles nobody looked at.
HELD_OUT_PROJECTS=(sed tcc tidy yaml-cpp re2c)
JOBS=${JOBS:-$(nproc)}

# corpus_load NAME: sets the project's variables.
corpus_load() {
    [[ -f $CORPUS/$1/project.bash ]] || { echo "no project '$1' in the corpus" >&2 && return 1; }
    generate_inputs() { :; }
    # shellcheck source=lua/project.bash
    source "$CORPUS/$1/project.bash"
}

# corpus_prepare NAME DIR: loads the project, and lays out its unbuilt tree in the new folder DIR.
corpus_prepare() {
    corpus_load "$1" &&
        "$CORPUS/../../scripts/need" "${NEEDS[@]}" &&
        "$CORPUS/fetch" "${PACKAGE[@]}" "$2" &&
        cp -r "$CORPUS/$1" "$2/workload" &&
        (cd "$2/workload" && generate_inputs)
}

# corpus_build DIR COMPILER [FLAG...]: runs the loaded project's build in DIR without temper, with
# COMPILER (clang-22, gcc) in place of the default one and the flags on every compile and link. The
# output goes to DIR/build.log.
corpus_build() {
    local tree compiler=$2 tools name
    tree=$(realpath "$1")
    tools=$tree/.tools
    shift 2
    mkdir -p "$tools"
    for name in cc gcc; do corpus_wrap "$tools/$name" "$compiler" "$@"; done
    compiler=${compiler/clang/clang++}
    for name in c++ g++; do corpus_wrap "$tools/$name" "${compiler/gcc/g++}" "$@"; done
    if [[ $compiler == clang* ]]; then
        for name in {,llvm-}{ar,ranlib,nm}; do # Meson prefers llvm-ar, of whatever version.
            corpus_wrap "$tools/$name" "${compiler/clang++/llvm-${name#llvm-}}"
        done
    fi
    (cd "$tree" && CCACHE_DISABLE=1 PATH=$tools:$PATH sh -c "$BUILD") >"$tree/build.log" 2>&1 ||
        { tail -n 20 "$tree/build.log" >&2 && return 1; }
}

# corpus_wrap FILE PROGRAM [FLAG...]: writes a script that runs PROGRAM with the flags last.
corpus_wrap() {
    local file=$1 program
    program=$(command -v "$2") || { echo "cannot find '$2'" >&2 && return 1; }
    shift 2
    [[ ${program##*/} != *clang* ]] || set -- -Qunused-arguments "$@"
    # libtool's configure cannot read the symbols of an LTO object.
    printf '#!/bin/sh\ncase "$*" in *conftest*) exec %s "$@" ;; esac\nexec %s "$@" %s\n' \
        "${program@Q}" "${program@Q}" "${*@Q}" >"$file"
    chmod +x "$file"
}

# corpus_text KIND SEED LINES: prints made-up text; see text.awk.
corpus_text() {
    awk -v kind="$1" -v seed="$2" -v lines="$3" -f "$CORPUS/random.awk" -f "$CORPUS/text.awk"
}
