# CPython: a large autoconf build, whose interpreter builds and loads its own modules.
# shellcheck disable=SC2034 # corpus.bash describes the variables.
PACKAGE=(python3.11)
NEEDS=(gcc make pkg-config zlib1g-dev libffi-dev libssl-dev)
BUILD="./configure -q --disable-test-modules --without-ensurepip OPT='-DNDEBUG -fwrapv -O3' && make -j$JOBS"
BINARY=python
TRAIN='./python -m test -q test_bisect test_collections test_difflib test_fractions test_heapq \
test_operator test_pprint test_textwrap'
BENCH='./python -m pydoc decimal argparse typing && ./python -m tokenize Lib/_pydecimal.py && \
./python -m ast Lib/turtle.py && ./python -m dis Lib/inspect.py'
CHECK='./python -m test -q test_array test_binascii test_csv test_dict test_generators test_list \
test_math test_re test_set test_sort test_string test_struct test_zlib'
