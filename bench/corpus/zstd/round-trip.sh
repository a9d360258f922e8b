#!/bin/sh
# round-trip.sh FILE LEVEL...: compresses the file at each level, and decompresses it three times.
set -eu
file=$1 packed=workload/packed.zst
shift
for level; do
    out/programs/zstd -qf --single-thread --no-asyncio "-$level" "$file" -o "$packed"
    out/programs/zstd -qt --no-asyncio "$packed" "$packed" "$packed"
done
rm "$packed"
