#!/usr/bin/env bash
# aarch64.sh: builds temper for AArch64, on Debian's arm64 libraries, and runs tests of its profile
# commands and its runtime under qemu-user. Prints how many passed, and what `doctor` lists there.
#
# The libraries go into a folder, and qemu is registered in a namespace (Linux 6.7 or later), so the
# machine stays as it is.
# only by name
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/need g++-aarch64-linux-gnu qemu-user clang-22 lld-22 llvm-22 meson bats util-linux
work=$PWD/build/bench/aarch64
sysroot=$work/sysroot triple=aarch64-linux-gnu

arm_apt() {
    apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o "Dir::State=$work/apt" \
        -o Dir::State::status=/dev/null -o "Dir::Cache=$work/apt" -o "APT::Sandbox::User=$(id -un)" "$@"
}

make_sysroot() {
    local package link new=$sysroot.new
    mkdir -p "$work"/apt/{lists,archives}/partial "$new/usr/lib"
    ln -sfn usr/lib "$new/lib"
    arm_apt update
    arm_apt install -y --download-only --no-install-recommends \
        lib{c6,deflate,dw,elf,iberty,jansson,md,xxhash,zstd,zydis,stdc++-12}-dev
    (cd "$work/apt/archives" && arm_apt download libclang-rt-22-dev)
    for package in "$work"/apt/archives/*.deb; do
        dpkg-deb --fsys-tarfile "$package" | tar -x --keep-directory-symlink -C "$new"
    done
    while read -r link; do
        ln -sfn "$sysroot$(readlink "$link")" "$link"
    done < <(find "$new" -lname '/*' ! -lname "$sysroot/*")
    cp -r "$(clang-22 -print-resource-dir)/include" "$new/usr/lib/llvm-22/lib/clang/22"
    mv "$new" "$sysroot"
}

configure() {
    cat >"$work/cross.ini" <<INI
[binaries]
c = ['$triple-gcc', '--sysroot=$sysroot']
cpp = ['$triple-g++', '--sysroot=$sysroot']
ar = '$triple-ar'
pkgconfig = 'pkg-config'
exe_wrapper = ['qemu-aarch64', '-L', '$sysroot']
[properties]
sys_root = '$sysroot'
pkg_config_libdir = '$sysroot/usr/lib/$triple/pkgconfig:$sysroot/usr/share/pkgconfig'
[host_machine]
system = 'linux'
cpu_family = 'aarch64'
cpu = 'aarch64'
endian = 'little'
INI
    CC_FOR_BUILD=cc CXX_FOR_BUILD=c++ \
        meson setup "$work/build" --cross-file "$work/cross.ini" --werror -Ddebug=false
}

# The plugins are left out: they would need LLVM for AArch64.
build_temper() {
    [[ -f $work/build/build.ninja ]] || configure
    ninja -C "$work/build" -t targets all | grep -oP '^runtime/[^:]*' |
        xargs ninja -C "$work/build" --quiet -j "${JOBS:-1}" temper launcher runner
}

# stand_in NAME COMMAND...: a cross compiler under the name that it has on an AArch64 machine.
stand_in() {
    printf '#!/bin/sh\nexec %s "$@"\n' "${*:2}" >"$work/bin/$1"
    chmod +x "$work/bin/$1"
}

make_machine() {
    local name
    mkdir -p "$work/bin" "$work/loader"
    ln -sfn "$sysroot/usr/lib" "$work/loader/lib"
    for name in cc gcc gcc-12; do stand_in $name "/usr/bin/$triple-gcc"; done
    for name in c++ g++ g++-12; do stand_in $name "/usr/bin/$triple-g++"; done
    for name in clang-22 clang++-22; do
        stand_in $name /usr/bin/$name --target=$triple -Qunused-arguments \
            -resource-dir "$sysroot/usr/lib/llvm-22/lib/clang/22"
    done
}

# on_aarch64 COMMAND...: runs it where AArch64 programs start by themselves.
on_aarch64() {
    local elf='\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x02\x00\xb7\x00'
    local mask='\xff\xff\xff\xff\xff\xff\xff\x00\xff\xff\xff\xff\xff\xff\xff\xff\xfe\xff\xff\xff'
    # shellcheck disable=SC2016 # The inner shell's own variables.
    PATH=$work/build:$work/bin:$PATH TEMPER=$work/build/temper QEMU_LD_PREFIX=$work/loader \
        unshare --map-root-user --mount sh -ec 'mount -t binfmt_misc none /proc/sys/fs/binfmt_misc
            printf %s "$0" >/proc/sys/fs/binfmt_misc/register
            exec "$@"' ":aarch64:M::$elf:$mask:/usr/bin/qemu-aarch64:" "$@"
}

# passes FILE: runs the tests of tests/FILE. Left out are clang 14, which has no runtime here; a cap
# on memory, under which qemu cannot start; and optimize, as qemu's threads bar a mount namespace.
passes() {
    local log=$work/${1//\//-}.log names
    names=$(grep -oP '^@test "\K.*(?=" \{)' "tests/$1" | grep -vE 'clang 14|memory cap|optimize' |
        sed 's/[^[:alnum:] ]/./g' | paste -sd'|')
    on_aarch64 bats --tap --filter "$names" "tests/$1" >"$log" || { cat "$log" >&2 && return 1; }
    echo "| tests/$1 | $(grep '^ok' "$log" | grep -vc '# skip') of $(bats --count "tests/$1") |"
}

# builds COMPILER STEPS: trains and builds a small program, which must print what the plain one does.
builds() (
    local build=(sh -c 'cc -O2 -c *.c && cc *.o -o app') profile=counts.profdata
    rm -rf "$work/project" && mkdir "$work/project"
    cp tests/projects/*.[ch] "$work/project"
    cd "$work/project"
    expected=$("${build[@]}" && ./app 9000)
    on_aarch64 temper build --compiler "$1" --instrument -- "${build[@]}"
    if [[ $1 == gcc ]]; then
        on_aarch64 ./app 9000 >&2 && profile=.temper/gathered
    else
        on_aarch64 temper collect --output $profile -- ./app 9000 >&2
    fi
    on_aarch64 temper build --compiler "$1" --profile $profile --steps "$2" --min-match 99 -- "${build[@]}"
    [[ $(readelf -h app) == *AArch64* && $(on_aarch64 ./app 9000) == "$expected" ]]
    echo "| temper build, $1 $2 | yes |"
)

[[ -d $sysroot ]] || make_sysroot >&2
build_temper >&2
make_machine
echo "| On AArch64 | Passed |"
echo "|---|--:|"
for file in profdata/{options,damage,vectors} collect/{runtime,gcc}; do passes "$file.bats"; done
builds clang-22 pgo,thin,heap,huge-pages
builds gcc pgo,full,heap
echo && on_aarch64 temper doctor | sed -n "/^clang-22/,/^$/s/^/    /p"
