#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Boot a test kernel once on a Raspberry Pi 3 or 4. The firmware reads tryboot.txt in place of
# config.txt only after `reboot '0 tryboot'`, and forgets that request as it reads it.
set -eu
kit=$(dirname -- "$0")
firmware=/boot/firmware
kernels=$firmware/schedlab
# shellcheck source=SCRIPTDIR/kernels.sh
. "$kit/kernels.sh"

tryboot=$firmware/tryboot.txt
signature='# Written by schedlab.'

is_ours() {
	grep -qsxF "$signature" $tryboot
}

# The file alone chooses nothing.
is_armed() {
	false
}

require_one_time_boot() {
	grep -qsE 'Raspberry Pi (Compute Module )?[34]' /sys/firmware/devicetree/base/model ||
		die 'this is not a Raspberry Pi 3 or 4'
	[ "$(uname -m)" = aarch64 ] || die 'this needs the 64-bit system'
	[ -f $firmware/config.txt ] || die "there is no $firmware/config.txt"
	[ ! -e $firmware/autoboot.txt ] || die "$firmware/autoboot.txt may give tryboot another meaning"
	[ ! -e $tryboot ] || is_ours || die "$tryboot exists already"
}

# The firmware adds parameters of its own to those in cmdline.txt, so /proc/cmdline will not do.
add_entry() {
	cp "$source"/dtbs/broadcom/bcm2*-rpi-*.dtb "$home/"
	printf '%s\n' "$(head -n 1 $firmware/cmdline.txt | tr -d '\r') panic=10 $*" >"$home/cmdline.txt"
	printf '%s\n' "$signature" arm_64bit=1 enable_uart=1 upstream_kernel=1 \
		"os_prefix=${home#"$firmware"/}/" kernel=vmlinuz 'initramfs initrd.img followkernel' \
		>"$home/entry"
}

arm() {
	! is_test_kernel "$(uname -r)" || die "only the Raspberry Pi's own kernel can ask for tryboot"
	cp "$home/entry" $tryboot
	echo "\`reboot '0 tryboot'\` runs $release, and any other reboot the usual kernel."
}

disarm() {
	! is_ours || rm $tryboot
}

remove_entries() {
	: # Each is a file beside its kernel.
}

main "$@"
