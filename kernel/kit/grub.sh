#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Boot a test kernel once with GRUB, and leave the usual entries and the default alone.
#
# The kernels go to /boot/schedlab, where update-grub does not look, so none can become the default.
# Their entries are in a file that custom.cfg includes. grub.cfg reads that last, so the usual
# entries keep their numbers, and nothing is generated again.
set -eu
LC_ALL=C
export LC_ALL

kernels=/boot/schedlab
grub=/boot/grub
entries=$grub/schedlab.cfg
# shellcheck disable=SC2016 # The variable is GRUB's.
include='source $prefix/schedlab.cfg'

usage() {
	cat <<-'EOF'
		example: sudo sh grub.sh add packages/6.12.122-schedlab-stock isolcpus=3

		usage: grub.sh add DIRECTORY [PARAMETER...]   install a kernel from `kernel package`
		       grub.sh next NAME                      boot it the next time, and only then
		       grub.sh undo                           remove all that this script added

		An entry has the running kernel's parameters, panic=10 and each PARAMETER.
		NAME is a part of the release, such as stock. The script never reboots.
	EOF
}

die() {
	printf 'grub.sh: %s\n' "$*" >&2
	exit 2
}

next_entry() {
	grub-editenv $grub/grubenv list | sed -n 's/^next_entry=//p'
}

# GRUB forgets a one-time entry by writing to grubenv. Where it cannot, the entry stays for good.
require_one_time_boot() {
	for file in grub.cfg grubenv; do
		[ -s $grub/$file ] || die "there is no $grub/$file, so this is not a GRUB like Debian's"
	done
	grep -q 'save_env next_entry' $grub/grub.cfg || die "$grub/grub.cfg has no one-time entry"
	grep -q 'source .*/custom\.cfg' $grub/grub.cfg || die "$grub/grub.cfg does not read custom.cfg"
	! grep -q '^[^#]*set superusers' $grub/grub.cfg || die 'GRUB would wait for its password'

	layers=$(grub-probe --target=abstraction $grub/grubenv)
	type=$(grub-probe --target=fs $grub/grubenv)
	case $(printf '%s' "$layers" | tr -d ' \n')/$type in
	/ext2 | /xfs | /fat) return ;;
	esac
	die "$grub is on $(echo "$layers $type" | xargs), where GRUB cannot forget a one-time entry"
}

find_image() {
	case $(uname -m) in
	x86_64) image=$1/bzImage ;;
	aarch64) image=$1/Image ;;
	*) image=$1/zImage ;;
	esac
	[ -f "$image" ] || die "there is no $image; give a kernel for $(uname -m) from \`kernel package\`"
}

# Each argument as one word of GRUB's language.
quoted() {
	printf '%s\n' "$@" | sed "s/'/'\\\\''/g; s/.*/'&'/" | paste -sd ' ' -
}

# Those of this boot, less the ones that name its files. xargs undoes GRUB's quoting.
usual_parameters() {
	xargs printf '%s\n' </proc/cmdline | sed '/^BOOT_IMAGE=/d; /^initrd=/d'
}

# print_entry PARAMETER...: a kernel that GRUB cannot load leads back to the usual one, too.
# GRUB would take an ID that starts with a digit for the number of an entry.
print_entry() {
	path=$(grub-mkrelpath "$home")
	uuid=$(grub-probe --target=fs_uuid "$home")
	usual=$(usual_parameters)
	# What follows -- is for init.
	for_kernel=$(printf '%s\n' "$usual" | sed '/^--$/,$d')
	for_init=$(printf '%s\n' "$usual" | sed -n '/^--$/,$p')
	cat <<-EOF
		menuentry '$release' --id 'linux-$release' {
		  load_video
		  insmod gzio
		  search --no-floppy --fs-uuid --set=root $uuid
		  if linux $(quoted "$path/vmlinuz" "$for_kernel" panic=10 "$@" ${for_init:+"$for_init"}); then
		    if initrd $(quoted "$path/initrd.img"); then boot; fi
		  fi
		  reboot
		}
	EOF
}

# The directory in $kernels is the record of what to remove, so it comes first and goes last.
remove_kernel() {
	rm -rf -- "/lib/modules/$1" "/boot/config-$1"
	rm -rf -- "${kernels:?}/$1"
	rmdir $kernels 2>/dev/null || true
}

