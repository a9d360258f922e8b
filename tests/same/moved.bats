# A recipe keeps the counts of static functions in a build that lays its files out otherwise, as a
# package's build does.
# needs: clang-14 lld-14 libclang-rt-14-dev
# bats file_tags=slow
# shellcheck disable=SC2016
load ../common

# The training compiles in lib/. The package copies that to src/, and compiles in build/deep/.
setup() {
    mkdir -p "$BATS_TEST_TMPDIR/project/lib"/{odd,even}
    cd "$BATS_TEST_TMPDIR/project" || return
    local part
    for part in odd even; do
        cat >lib/$part/part.c <<EOF
__attribute__((noinline)) static long twin(long n) { if (n % 97 == 0) n /= 3; return n * 7; }
static long rare_$part(long n) { return n / 5; }
static long usual_$part(long n) { return n + 11; }
static long (*volatile choices[])(long) = {usual_$part, rare_$part};
__attribute__((noinline)) static long spin_$part(long count) {
    long sum = 0;
    for (long i = 0; i < count; i++) sum += choices[i % 1000 == 0](i);
    return sum;
}
long $part(long count) { return spin_$part(count) + twin(count); }
EOF
    done
    echo 'long odd(long), even(long);
int main(int count, char **words) { return odd(count * 90000) + even(count * 50000) == 0; }' >lib/main.c
    echo 'cd lib && cc -O2 -c odd/part.c -o odd-part.o && cc -O2 -c even/part.c -o even/part.o &&
cc -O2 main.c odd-part.o even/part.o -o ../app' >training.sh
    echo 'cp -r lib src && mkdir -p build/deep && cd build/deep &&
for part in odd even; do cc -O2 -c ../../src/$part/part.c -o lib${part}_la-part.o; done &&
cc -O2 -c "$PWD/../../src/main.c" && cc -O2 main.o libodd_la-part.o libeven_la-part.o -o ../../app' >package.sh
}

sizes_in() {
    nm -S "$1" | awk '$4 ~ /^(spin_|odd|even)/ { sub(/\.llvm\.[0-9]+/, "", $4); print $4, $2 }' | sort
}

# keeps_counts COMPILER STEPS
keeps_counts() {
    temper optimize --out ../out --compiler "$1" --steps "$2" --build 'sh training.sh' --train ./app --bench true
    run -0 temper build --recipe ../out/recipe --min-match 99.9 -- sh package.sh
    lacks "$output" "fell back"
    equals "$(sizes_in app)" "$(sizes_in ../out/tree/app)"
}

kit_keeps_counts() {
    temper export --recipe ../out/recipe --to ../kit
    rm -r src build app
    TEMPER_KIT_CACHE=$BATS_TEST_TMPDIR/cache PATH=$PWD/../kit/bin:/usr/bin:/bin sh package.sh
    equals "$(sizes_in app)" "$(sizes_in ../out/tree/app)"
}

@test "clang finds a static function's counts under another path, also from a kit" {
    keeps_counts clang-22 pgo,thin,cs
    kit_keeps_counts
}

@test "so does a clang that has no trace of its look-ups" {
    keeps_counts clang-14 pgo
}

@test "gcc finds an object's counts under another name, with its call targets, also from a kit" {
    keeps_counts gcc pgo
    kit_keeps_counts
    # A changed function loses its counts, and gets no other's.
    rm -r src build app
    sed -i 's/sum += choices/if (i != 7) &/' lib/odd/part.c
    run -1 temper build --recipe ../out/recipe --min-match 90 -- sh package.sh
    contains "$output" "only "
}
