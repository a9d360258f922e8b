#!/usr/bin/env bash
# What `temper optimize --steps pgo` adds to its three builds in a project with much data: the same
# small program is optimised alone, and beside 50,000 files and 2 GB.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/need clang-22 lld-22
PATH=$PWD/build:$PATH
FILES=${FILES:-50000} MEGABYTES=${MEGABYTES:-2048}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

for name in alone with-data; do
    mkdir "$work/$name"
    cp tests/projects/*.[ch] tests/projects/make/Makefile "$work/$name"
done
for ((folder = 0; folder < FILES / 500; folder++)); do
    mkdir -p "$work/with-data/files/$folder"
    seq 500 | split -l 1 -a 3 - "$work/with-data/files/$folder/"
done
head -c "${MEGABYTES}M" /dev/zero >"$work/with-data/data"

# du counts a file once, however many names it has.
kilobytes() { du -sk . | cut -f1; }

echo '| Project | Run | Wall time | CPU time | Disk added |'
echo '|---|---|--:|--:|--:|'
TIMEFORMAT='%R %U %S'
for name in alone with-data; do
    cd "$work/$name"
    before=$(kilobytes)
    for run in first second; do
        { time temper optimize --steps pgo --build make --train './app 20000' --bench './app 1' >"$work/log" 2>&1; } 2>"$work/time"
        awk -v name="$name" -v run="$run" -v added="$(($(kilobytes) - before))" \
            '{ printf "| %s | %s | %.1f s | %.1f s | %.0f MB |\n", name, run, $1, $2 + $3, added / 1024 }' "$work/time"
    done
done