add() {
	[ $# -ge 1 ] || die 'add needs the directory of a kernel; see --help'
	source=$(CDPATH='' cd -- "$1" && pwd) || die "$1 is not a directory"
	shift
	release=${source##*/} home=$kernels/${source##*/}
	case $release in
	*[!A-Za-z0-9.+-]*) die "$source is not named after a kernel's release" ;;
	*-schedlab-*) ;;
	*) die "$source is not a kernel from \`kernel package\`" ;;
	esac
	case $(uname -r) in
	*-schedlab-*) die 'boot the usual kernel first, since the entry takes its parameters' ;;
	esac
	find_image "$source"
	[ ! -d "$source/lib" ] || [ -d "$source/lib/modules/$release" ] ||
		die "$source was renamed, and is no longer named after its release"
	require_one_time_boot
	command -v mkinitramfs >/dev/null || die 'cannot find mkinitramfs, from initramfs-tools'
	[ "$(grub-probe --target=device /boot)" = "$(grub-probe --target=device $grub)" ] ||
		die "/boot and $grub are on different devices"
	[ ! -e "$home" ] || die "$release is there already; to replace it, run undo first"
	for file in "/lib/modules/$release" "/boot/config-$release"; do
		[ ! -e "$file" ] || die "$file exists already; remove the package that it belongs to"
	done

	trap 'remove_kernel "$release"; echo "grub.sh: $release was not added" >&2' EXIT
	trap 'exit 1' HUP INT QUIT TERM
	mkdir -p "$home" "/lib/modules/$release"
	cp "$image" "$home/vmlinuz"
	cp "$source/config" "/boot/config-$release"
	[ ! -d "$source/lib" ] || cp -R "$source/lib/modules/$release" /lib/modules/
	mkinitramfs -o "$home/initrd.img" "$release"
	print_entry "$@" >"$home/entry"
	grub-script-check "$home/entry"
	cat $kernels/*/entry >"$home/entries"
	mv "$home/entries" $entries
	trap - EXIT
	include_entries
	sync
	echo "Added $release."
}

include_entries() {
	! grep -qsxF "$include" $grub/custom.cfg || return 0
	# The user's last line may lack its end.
	[ -z "$(tail -c 1 $grub/custom.cfg 2>/dev/null)" ] || echo >>$grub/custom.cfg
	echo "$include" >>$grub/custom.cfg
}

next() {
	[ $# = 1 ] || die 'next needs a part of one release; see --help'
	name=$1
	set -- $kernels/*"$name"/entry
	[ -f "$1" ] || set -- $kernels/*"$name"*/entry
	[ -f "$1" ] || die "no kernel that was added is named like '$name'"
	[ $# = 1 ] || die "several kernels are named like '$name'; see $kernels"
	release=$(basename "${1%/entry}")
	if ! grep -qsxF "$include" $grub/custom.cfg || ! grep -qsF "'$release'" $entries; then
		die "GRUB has no entry for $release; run undo, and add it again"
	fi
	require_one_time_boot
	case $(next_entry) in
	'' | *-schedlab-*) ;;
	*) die "another entry is set for the next boot: $(next_entry)" ;;
	esac
	grub-reboot "linux-$release"
	sync
	echo "The next boot runs $release, and the one after it the usual kernel."
}

undo() {
	case $(next_entry) in
	*-schedlab-*) grub-editenv $grub/grubenv unset next_entry ;;
	esac
	if grep -qsxF "$include" $grub/custom.cfg; then
		sed -i '/^source .prefix\/schedlab\.cfg$/d' "$(readlink -f $grub/custom.cfg)"
		[ -s $grub/custom.cfg ] || [ -L $grub/custom.cfg ] || rm $grub/custom.cfg
	fi
	rm -f $entries
	for home in "$kernels"/*-schedlab-*; do
		[ ! -d "$home" ] || remove_kernel "${home##*/}"
	done
	sync
	echo 'No test kernel is left. The next boot runs the usual one.'
}

case ${1-} in
-h | --help) usage ;;
add | next | undo)
	[ "$(id -u)" = 0 ] || die 'this needs root'
	command -v grub-reboot >/dev/null || die 'cannot find grub-reboot'
	"$@"
	;;
*) die 'give add, next or undo; see --help' ;;
esac
