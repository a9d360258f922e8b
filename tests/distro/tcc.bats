# The whole pipeline on a real compiler and real packages.
# needs: rpm debhelper fakeroot
load helpers

# bats test_tags=slow
@test "tcc, trained on three Debian packages, compiles itself, and that tcc works" {
    # shellcheck source=../../bench/distro/tcc.bash
    source "$ROOT/bench/distro/tcc.bash"
    tcc_plan pgo -O1
    run -0 temper distro run plan
    equals "$(report '.training[0].packages[] | select(.share > 0.01).name')" "tree ncompress figlet"
    contains "$(<temper-distro/logs/optimized-tcc.log)" "100.0% of the profile's counts match"

    unpack "$(report '.toolchain[0]')" root
    lacks "$(readelf -SW root/usr/bin/tcc)" __llvm_prf
    local library=-B$PWD/root/usr/lib/tcc
    (cd tcc && ./configure --prefix=/usr &&
        ../root/usr/bin/tcc "$library" -w "-DCONFIG_TRIPLET=\"$(gcc -print-multiarch)\"" tcc.c -o ../second -lm)
    ./second "$library" "$ROOT/packaging/rpm/example/myapp.c" -o myapp
    equals "$(./myapp)" "Hello, world"
}
