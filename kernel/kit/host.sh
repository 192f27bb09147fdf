#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The host's side of `schedlab kernel measure --host`, which sends this script with each call.
#
# A connection may drop at any point, so every command can be given again. What has been done is
# in $state, and nowhere else: the run that owns the host, its way to boot, its kit and its results.
set -eu
kit=$(dirname -- "$0")
# shellcheck source=SCRIPTDIR/kernels.sh
. "$kit/kernels.sh"

state=/var/lib/schedlab-measure
job=/run/schedlab-job
methods='tryboot grub kexec'
results_kb=1024

noted() {
	cat "$state/$1" 2>/dev/null || true
}

boot_id() {
	cat /proc/sys/kernel/random/boot_id
}

by_method() {
	sh "$kit/$(noted method).sh" "$@"
}

# ---- Questions, which change nothing

status() {
	echo "boot=$(boot_id)"
	echo "release=$(uname -r)"
	echo "owner=$(noted owner)"
	echo "installed=$(noted installed)"
	[ ! -s $state/method ] || echo "pending=$(by_method pending)"
}

identify() {
	status
	echo "arch=$(uname -m)"
	echo "machine=$(cat /etc/machine-id 2>/dev/null || uname -n)"
	echo "system=$(sed -n 's/^PRETTY_NAME=//p' /etc/os-release | tr -d '"')"
	echo "method=$(noted method)"
}

# Print the first of these methods that is safe here.
choose() {
	for file in /run/systemd/container /run/.containerenv /.dockerenv; do
		[ ! -e $file ] || die 'this is a container'
	done
	for folder in /lib/modules/*-schedlab-*; do
		[ ! -e "$folder" ] || [ -s $state/owner ] || die "$folder was installed by hand; remove it"
	done
	for program in cpio findmnt modprobe setsid; do
		have $program || die "cannot find $program"
	done
	if grep -qs '^CRYPT-' /sys/class/block/*/dm/uuid && ! opens_unattended; then
		die 'an encrypted disk would wait for its passphrase after each boot'
	fi
	! grep -q '\(^\| \)rdinit=' /proc/cmdline || is_test_kernel "$(uname -r)" ||
		die 'the usual kernel has rdinit=, which the guard needs'
	refusals=''
	for method in ${1:-$methods}; do
		if refusal=$(sh "$kit/$method.sh" check 2>&1); then
			echo "$method"
			return
		fi
		refusals="$refusals
$refusal"
	done
	die "a test kernel cannot be booted safely:$refusals"
}

# Every encrypted volume has a key file, as swap and data disks often do.
opens_unattended() {
	awk '/^[ \t]*[^# \t]/ { volumes++; if ($3 !~ /^\//) asks++ } END { exit asks || !volumes }' \
		/etc/crypttab 2>/dev/null
}

config() {
	for file in "/boot/config-$(uname -r)" /proc/config.gz; do
		[ ! -r "$file" ] || exec cat "$file"
	done
	die "the kernel's config is in neither /boot nor /proc; give --config"
}

modules() {
	lsmod
	for list in builtin dep; do
		cat "/lib/modules/$(uname -r)/modules.$list" 2>/dev/null || true
	done
}

results() {
	[ ! -d $state/results ] || ls $state/results
}

result() {
	cat "$state/results/$1"
}

log() {
	noted log | tail -n 15
}

# ---- Installing

# claim OWNER METHOD KB: start afresh, with room for that much. The files follow.
claim() {
	[ "$(noted owner)" = "$1" ] || [ ! -s $state/owner ] || die 'another run has this host'
	# The plan may be hours old.
	choose "$2"
	require_room "${state%/*}" "$3"
	[ ! -s $state/method ] || by_method undo
	mkdir -p $state/results
	rm -rf $state/installed $state/files
	mkdir $state/files
	echo "$1" >$state/owner
	echo "$2" >$state/method
	sync
}

# install SECONDS PARAMETERS: all kernels among the files, with a guard of that many seconds.
install() {
	[ ! -s $state/installed ] || return 0
	by_method undo
	tar -xzf $state/files/kit.tar.gz -C $state/files
	for directory in "$state"/files/*-schedlab-*; do
		# shellcheck disable=SC2086 # The parameters are words, and never patterns.
		(set -f && sh "$state/files/schedlab-kit/$(noted method).sh" add --guard "$1" "$directory" $2)
	done
	echo yes >$state/installed
	rm -rf $state/files/*-schedlab-*
	sync
}

undo() {
	! is_test_kernel "$(uname -r)" || die 'a test kernel is running, and needs its modules'
	[ ! -s $state/method ] || by_method undo
	rm -rf $state $job $job.pid
	sync
}

# ---- Booting

choose_next() {
	require_room $state $results_kb
	by_method next "$1"
}

# restart BOOT test|usual: only from that boot, so that a call that is given again does no harm.
restart() {
	[ "$(boot_id)" = "$1" ] || return 0
	case $2/$(noted method) in
	test/kexec) systemctl kexec ;;
	test/tryboot) reboot '0 tryboot' ;;
	*) reboot ;;
	esac
}

# ---- Measuring

# start BOOT NAME ARGUMENT...: once in that boot, and apart from this connection. The job inherits
# the lock, and holds it until it ends.
start() {
	[ "$(boot_id)" = "$1" ] || die 'the host has rebooted'
	[ ! -e $job ] || return 0
	shift
	rm -f "$state/results/$1" "$state/results/$1.partial"
	exec 8>$job
	flock 8
	setsid sh $state/files/schedlab-kit/host.sh run_kit "$@" </dev/null >$state/log 2>&1 9>&- &
	echo $! >$job.pid
}

run_kit() {
	output=$state/results/$1
	shift
	# The guard waits for the sender, which becomes measure.sh. So no pipe leads to the loop.
	guards=$(grep -lsx schedlab-guard /proc/[0-9]*/comm | cut -d / -f 3)
	for guard in $guards; do
		kill -s USR1 "$guard"
	done
	# Services that are still starting would disturb the first samples.
	[ ! -d /run/systemd/system ] || timeout 120 systemctl is-system-running --wait || true
	exec sh "$kit/measure.sh" --output "$output" "$@"
}

finish() {
	[ ! -e $job ] || flock $job true
}

stop() {
	if [ -e $job ] && ! flock -n $job true; then
		kill "$(cat $job.pid)" || true
		flock -w 60 $job true || true
	fi
	[ ! -s $state/method ] || by_method cancel
}

case $1 in
claim | install | undo | choose_next | restart | start | stop)
	# One whose connection dropped may still be at work.
	exec 9>/run/schedlab-lock
	flock 9
	;;
esac
"$@"
