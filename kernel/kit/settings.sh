#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The settings that measure.sh changes, and their way back. It reads this file.
#
# $undo is a stack with a line for each setting: its file, a tab and its former value.
undo=''
tab=$(printf '\t')
newline='
'

# Print a file, or nothing if it cannot be read.
contents() {
	cat -- "$@" 2>/dev/null
}

write_setting() {
	{ printf '%s\n' "$2" >"$1"; } 2>/dev/null
}

# remember FILE VALUE
remember() {
	undo=$1$tab$2$newline$undo
}

# change FILE OLD NEW. The way back is noted first, since a signal may come in between.
change() {
	[ "$2" != "$3" ] || return 0
	remember "$1" "$2"
	write_setting "$1" "$3" && return
	undo=${undo#*"$newline"}
	return 1
}

# Restore the setting in a line of $undo. One that is right already may be read-only.
restore() {
	[ "$(contents "${1%%"$tab"*}")" = "${1#*"$tab"}" ] ||
		write_setting "${1%%"$tab"*}" "${1#*"$tab"}"
}

# Undo the changes made since $undo was $1, the latest first. A value that is refused gets a second
# try after the others, since one may bound another, as the conservative governor's thresholds do.
restore_to() {
	refused=''
	while [ "$undo" != "$1" ]; do
		latest=${undo%%"$newline"*}
		restore "$latest" || refused=$refused$latest$newline
		undo=${undo#*"$newline"}
	done
	printf '%s' "$refused" | while IFS= read -r latest; do
		restore "$latest" ||
			printf 'measure.sh: could not write %s back to %s\n' \
				"${latest#*"$tab"}" "${latest%%"$tab"*}" >&2
	done
}

# What the kernel forgets when the policy $1 leaves its governor.
remember_tuning() {
	governor=$(contents "$1/scaling_governor")
	# A governor's tunables belong to each policy or to all, as the driver chooses.
	for tunable in "$1/$governor"/* "${1%/*}/$governor"/*; do
		former=$(contents "$tunable") && remember "$tunable" "$former"
	done
	[ "$governor" != userspace ] ||
		remember "$1/scaling_setspeed" "$(contents "$1/scaling_setspeed")"
	# amd-pstate cannot show a preference that has no name, and only the firmware's has none.
	preference=$1/energy_performance_preference
	[ ! -e "$preference" ] || remember "$preference" "$(contents "$preference" || echo default)"
}

can_go_faster() {
	grep -qsw performance "$1/scaling_available_governors" &&
		[ "$(contents "$1/scaling_governor")" != performance ]
}

# set_governors CPUFREQ_DIRECTORY. All tuning is noted before the first change, and so comes back
# after the last governor: under `performance` the tunables are gone and the preference is fixed.
set_governors() {
	for policy in "$1"/policy*; do
		! can_go_faster "$policy" || remember_tuning "$policy"
	done
	for policy in "$1"/policy*; do
		can_go_faster "$policy" || continue
		change "$policy/scaling_governor" "$(contents "$policy/scaling_governor")" performance
	done
}
