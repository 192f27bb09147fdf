#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Usage: drivers.sh RELEASE INITRAMFS
#
# Fail unless that installed kernel can mount this machine's file systems and reach its network.
# sysfs shows which driver the running kernel has bound to each device on the way to them.
set -eu
release=$1 initramfs=$2

# The device $1, those that it hangs on, and those that it is stacked on, as a volume or a bond is.
devices_under() (
	device=$(readlink -f "$1")
	while [ -d "$device" ] && [ "$device" != /sys/devices ]; do
		echo "$device"
		for lower in "$device"/slaves/* "$device"/lower_*; do
			[ ! -e "$lower" ] || devices_under "$lower"
		done
		# A namespace of NVMe hangs on a subsystem, which only has links to its controllers.
		for lower in "$device"/nvme[0-9]*; do
			[ ! -L "$lower" ] || devices_under "$lower"
		done
		device=${device%/*}
	done
)

# A line for each driver that the device $1 needs, with the alias that a stand-in would answer to.
drivers_of() {
	if [ -e "$1/driver/module" ]; then
		module=$(readlink "$1/driver/module")
		module=${module##*/}
		# Code that can only be built in has a name here too, which modprobe never knows.
		if [ -e "/sys/module/$module/initstate" ] || lookup "$(uname -r)" "$module" >/dev/null; then
			echo "$module $(cat "$1/modalias" 2>/dev/null)"
		fi
	fi
	[ ! -d "$1/dm" ] || echo dm_mod
	[ ! -f "$1/md/level" ] || echo "$(cat "$1/md/level") md-$(cat "$1/md/level")"
	[ ! -e "$1/ifindex" ] || sed -n -e 's/^DEVTYPE=bond$/bonding/p' -e 's/^DEVTYPE=vlan$/8021q/p' \
		-e 's/^DEVTYPE=\(bridge\|wireguard\)$/\1/p' "$1/uevent"
}

drivers_under() {
	devices_under "$1" | while read -r each; do drivers_of "$each"; done
}

# lookup RELEASE NAME...: print "builtin" or "insmod", and the module, for the first that it has.
lookup() {
	version=$1
	shift
	for name; do
		steps=$(modprobe -S "$version" --ignore-install --show-depends "$name" 2>/dev/null) || continue
		[ -z "$steps" ] || { printf '%s\n' "$steps" | tail -n 1 && return; }
	done
	return 1
}

# Each line is "early" if the initramfs must have it, or else "late", and then the names.
needs() {
	# One device that cannot be read must not hide the others.
	set +e
	printf '%s\n' "$mounts" | while read -r target type source; do
		case $target:$source in
		/:* | /usr:/dev/*) when=early ;;
		*:/dev/loop*) continue ;;
		*:/dev/*) when=late ;;
		*) continue ;;
		esac
		{
			echo "$type fs-$type"
			drivers_under "/sys/class/block/$(basename "$(readlink -f "$source")")"
		} | sed "s/^/$when /"
	done
	for interface in /sys/class/net/*; do
		grep -qsx down "$interface/operstate" || drivers_under "$interface" | sed 's/^/late /'
	done
}

mounts=$(findmnt --raw --noheadings --nofsroot --output TARGET,FSTYPE,SOURCE)
if command -v mkinitramfs >/dev/null; then lister=lsinitramfs; else lister=lsinitrd; fi
packed=$($lister "$initramfs")

lacking=$(needs | sort -u | while read -r when driver alias; do
	if ! found=$(lookup "$release" "$driver" ${alias:+"$alias"}); then
		echo "$release has no $driver, which this machine needs for a disk or its network"
	elif [ "$when ${found%% *}" = 'early insmod' ]; then
		file=${found%%.ko*}
		case $packed in
		*"/${file##*/}.ko"*) ;;
		*) echo "the initramfs of $release has no $driver, which this machine needs for its root" ;;
		esac
	fi
done)
[ -z "$lacking" ] || { printf '%s\n' "$lacking" >&2 && exit 2; }
