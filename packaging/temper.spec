# packaging/package fills in the version.
Name:           temper
Version:        %{temper_version}
Release:        1%{?dist}
Summary:        Make a C or C++ project faster from how it really runs
License:        Apache-2.0 WITH LLVM-exception
Source0:        temper-%{version}.tar.gz
ExclusiveArch:  x86_64

BuildRequires:  gcc gcc-c++ meson binutils-devel zydis-devel
# The plugin loads only into this release, which a newer Fedora has under other package names.
BuildRequires:  clang(major) = 22
BuildRequires:  llvm-devel(major) = 22
BuildRequires:  pkgconfig(jansson) pkgconfig(libdeflate) pkgconfig(libdw) pkgconfig(libelf)
BuildRequires:  pkgconfig(libmd) pkgconfig(libxxhash) pkgconfig(libzstd)
Recommends:     gcc gcc-c++ make lld llvm
Recommends:     clang(major) = 22
Recommends:     compiler-rt(major) = 22
Suggests:       llvm-bolt perf

# The runtime is linked into users' programs by any compiler, so it must be machine code.
%global _lto_cflags %{nil}

%description
temper builds an unmodified project with profile-guided and link-time
optimisation, with stock clang or gcc. It tries several recipes, times them,
and keeps the best as a recipe that repeats the build without training.

%prep
%setup -q

%build
%{?set_build_flags}
meson setup build --prefix=%{_prefix} --buildtype=plain
ninja -C build %{?_smp_mflags}

%install
meson install -C build --no-rebuild --destdir %{buildroot}
install -D -m 644 -t %{buildroot}%{_datadir}/licenses/temper LICENSE

%files
%license %{_datadir}/licenses/temper
%{_bindir}/temper
%{_prefix}/lib/temper
%{_mandir}/man1/temper.1*
%{_datadir}/bash-completion/completions/temper
%{_datadir}/zsh/site-functions/_temper
%doc %{_datadir}/doc/temper
