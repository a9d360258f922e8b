# clang and lld, without the conditionals: `temper build` instruments and optimises them.
%global debug_package %{nil}
%global __os_install_post %{nil}
%global _build_id_links none
%global _binary_payload w1.zstdio

Name:           llvm
Version:        22
Release:        1
Summary:        clang and lld for x86
License:        Apache-2.0 WITH LLVM-exception
Source0:        llvm.tar
Source1:        llvm.cmake
Source2:        headers.cmake
AutoReqProv:    no

%description
A C and C++ compiler and its linker.

%prep
%setup -qc

%build
cmake -S llvm -B build -G Ninja -C %{SOURCE1}
ninja -C build %{?_smp_mflags} -k 0 distribution

%install
DESTDIR=%{buildroot} ninja -C build install-distribution

%files
/usr/*
