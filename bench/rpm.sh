#!/usr/bin/env bash
# rpm.sh: makes a recipe for mawk, and builds the rpm of its unmodified spec from it. Runs mawk's tests
# on the packaged program. Prints how much of the profile matched, and the speeds of optimize's and
# the packaged program over that of the rpm built without temper.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=common.bash
source bench/common.bash
scripts/need rpm
work=$PWD/build/bench/rpm
rm -rf "$work"
"$CORPUS/fetch" mawk "$work/source"
spec=$work/source/package/mawk.spec
name=$(rpmspec -q --srpm --qf '%{name}-%{version}-%{release}' "$spec")
cp -a "$work/source" "$work/$name"
tar -czf "$work/$name.tgz" -C "$work" "$name"
corpus_text log 37 30000 >"$work/train.txt"
corpus_text prose 38 300000 >"$work/bench.txt"

(cd "$work/$name" && temper optimize --steps "${STEPS:-libc,pgo,thin,heap}" \
    --build "./configure CFLAGS='$(rpm -E '%{optflags}')' && make" \
    --train "./mawk -f $CORPUS/gawk/train.awk $work/train.txt" --bench true) >&2

# package FOLDER [WRAPPER...]: builds the rpm, and unpacks it into the folder.
package() {
    "${@:2}" rpmbuild -bb --define "_topdir $1" --define "_sourcedir $work" "$spec" &>"$1.log" ||
        { tail -n 40 "$1.log" >&2 && return 1; }
    rpm2archive -n - <"$(echo "$1"/RPMS/*/*.rpm)" | tar -x -C "$1"
}

package "$work/plain"
package "$work/ours" temper build --recipe "$work/$name/temper-out/recipe" --
cp "$work/ours/usr/bin/mawk" "$work/source"
(cd "$work/source/test" && ./mawktest) >&2

speeds=$(run_times "./mawk -f $work/source/test/wfrq0.awk $work/bench.txt" "$work/plain/usr/bin" \
    "$work/$name/temper-out/tree" "$work/ours/usr/bin" | awk 'NR > 1 { printf " %.2fx |", 1 / $1 }')
echo "| Package | Profile matched | optimize's program | Once installed |"
echo "|---|--:|--:|--:|"
echo "| mawk | $(grep -oP '[0-9.]+%(?= of the profile)' "$work/ours.log") |$speeds"
