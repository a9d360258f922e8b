#!/usr/bin/env bash
# packages.sh [PACKAGE...]: optimises Debian source packages as upstream builds them, and then builds
# their unmodified packaging from that recipe. Prints how much of the profile matched there, and the
# speed of the packaged files over that of Debian's own build.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=common.bash
source bench/common.bash
scripts/need cmake debhelper meson pkg-kde-tools
work=$PWD/build/bench/packages

# load PACKAGE: sets BUILD, a program's TRAIN and BENCH, and the LIBRARY package that it runs with.
load() {
    case $1 in
    tinyxml2 | pugixml)
        BUILD="cmake -B out -DBUILD_SHARED_LIBS=ON -DCMAKE_CXX_FLAGS=-O2 && make -C out &&
            c++ -O2 -I. $PWD/bench/packages/xml.cpp -Lout -l$1 -Wl,-rpath,'\$ORIGIN/out' -o xml"
        TRAIN='./xml 20000' BENCH='./xml 300000'
        LIBRARY=$([[ $1 == pugixml ]] && echo libpugixml1v5 || echo libtinyxml2-9)
        ;;
    fribidi) corpus_load fribidi && LIBRARY=libfribidi0 ;;
    expat) corpus_load expat && LIBRARY=libexpat1 ;;
    libjsoncpp) corpus_load jsoncpp && LIBRARY=libjsoncpp25 ;;
    esac
}

(($#)) || set -- tinyxml2 pugixml fribidi expat libjsoncpp
echo "| Package | Profile matched | Speed-up once installed |"
echo "|---|--:|--:|"
for package; do
    folder=$work/$package
    rm -rf "$folder"
    load "$package"
    "$CORPUS/fetch" --patched "$package" "$folder/source"
    cp -a "$folder/source" "$folder/optimized"
    if [[ -d $CORPUS/${package#lib} ]]; then
        cp -r "$CORPUS/${package#lib}" "$folder/optimized/workload"
        (cd "$folder/optimized/workload" && generate_inputs)
    fi
    (cd "$folder/optimized" && temper optimize --steps "${STEPS:-pgo,thin}" --build "$BUILD" \
        --train "$TRAIN" --bench true) >&2
    (cd "$folder/source" && temper build --recipe ../optimized/temper-out/recipe -- \
        dpkg-buildpackage -B -us -uc) &>"$folder/log" || { tail -n 40 "$folder/log" >&2 && exit 1; }
    dpkg-deb -x "$folder/$LIBRARY"_*.deb "$folder/ours"
    mkdir "$folder/debian"
    (cd "$folder/debian" && apt-get -qq download "$LIBRARY" && dpkg-deb -x ./*.deb .)
    commands=()
    for side in ours debian; do
        libraries=$(find "$folder/$side" -type f -name 'lib*.so.*' -printf '%p:')
        commands+=("cd $folder/optimized/temper-out/tree && LD_PRELOAD=$libraries $BENCH")
    done
    printf '| %s | %s | %.2f |\n' "$package" "$(grep -oP '[0-9.]+%(?= of the profile)' "$folder/log")" \
        "$(bench/side-by-side "${commands[@]}" | tail -n 1)"
done
