#!/bin/sh
# compile.sh TIMES SOURCE...: compiles each source so often, and prints a checksum of its object.
set -eu
times=$1
shift
for source; do
    for _ in $(seq "$times"); do ./tcc -w -B. -I. -Iinclude -c "$source" -o workload/out.o; done
    cksum <workload/out.o
done
