#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Boot a test kernel once with GRUB, and leave the usual entries and the default alone.
#
# The kernels go to /boot/schedlab, where update-grub does not look, so none can become the default.
# Their entries are in a file that custom.cfg includes. grub.cfg reads that last, so the usual
# entries keep their numbers, and nothing is generated again.
set -eu
kit=$(dirname -- "$0")
kernels=/boot/schedlab
# shellcheck source=SCRIPTDIR/kernels.sh
. "$kit/kernels.sh"

# Fedora, its relatives and SUSE call the folder and the tools grub2.
if have grub2-reboot; then tool=grub2; else tool=grub; fi
grub=/boot/$tool
entries=$grub/schedlab.cfg
# shellcheck disable=SC2016 # The variable is GRUB's.
include='source $prefix/schedlab.cfg'

variables() {
	[ ! -s $grub/grubenv ] || $tool-editenv $grub/grubenv list
}

next_entry() {
	variables | sed -n 's/^next_entry=//p'
}

is_armed() {
	is_test_kernel "$(next_entry)"
}

# Fedora's grub.cfg always sets the variable once, for use if user.cfg has a password.
has_password() {
	unused=0
	[ -s $grub/user.cfg ] || ! grep -q GRUB2_PASSWORD $grub/grub.cfg || unused=1
	[ "$(grep -c '^[^#]*set superusers' $grub/grub.cfg)" -gt $unused ]
}

# GRUB forgets a one-time entry by writing to grubenv. Where it cannot, the entry stays for good.
require_one_time_boot() {
	have $tool-reboot || die 'cannot find grub-reboot'
	for file in grub.cfg grubenv; do
		[ -s $grub/$file ] || die "there is no $grub/$file"
	done
	grep -q 'save_env next_entry' $grub/grub.cfg || die "$grub/grub.cfg has no one-time entry"
	grep -q 'source .*/custom\.cfg' $grub/grub.cfg || die "$grub/grub.cfg does not read custom.cfg"
	! has_password || die 'GRUB would wait for its password'
	! grep -q '^[^#]*set timeout=-1' $grub/grub.cfg || die 'GRUB would wait at its menu'
	[ -z "$(next_entry)" ] || is_armed || die "another entry is set for the next boot: $(next_entry)"
	[ "$($tool-probe --target=device /boot)" = "$($tool-probe --target=device $grub)" ] ||
		die "/boot and $grub are on different devices"

	layers=$($tool-probe --target=abstraction $grub/grubenv)
	type=$($tool-probe --target=fs $grub/grubenv)
	case $(printf '%s' "$layers" | tr -d ' \n')/$type in
	/ext2 | /xfs | /fat) return ;;
	esac
	die "$grub is on $(echo "$layers $type" | xargs), where GRUB cannot forget a one-time entry"
}

# Each line as one word of GRUB's language.
quoted() {
	sed "s/'/'\\\\''/g; s/.*/'&'/" | paste -sd ' ' -
}

# print_entry PARAMETER...: a kernel that GRUB cannot load leads back to the usual one, too.
# GRUB would take an ID that starts with a digit for the number of an entry.
print_entry() {
	path=$($tool-mkrelpath "$home")
	uuid=$($tool-probe --target=fs_uuid "$home")
	cat <<-EOF
		menuentry '$release' --id 'linux-$release' {
		  load_video
		  insmod gzio
		  search --no-floppy --fs-uuid --set=root $uuid
		  if linux $({ echo "$path/vmlinuz" && test_parameters "$@"; } | quoted); then
		    if initrd $(echo "$path/initrd.img" | quoted); then boot; fi
		  fi
		  reboot
		}
	EOF
}

add_entry() {
	print_entry "$@" >"$home/entry"
	$tool-script-check "$home/entry"
	cat $kernels/*/entry >"$home/entries"
	mv "$home/entries" $entries
	! grep -qsxF "$include" $grub/custom.cfg || return 0
	# The user's last line may lack its end.
	[ -z "$(tail -c 1 $grub/custom.cfg 2>/dev/null)" ] || echo >>$grub/custom.cfg
	echo "$include" >>$grub/custom.cfg
}

arm() {
	if ! grep -qsxF "$include" $grub/custom.cfg || ! grep -qsF "'$release'" $entries; then
		die "GRUB has no entry for $release; run undo, and add it again"
	fi
	$tool-reboot "linux-$release"
	echo "The next boot runs $release, and the one after it the usual kernel."
}

# A one-time boot leaves the variable behind, empty.
disarm() {
	if is_armed || { [ -e $entries ] && variables | grep -qx next_entry=; }; then
		$tool-editenv $grub/grubenv unset next_entry
	fi
}

remove_entries() {
	if grep -qsxF "$include" $grub/custom.cfg; then
		if [ -L $grub/custom.cfg ] || grep -qvxF "$include" $grub/custom.cfg; then
			sed -i '/^source .prefix\/schedlab\.cfg$/d' "$(readlink -f $grub/custom.cfg)"
		else
			rm $grub/custom.cfg
		fi
	fi
	rm -f $entries
}

main "$@"
