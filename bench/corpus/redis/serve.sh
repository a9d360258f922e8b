#!/bin/sh
# serve.sh OPTION...: runs redis-benchmark against a new server, which a signal then ends.
set -eu
socket=workload/redis.socket
rm -f "$socket"
src/redis-server --port 0 --unixsocket "$socket" --save '' &
server=$!
trap 'kill "$server" && wait "$server"' EXIT
until [ -S "$socket" ]; do
    kill -0 "$server"
    sleep 0.01
done
src/redis-benchmark -q -s "$socket" -n 60000 -c 8 -P 64 "$@"
