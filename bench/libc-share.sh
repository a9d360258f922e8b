#!/usr/bin/env bash
# Where Debian's own programs spend their time in libc, libm and libstdc++: each program's hottest
# functions there, then the functions that recur, with the sum of their shares.
set -euo pipefail
cd "$(dirname "$0")/.."
source bench/corpus/corpus.bash
source bench/libc/workloads.bash
scripts/need linux-perf libc6-dbg "${WORKLOAD_PACKAGES[@]}"

folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
cd "$folder"
make_inputs
export LC_ALL=C.UTF-8

for program in "${!WORKLOADS[@]}"; do
    perf record -q -N -e cpu-clock -F 5000 -o samples sh -c "${WORKLOADS[$program]} || true" >/dev/null 2>&1
    perf report -i samples -q --stdio --no-demangle --sort dso,symbol 2>/dev/null |
        awk -v program="$program" '$2 ~ /^lib(c|m|stdc\+\+)\.so/ && $1 + 0 >= 0.5 {
            sub(/_(evex|avx|sse|fma).*|@.*/, "", $4); print program, $4, $1 + 0 }'
done >shares
awk '{ line[$1] = line[$1] " " $2 " " int($3 + 0.5) "%" } END { for (p in line) print p ":" line[p] }' shares | sort
awk '{ programs[$2]++; sum[$2] += $3 }
    END { for (f in sum) printf "%6.1f%% in %2d programs  %s\n", sum[f], programs[f], f }' shares | sort -rn
