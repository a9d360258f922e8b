#!/bin/sh
# recode.sh IMAGE QUALITY: enlarges the image, then encodes and decodes it in each mode.
set -eu
large=workload/large.ppm coded=workload/coded.jpg
cp "$1" "$large"
for _ in 1 2 3 4; do
    out/cjpeg -quality "$2" "$large" >"$coded"
    out/djpeg -scale 2/1 "$coded" >"$large"
done
for mode in -baseline -optimize -progressive -arithmetic; do
    out/cjpeg -quality "$2" "$mode" "$large" | out/djpeg >/dev/null
done
rm "$large" "$coded"
