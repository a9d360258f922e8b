#!/usr/bin/env bash
# packages.sh [PACKAGE...]: makes a recipe for a Debian source package's library, and builds the
# unmodified packaging from it in another folder, with all of its checks. Prints how much of the
# profile matched there, and the speeds of optimize's and the packaged library over Debian's own.
#
# The recipe is made with the package's own build, or with upstream's if UPSTREAM is set.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=common.bash
source bench/common.bash
scripts/need cmake debhelper meson pkg-kde-tools docbook-to-man docbook2x
work=$PWD/build/bench/packages
export DEB_BUILD_OPTIONS=parallel=$JOBS

# unpack_debian FOLDER PACKAGE: Debian's own build of a binary package.
unpack_debian() {
    mkdir "$1"
    (cd "$1" && apt-get -qq download "$2" && dpkg-deb -x ./*.deb .)
}

# library_in FOLDER: a command that prints the path of the loaded package's library below it.
library_in() {
    echo "find $1 -type f -name 'lib${package#lib}.so.*[0-9]' -print -quit"
}

# load PACKAGE: sets the LIBRARY package and upstream's BUILD. Makes a program that uses the library,
# outside the project, and sets its TRAIN and BENCH.
load() {
    local here=$folder/workload library
    case $1 in
    tinyxml2) LIBRARY=libtinyxml2-9 ;;
    pugixml) LIBRARY=libpugixml1v5 ;;
    fribidi) LIBRARY=libfribidi0 ;;
    expat) LIBRARY=libexpat1 ;;
    libjsoncpp) LIBRARY=libjsoncpp25 ;;
    esac
    unpack_debian "$folder/debian" "$LIBRARY"
    library=$(sh -c "$(library_in "$folder/debian")")
    mkdir "$here"
    corpus_load "$(sed 's/^lib//; s/tinyxml2/pugixml/' <<<"$1")"
    (cd "$here" && generate_inputs)
    case $1 in
    tinyxml2 | pugixml)
        c++ -O2 -I"$folder/source" "$CORPUS/pugixml/xml.cpp" "$library" -o "$here/xml"
        BUILD=${BUILD% && *} TRAIN="$here/xml $here/train.xml" BENCH="$here/xml $here/bench.xml"
        ;;
    libjsoncpp)
        c++ -O2 -I"$folder/source/include" bench/packages/json.cpp "$library" -o "$here/json"
        TRAIN="$here/json $here/train.json" BENCH="$here/json $here/bench.json"
        ;;
    fribidi | expat)
        unpack_debian "$here/tool" "${1/fribidi/libfribidi-bin}"
        TRAIN=$here/tool/usr/bin/${TRAIN#*/*/} BENCH=$here/tool/usr/bin/${BENCH#*/*/}
        TRAIN=${TRAIN// workload/ $here} BENCH=${BENCH// workload/ $here}
        ;;
    esac
    [[ ${UPSTREAM-} ]] || BUILD="DEB_BUILD_OPTIONS='$DEB_BUILD_OPTIONS nocheck' debian/rules build-arch"
}

(($#)) || set -- tinyxml2 pugixml fribidi expat libjsoncpp
echo "| Package | Profile matched | optimize's library | Once installed |"
echo "|---|--:|--:|--:|"
for package; do
    folder=$work/$package
    rm -rf "$folder"
    "$CORPUS/fetch" --patched "$package" "$folder/source"
    cp -a "$folder/source" "$folder/optimized"
    load "$package"
    (cd "$folder/optimized" && temper optimize --steps "${STEPS:-pgo,thin}" --build "$BUILD" \
        --train "LD_PRELOAD=\$($(library_in .)) $TRAIN" --bench true) >&2
    (cd "$folder/source" && temper build --recipe ../optimized/temper-out/recipe -- \
        dpkg-buildpackage -B -us -uc) &>"$folder/log" || { tail -n 40 "$folder/log" >&2 && exit 1; }
    dpkg-deb -x "$folder/$LIBRARY"_*.deb "$folder/installed"
    commands=()
    for side in debian optimized/temper-out/tree installed; do
        commands+=("LD_PRELOAD=$(sh -c "$(library_in "$folder/$side")") $BENCH")
    done
    speeds=$(bench/side-by-side "${commands[@]}" | awk 'NR > 1 { printf " %.2fx |", 1 / $1 }')
    echo "| $package | $(grep -oP '[0-9.]+%(?= of the profile)' "$folder/log") |$speeds"
done
