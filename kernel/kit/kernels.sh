#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Install and remove test kernels, for grub.sh, kexec.sh and tryboot.sh, which read this file.
#
# Each of them sets $kit, and $kernels to a folder where no package's hook looks for a default
# kernel. It supplies these functions:
#
#   require_one_time_boot   refuse, unless a reset is sure to bring the usual kernel back
#   add_entry PARAMETER...  make $release, which is in $home, ready to boot
#   arm                     choose $release for one boot
#   is_armed, disarm        ask about that choice, and take it back
#   remove_entries          take back every add_entry
#
# shellcheck disable=SC2154 # $kit and $kernels.
LC_ALL=C
export LC_ALL

# A full file system would break the system's own updates.
spare_kb=8192
least_kb_of_two_kernels=16384

# Debian 12's kexec-tools turn every reboot into a kexec of /vmlinuz, past the boot loader and with
# the running kernel's parameters. These units do that as they stop.
kexec_units=''
[ ! -e /etc/init.d/kexec-load ] || kexec_units='kexec-load.service kexec.service'

usage() {
	cat <<-EOF
		example: sudo sh ${0##*/} add packages/6.12.122-schedlab-stock isolcpus=3

		  check                        tell whether this machine can boot a kernel just once
		  add DIRECTORY [PARAMETER...] install a kernel from \`kernel package\`
		  next NAME                    boot it the next time, and only then
		  pending, cancel              tell whether such a boot is set; take it back
		  undo                         remove all that this script added

		A kernel gets the running kernel's parameters, panic=10 and each PARAMETER.
		NAME is a part of the release, such as stock. The script never reboots.

		With add --guard SECONDS, the kernel must have the drivers for this machine's disks and
		network, and it reboots after that long unless host.sh is measuring it.
	EOF
}

die() {
	printf '%s: %s\n' "${0##*/}" "$*" >&2
	exit 2
}

have() {
	command -v "$1" >/dev/null
}

is_test_kernel() {
	case $1 in *-schedlab-*) return 0 ;; esac
	return 1
}

# require_room DIRECTORY KB
require_room() {
	free=$(df -Pk "$1" | awk 'NR == 2 { print $4 }')
	[ "$free" -ge $(($2 + spare_kb)) ] ||
		die "$1 has $((free / 1024)) MB free, and needs $((($2 + spare_kb) / 1024 + 1))"
}

size_kb() {
	du -skc "$@" | awk 'END { print $1 }'
}

find_image() {
	case $(uname -m) in
	x86_64) image=$1/bzImage ;;
	aarch64) image=$1/Image ;;
	*) image=$1/zImage ;;
	esac
	[ -f "$image" ] || die "there is no $image; give a kernel for $(uname -m) from \`kernel package\`"
}

# test_parameters PARAMETER...: one a line. Those of this boot come first, less the ones that name
# its files. What follows -- is for init, and stays last. xargs undoes the quoting.
test_parameters() {
	usual=$(xargs printf '%s\n' </proc/cmdline | sed '/^BOOT_IMAGE=/d; /^initrd=/d')
	printf '%s\n' "$usual" | sed '/^--$/,$d'
	for unit in $kexec_units; do
		echo "systemd.mask=$unit"
	done
	printf '%s\n' panic=10 "$@"
	printf '%s\n' "$usual" | sed -n '/^--$/,$p'
}

# The same on one line, as the kernel reads them.
command_line() {
	test_parameters "$@" | sed '/ /s/.*/"&"/' | paste -sd ' ' -
}

is_kexec_loaded() {
	grep -qsx 1 /sys/kernel/kexec_loaded
}

require_plain_reboot() {
	! is_kexec_loaded || is_armed || die 'another kernel is loaded for kexec'
	[ -z "$kexec_units" ] || [ -d /run/systemd/system ] ||
		die 'kexec-tools may turn a reboot into a kexec, which can be stopped only under systemd'
}

check() {
	require_one_time_boot
	require_plain_reboot
	! grep -qs '\[\(integrity\|confidentiality\)\]' /sys/kernel/security/lockdown ||
		die 'the kernel is locked down, and the test kernels are unsigned; turn Secure Boot off'
	have mkinitramfs || have dracut || die 'cannot find mkinitramfs or dracut'
	[ -d "$kernels" ] || require_room "${kernels%/*}" $least_kb_of_two_kernels
}

make_initramfs() {
	if have mkinitramfs; then
		mkinitramfs -o "$1" "$release"
	else
		dracut --quiet "$1" "$release"
	fi
}

# The kernel unpacks one archive after another. An uncompressed one may come before the microcode.
add_guard() {
	sh "$kit/drivers.sh" "$release" "$scratch/initrd.img"
	cp "$kit/bin/guard" "$scratch/schedlab-guard"
	(cd "$scratch" && echo schedlab-guard | cpio --quiet -o -H newc >guarded)
	cat "$scratch/initrd.img" >>"$scratch/guarded"
	mv "$scratch/guarded" "$scratch/initrd.img"
}

# The directory in $kernels is the record of what to remove, so it comes first and goes last.
remove_kernel() {
	rm -rf -- "/lib/modules/$1" "/boot/config-$1"
	rm -rf -- "${kernels:?}/$1"
	rmdir "$kernels" 2>/dev/null || true
}

require_new_kernel() {
	case $release in
	*[!A-Za-z0-9.+-]*) die "$source is not named after a kernel's release" ;;
	esac
	is_test_kernel "$release" || die "$source is not a kernel from \`kernel package\`"
	! is_test_kernel "$(uname -r)" ||
		die 'boot the usual kernel first, since the entry takes its parameters'
	find_image "$source"
	[ ! -d "$source/lib" ] || [ -d "$source/lib/modules/$release" ] ||
		die "$source was renamed, and is no longer named after its release"
	[ ! -e "$home" ] || die "$release is there already; to replace it, run undo first"
	for file in "/lib/modules/$release" "/boot/config-$release"; do
		[ ! -e "$file" ] || die "$file exists already; remove the package that it belongs to"
	done
}

add() {
	guard=''
	[ "${1-}" != --guard ] || { guard=$2 && shift 2; }
	[ $# -ge 1 ] || die 'add needs the directory of a kernel; see --help'
	source=$(CDPATH='' cd -- "$1" && pwd) || die "$1 is not a directory"
	shift
	release=${source##*/} home=$kernels/${source##*/}
	require_new_kernel
	check
	require_room /lib/modules "$(size_kb "$source")"

	scratch=$(mktemp -d /var/tmp/schedlab-initramfs.XXXXXX)
	# The message comes last, since nobody may be left to read it.
	trap 'remove_kernel "$release"; rm -rf "$scratch"; die "$release was not added"' EXIT
	trap 'exit 1' HUP INT QUIT PIPE TERM
	mkdir -p "$home" "/lib/modules/$release"
	cp "$source/config" "/boot/config-$release"
	[ ! -d "$source/lib" ] || cp -R "$source/lib/modules/$release" /lib/modules/
	make_initramfs "$scratch/initrd.img"
	if [ -n "$guard" ]; then
		add_guard
		set -- rdinit=/schedlab-guard "schedlab_guard=$guard" "$@"
	fi
	require_room "${kernels%/*}" "$(size_kb "$image" "$scratch/initrd.img")"
	cp "$image" "$home/vmlinuz"
	cp "$scratch/initrd.img" "$home/"
	add_entry "$@"
	trap - EXIT
	rm -rf "$scratch"
	sync
	echo "Added $release."
}

next() {
	[ $# = 1 ] || die 'next needs a part of one release; see --help'
	name=$1
	set -- "$kernels"/*"$name"/entry
	[ -f "$1" ] || set -- "$kernels"/*"$name"*/entry
	[ -f "$1" ] || die "no kernel that was added is named like '$name'"
	[ $# = 1 ] || die "several kernels are named like '$name'; see $kernels"
	home=${1%/entry}
	release=${home##*/}
	require_one_time_boot
	require_plain_reboot
	# With no kernel loaded and no reboot under way, stopping them does nothing else.
	for unit in $kexec_units; do
		is_kexec_loaded || systemctl stop "$unit"
	done
	arm
	sync
}

pending() {
	if is_armed; then echo yes; else echo no; fi
}

cancel() {
	disarm
	sync
}

undo() {
	disarm
	remove_entries
	for home in "$kernels"/*-schedlab-*; do
		[ ! -d "$home" ] || remove_kernel "${home##*/}"
	done
	rm -rf /var/tmp/schedlab-initramfs.*
	sync
	echo 'No test kernel is left. The next boot runs the usual one.'
}

main() {
	case ${1-} in
	-h | --help) usage ;;
	check | add | next | pending | cancel | undo)
		[ "$(id -u)" = 0 ] || die 'this needs root'
		"$@"
		;;
	*) die 'give add, next or undo; see --help' ;;
	esac
}
