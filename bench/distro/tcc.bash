# A plan that trains tcc on three of Debian's packages, as they are. Source this file.

TCC_PLAN_FILES=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)

# tcc has no use for Debian's hardening flags, and writes no DWARF.
TCC_PLAN_OPTIONS='-B DEB_LDFLAGS_SET= DEB_CPPFLAGS_SET= DEB_CFLAGS_SET=-O2 DEB_BUILD_OPTIONS=nostrip'

# tcc_plan_add KEY PACKAGE: fetches a Debian source package, and adds its line to the plan.
tcc_plan_add() {
    [[ -d $2 ]] || "$TCC_PLAN_FILES/../corpus/fetch" --patched "$2" "$2"
    echo "$1 $2 $TCC_PLAN_OPTIONS" >>plan
}

# tcc_plan STEPS FLAG: lays out the plan in the current folder. tcc is compiled with FLAG.
tcc_plan() {
    local package
    if [[ ! -f tcc.tar ]]; then
        "$TCC_PLAN_FILES/../corpus/fetch" --patched tcc tcc
        tar -cf tcc.tar tcc
    fi
    cp "$TCC_PLAN_FILES/tcc.spec" .
    printf '%s\n' 'temper-plan 1' "toolchain tcc.spec OPTIMIZE=$2" 'cc tcc -B{root}/usr/lib/tcc' \
        'compiler clang-22' "steps $1" >plan
    for package in tree ncompress figlet; do
        tcc_plan_add train "$package"
    done
}
