# Redis: a server with threads, trained by its own client. Recursive make, with jemalloc and Lua.
# shellcheck disable=SC2034 # corpus.bash describes the variables.
PACKAGE=(redis)
NEEDS=(gcc make pkg-config tcl procps)
BUILD="make -j$JOBS"
BINARY=src/redis-server
TRAIN='sh workload/serve.sh -r 50000 -t set,get,incr,lpush,lpop,sadd,hset,zadd,lrange_100'
BENCH='sh workload/serve.sh -r 5000 -d 40 -t get,mset,rpush,rpop,sadd,spop,zadd,zpopmin,hset'
CHECK="./runtest --clients $JOBS --single unit/type/string --single unit/type/hash \
--single unit/type/zset --single unit/type/list-2 --single unit/keyspace --single unit/sort"
