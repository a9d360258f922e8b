#!/bin/sh
# query.sh MANIFEST: loads and walks a large build graph in several ways, and builds nothing.
set -eu
cd workload
for tool in commands 'compdb cc cxx' 'targets all' graph 'inputs all'; do
    # shellcheck disable=SC2086 # A tool and its arguments.
    ../out/ninja -f "$1" -t $tool >/dev/null
done
