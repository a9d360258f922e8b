#!/usr/bin/env bash
# What temper adds to a build: the launcher on one compile, and optimize's own work on a large tree.
# $FILES lists the sizes of that tree.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
PATH=$root/build:$PATH
work=$root/build/bench/launcher
"$root/scripts/need" jq ccache
rm -rf "$work"
mkdir -p "$work/recipe"
cd "$work"
export XDG_CACHE_HOME=$work/cache

# The median of the differences between the runs of commands $1 and 0, in milliseconds.
added() {
    jq -r "[.results[0].times, .results[$1].times] | transpose | map(.[1] - .[0]) | sort |
        .[length / 2 | floor] * 1e5 | round / 100" times.json
}

clang=$(command -v clang-22)
echo 'int f(int x) { return x + 1; }' >one.c
printf 'temper-recipe 1\ncompiler clang-22\nsteps o3\n' >recipe/recipe.txt
temper build --recipe recipe -- temper compare --runs 300 --export-json times.json \
    "$clang -O3 -c one.c" "gcc -O3 -c one.c" "temper cc --no-repo $clang -O3 -c one.c" \
    "ccache $clang -O3 -c one.c" >/dev/null 2>&1
echo "| Launcher | Added to a compile |"
echo "|---|---|"
echo "| the links of \`optimize\` and \`build\` | $(added 1) ms |"
echo "| \`temper cc --no-repo\` | $(added 2) ms |"
echo "| ccache, disabled | $(added 3) ms |"

echo
echo "| Files in the project | \`optimize\`, all stages | \`cp -a\` and \`rm -r\` of as many copies |"
echo "|---|---|---|"
seconds() {
    local started=$EPOCHREALTIME
    "$@" >/dev/null 2>&1
    awk "BEGIN { printf \"%.1f s\", $EPOCHREALTIME - $started }"
}
copy_by_hand() {
    for copy in 1 2 3 4; do cp -a . "../copy-$copy"; done
    rm -r ../copy-[123]
}
for files in ${FILES-5000 50000}; do
    mkdir "$work/project-$files"
    cd "$work/project-$files"
    seq -f 'folder-%g' 0 $((files / 100 - 1)) | xargs mkdir
    awk -v files="$files" 'BEGIN { for (i = 0; i < files; i++) {
        name = "folder-" int(i / 100) "/file-" i; printf "%4000s\n", i >name; close(name) } }'
    echo 'int main(void) { return 0; }' >app.c
    sync
    by_hand=$(seconds copy_by_hand)
    sync
    own=$(seconds temper optimize --build 'cc -O2 app.c -o app' --train ./app --steps pgo)
    [[ -x temper-out/tree/app ]]
    echo "| $files | $own | $by_hand |"
    rm -r "$work/project-$files" "$work/copy-4"
done
