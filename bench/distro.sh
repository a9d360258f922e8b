#!/usr/bin/env bash
# The whole of `temper distro run` on tcc: trained on three Debian packages, and timed on others
# beside tcc built by clang -O2. STEPS chooses the recipe. A second call only repeats the timing.
set -euo pipefail
cd "$(dirname "$0")/.."
temper=${TEMPER:-$PWD/build/temper}
scripts/need rpm debhelper fakeroot jq
# shellcheck source=distro/tcc.bash
source bench/distro/tcc.bash
mkdir -p build/bench/distro
cd build/bench/distro

tcc_plan "${STEPS:-pgo,thin}" -O2
for package in bzip2 zip; do
    tcc_plan_add time "$package"
done
echo 'rounds 40' >>plan
rm -rf temper-distro/timing
"$temper" distro run plan >&2

echo "| Package | Compiles | Speed-up of tcc | 95% interval |"
echo "|---|---:|---:|---|"
jq -r 'def x: . * 1000 | round / 1000;
    .timing | .packages[], {name: "geometric mean", compiles: "", speedup} |
    "| \(.name) | \(.compiles) | \(.speedup.value | x) | \(.speedup.low | x) to \(.speedup.high | x) |"' \
    temper-distro/report.json
