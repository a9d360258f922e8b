# tcc, without the conditionals: `temper build` instruments and optimises it.
%global debug_package %{nil}
%global __os_install_post %{nil}

Name:           tcc
Version:        0
Release:        1
Summary:        The Tiny C Compiler
License:        LGPL-2.1-or-later
Source0:        tcc.tar

%description
A small and fast C compiler.

%prep
%setup -qn tcc

%build
./configure --prefix=/usr --cc=clang-22 --extra-cflags="$OPTIMIZE -w"
make tcc libtcc1.a

%install
install -D tcc %{buildroot}/usr/bin/tcc
install -Dm 644 -t %{buildroot}/usr/lib/tcc libtcc1.a
install -Dm 644 -t %{buildroot}/usr/lib/tcc/include include/*.h

%files
/usr/bin/tcc
/usr/lib/tcc
