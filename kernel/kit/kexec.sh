#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Boot a test kernel once with kexec. The choice is only in memory, so any reset forgets it.
set -eu
kit=$(dirname -- "$0")
kernels=/var/lib/schedlab-kernels
# shellcheck source=SCRIPTDIR/kernels.sh
. "$kit/kernels.sh"

# It tells our loaded kernel from someone else's, and goes with the boot.
mark=/run/schedlab-kexec

is_armed() {
	[ -e $mark ]
}

require_one_time_boot() {
	have kexec || die 'cannot find kexec, from kexec-tools'
	[ -d /run/systemd/system ] || die 'without systemd, kexec would not shut the system down first'
	[ -e /sys/kernel/kexec_loaded ] || die 'the running kernel has no kexec'
	! grep -qsx 1 /proc/sys/kernel/kexec_load_disabled || die 'kexec is disabled'
}

add_entry() {
	command_line "$@" >"$home/entry"
}

arm() {
	: >$mark
	if ! kexec --kexec-syscall-auto --load "$home/vmlinuz" --initrd="$home/initrd.img" \
		--command-line="$(cat "$home/entry")"; then
		rm $mark
		die "kexec cannot load $release"
	fi
	echo "\`systemctl kexec\` runs $release, and any reboot the usual kernel."
}

disarm() {
	is_armed || return 0
	kexec --kexec-syscall-auto --unload
	rm $mark
}

remove_entries() {
	: # Each is a file beside its kernel.
}

main "$@"
