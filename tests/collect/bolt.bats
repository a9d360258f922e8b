# The runtime object with BOLT's counters, and the names of BOLT's profiles.
# needs: bolt-22 libbolt-22-dev util-linux
# bats file_tags=slow
load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    cp "$SAMPLES"/{endings,library}.c .
    cat >Makefile <<'END'
CFLAGS = -O2 -w -fPIC
linked: endings.o liblinked.so
	$(CC) -Wl,--no-as-needed,-rpath,$(CURDIR) $^ -o $@
liblinked.so: library.o
	$(CC) -shared $^ -o $@
END
    temper build --instrument --compiler clang-22 -- make
    temper collect --output ../app.profdata -- ./linked 1
    temper build --instrument --profile ../app.profdata --steps pgo,bolt -- make -B
}

# Prints how often function $1 was entered according to the profiles that follow.
entries() {
    awk -v name="$1" '$5 == name && $6 == 0 { sum += $8 } END { print sum }' "${@:2}"
}

# Runs the program, and expects status $1, $2 calls in it and in its library, and no losses.
counts() {
    local gathered=$BATS_FILE_TMPDIR/.temper/gathered
    rm -rf "$gathered" && mkdir -m 1733 "$gathered"
    run "-$1" "$BATS_FILE_TMPDIR/linked" "${@:3}"
    equals "$output" ""
    equals "$(entries work "$gathered"/linked.*) $(entries library_work "$gathered"/lib*)" "$2 $2"
    equals "$(find "$gathered" -empty)" ""
}

@test "BOLT: every ending keeps the counts, and none doubles them" {
    counts 0 12 12
    counts 7 12 12 _exit 100
    counts 143 9 9 term 100
    counts 0 31 1 execv 10 execv 20
    counts 0 111 1 failed-exec 10 failed-exec 100
    counts 7 1020 1000 fork 10 _exit
    for step in churn spin spin spin spin; do
        counts 143 4 4 "$step"
    done
}

@test "BOLT: another user and chroot lose nothing" {
    setpriv --reuid 65534 true || skip "not root"
    mkdir jail
    counts 0 120 100 close-all umask chroot nobody fork 10
    rmdir jail
}

@test "BOLT: programs of one name have a profile each, wherever a replay builds them" {
    for name in one two idle; do
        echo "volatile int s; __attribute__((noinline)) void $name(void) { for (s = 0; s < 9999; s++); }
            int main(void) { $name(); }" >"$name.c"
    done
    # shellcheck disable=SC2016
    local build='for n in one two idle; do mkdir -p $B/$n && cc -O2 $n.c -o $B/$n/app; done'
    B=b temper optimize --out ../out --compiler clang-22 --steps pgo,bolt --build "$build" \
        --train 'b/one/app && b/two/app' --bench b/one/app --budget 1h
    equals "$(cd ../out/recipe/bolt && echo *)" "b#one#app.fdata b#two#app.fdata"
    mv ../out/recipe/bolt/{b#two#,}app.fdata # as version 1 named it
    B=elsewhere temper build --recipe ../out/recipe -- sh -c "$build"
    equals "$(grep -l bolt.org.text elsewhere/*/app | xargs)" "elsewhere/one/app elsewhere/two/app"
}
