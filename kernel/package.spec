# SPDX-License-Identifier: GPL-2.0-only
# The .rpm of `schedlab kernel package`, made from a kernel's plain directory, $SCHEDLAB_KERNEL.
# The command defines kernel_release and kernel_image.
%global modules /lib/modules/%{kernel_release}
# Stripping would break the modules' signatures.
%global __os_install_post %{nil}
%global debug_package %{nil}
%global _build_id_links none

Name: kernel-schedlab
Version: %(echo %{kernel_release} | tr - _)
Release: 1
Summary: Linux %{kernel_release}, for measurements
License: GPL-2.0-only
AutoReqProv: no
Provides: installonlypkg(kernel)

%description
A test kernel and its modules. Installing it can make it the default.

%install
mkdir -p %{buildroot}%{modules}
cd "$SCHEDLAB_KERNEL"
[ ! -d lib ] || cp -R .%{modules}/. %{buildroot}%{modules}
[ ! -d dtbs ] || cp -R dtbs %{buildroot}%{modules}/dtb
cp config System.map %{buildroot}%{modules}
cp %{kernel_image} %{buildroot}%{modules}/vmlinuz
chmod -R u=rwX,go=rX %{buildroot}%{modules}

%posttrans
kernel-install add %{kernel_release} %{modules}/vmlinuz

%preun
kernel-install remove %{kernel_release}

%files
%defattr(-, root, root)
%{modules}
