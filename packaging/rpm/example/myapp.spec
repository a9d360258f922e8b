Name:           myapp
Version:        1.0
Release:        1%{?dist}
Summary:        Prints a greeting
License:        Apache-2.0
Source0:        myapp.c

%description
Prints a greeting.

%prep
%setup -cT
cp %{SOURCE0} .

%build
clang -O2 -g myapp.c -o myapp

%install
install -D myapp %{buildroot}%{_bindir}/myapp

%check
./myapp

%files
%{_bindir}/myapp
