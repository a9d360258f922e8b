%global __llvm_pgo_subpackage %{nil}

Name:           temper-rpm-macros
Version:        1
Release:        1%{?dist}
Summary:        Collect an LLVM profile from every package build
License:        Apache-2.0 WITH LLVM-exception
BuildArch:      noarch
Source0:        macros.temper
Source1:        macros.temper-4.18
Source2:        macros.temper-4.20
Source3:        files.list
Source4:        temper.specpart
Requires:       temper

# The macros suit the rpm that builds this package.
%global rpm_version %(rpmbuild --version | sed 's/.* //')
%if v"%{rpm_version}" >= v"4.19.90"
%global declaration %{SOURCE2}
Requires:       rpm-build >= 4.19.90
%else
%global declaration %{SOURCE1}
Requires:       rpm-build >= 4.18
Conflicts:      rpm-build >= 4.19.90
%endif

%description
Once this is installed in a buildroot, every spec gets a subpackage
NAME-llvm-pgo-profdata with the profile of the toolchain that built it.

%package clang
Summary:        Build every package with clang, and collect its profile
Requires:       %{name} = %{version}-%{release}
Requires:       clang

%description clang
Makes clang the default compiler of Fedora's build macros.

%install
# These load after the vendor's macros.
mkdir -p %{buildroot}%{_sysconfdir}/rpm %{buildroot}%{_datadir}/temper
cat %{SOURCE0} %{declaration} >%{buildroot}%{_sysconfdir}/rpm/macros.temper
echo '%%toolchain clang' >%{buildroot}%{_sysconfdir}/rpm/macros.temper-clang
install -m 644 %{SOURCE3} %{SOURCE4} %{buildroot}%{_datadir}/temper

%files
%{_sysconfdir}/rpm/macros.temper
%{_datadir}/temper

%files clang
%{_sysconfdir}/rpm/macros.temper-clang
