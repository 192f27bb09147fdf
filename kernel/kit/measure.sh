#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Test and measure the running kernel. This needs the rest of the kit beside it, and POSIX
# utilities or busybox. It touches no boot loader, and puts back every setting that it changes.
#
# POSIX has no local variables, so functions that call one another use different names.
set -u
LC_ALL=C
export LC_ALL

kit=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
bin=$kit/bin
all_parts='tests switch hackbench timers threads pgbench madvise wakeups slices run counters'

cpu_dir=/sys/devices/system/cpu
debugfs=/sys/kernel/debug
tracefs=/sys/kernel/tracing
features=$debugfs/sched/features
preempt=$debugfs/sched/preempt

exit_skip=4
time_limit=600
workload_time_limit=3600
taint_warning=512

usage() {
	cat <<-EOF
		example: sudo sh measure.sh

		usage: measure.sh [OPTION...] [PART...]

		Test and measure the running kernel, and write a file for \`schedlab compare\`.
		Without root, it skips what needs root. The parts, by default all:
		  $all_parts

		  -o, --output FILE   default: a new file in measurements/RELEASE
		  --quick             short runs, to try it out
		  --samples N         of each experiment (default: 7, or 3 with --quick)
		  --cpu N             for switch and slices (default: an isolated one, or the last)
		  --run PROGRAM       your own workload, for the parts run and counters
		  --series LIST       the kernel's series, if its release does not name them
		  --platform KIND     hardware, virtual or emulation, if the guess is wrong
		  --keep-governor     do not set the CPU frequency governor to performance
		  --json              print the result, and not its file's name

		Exit codes: 0 done, 1 a test or an experiment failed, 2 bad usage.
	EOF
}

say() {
	printf '%s\n' "$*" >&2
}

die() {
	say "measure.sh: $*"
	exit 2
}

is_root() {
	[ "$uid" = 0 ]
}

# ---- Options

need_number() {
	case $2 in
	'' | *[!0-9]* | 0?* | ?????*) die "$1: '$2' is not a whole number below 10000" ;;
	esac
}

set_option() {
	case $1 in
	-o | --output) output=$2 ;;
	--series) series=$2 ;;
	--run) workload=$2 ;;
	--samples) need_number "$@" && samples=$2 ;;
	--cpu) need_number "$@" && cpu=$2 ;;
	--platform) platform=$2 ;;
	*) die "there is no option $1; see --help" ;;
	esac
	[ -n "$2" ] || die "$1 needs a value"
}

parse_options() {
	output='' series='' samples='' cpu='' platform='' parts='' workload=''
	quick=false keep_governor=false json=false
	while [ $# -gt 0 ]; do
		case $1 in
		-h | --help) usage && exit ;;
		--quick) quick=true ;;
		--keep-governor) keep_governor=true ;;
		--json) json=true ;;
		--*=*) set_option "${1%%=*}" "${1#*=}" ;;
		-*) set_option "$1" "${2-}" && shift ;;
		*)
			has_word "$all_parts" "$1" || die "there is no part '$1'; choose from: $all_parts"
			parts="$parts $1"
			;;
		esac
		shift
	done
	if [ -n "$workload" ]; then
		[ -f "$workload" ] || die "--run: there is no file $workload"
		[ -x "$workload" ] || die "--run: $workload is not executable"
		case $workload in /*) ;; *) workload=$PWD/$workload ;; esac
		parts=${parts:+$parts run}
	elif has_word "$parts" run; then
		die 'the part run needs --run PROGRAM'
	fi
	[ "$samples" != 0 ] || die '--samples: there must be at least one'
	has_word 'hardware virtual emulation' "${platform:-hardware}" ||
		die "--platform: '$platform' is not hardware, virtual or emulation"
}

has_word() {
	case $2 in *' '*) return 1 ;; esac
	case " $1 " in *" $2 "*) return 0 ;; esac
	return 1
}

# The sizes depend on the machine alone, so that two kernels do the same work on it.
choose_sizes() {
	cpus=$(grep -c '^cpu[0-9]' /proc/stat)
	if $quick; then
		: "${samples:=3}"
		milliseconds=100 round_trips=2000 turns=30 message_sizes='8 256' groups='2 8 50'
	else
		: "${samples:=7}"
		milliseconds=1000 round_trips=100000 turns=300 message_sizes='8 32 128 256'
		groups="10 20 $((25 * cpus))"
	fi

	isolated=$(contents $cpu_dir/isolated)
	: "${cpu:=${isolated%%[,-]*}}"
	[ -z "$cpu" ] || grep -q "^cpu$cpu " /proc/stat || die "--cpu: CPU $cpu is not online"
}

check_kit() {
	[ -f "$kit/about" ] || die "$kit is not a whole kit; make one with: schedlab kernel package"
	read -r kit_arch kit_id <"$kit/about"
	case $kit_arch/$(uname -m) in
	x86_64/x86_64 | arm64/aarch64 | arm/arm* | arm/aarch64) ;;
	*) die "this kit is for $kit_arch, and this machine is $(uname -m)" ;;
	esac
	"$bin/hypervisor" >/dev/null || die "cannot run the programs in $bin"
	[ -r /proc/stat ] || die '/proc is not mounted'
}

# A result costs a reboot, so none is ever overwritten.
choose_output() {
	boot_id=$(contents /proc/sys/kernel/random/boot_id)
	: "${boot_id:=$(sed -n 's/^btime //p' /proc/stat)}"
	: "${output:=measurements/$(uname -r)/$(date -u +%Y%m%d-%H%M%S)-${boot_id%%-*}.json}"
	case $output in
	-) die '--output: the result needs a file; --json prints it as well' ;;
	*/) die "--output: $output is not a file's name" ;;
	/*) ;;
	*) output=$PWD/$output ;;
	esac
	for file in "$output" "$output.partial"; do
		if [ -e "$file" ] || [ -L "$file" ]; then
			die "$file exists already"
		fi
	done
	make_directory "${output%/*}/"
	[ -w "${output%/*}/" ] || die "cannot write in ${output%/*}/"
}

make_directory() {
	[ ! -d "$1" ] || return 0
	make_directory "$(dirname -- "$1")"
	mkdir -- "$1" 2>/dev/null || die "cannot make the directory $1"
	give_to_user "$1"
}

give_to_user() {
	! is_root || [ -z "${SUDO_UID-}" ] || chown -- "$SUDO_UID:${SUDO_GID:-$SUDO_UID}" "$1"
}

# ---- Settings

# mount_for_now TYPE DIRECTORY
mount_for_now() {
	is_root && ! grep -q " $2 $1 " /proc/mounts || return 0
	mounted="$2 $mounted"
	mount -t "$1" "$1" "$2" 2>/dev/null || mounted=${mounted#* }
}

hrtick_state() {
	case " $(contents $features) " in
	*' HRTICK '*) echo on ;;
	*' NO_HRTICK '*) echo off ;;
	*) echo unknown ;;
	esac
}

# set_hrtick on|off|default. A failure leaves its cause in $reason.
set_hrtick() {
	case $1/$(hrtick_state) in
	default/* | on/on | off/off) return 0 ;;
	on/off) change $features NO_HRTICK HRTICK && return ;;
	off/on) change $features HRTICK NO_HRTICK && return ;;
	esac
	reason='switching the hrtick needs root, CONFIG_SCHED_DEBUG and no lockdown'
	return 1
}

# The chosen model, where the kernel lets it be chosen.
dynamic_preemption() {
	contents $preempt | sed -n 's/.*(\(.*\)).*/\1/p'
}

# What count_timers and the selftests leave in tracefs if they are killed.
list_tracing() {
	for instance in "$tracefs"/instances/schedlab_writes \
		"$tracefs"/instances/schedlab_interrupts "$tracefs"/instances/mm_cid-*; do
		[ ! -d "$instance" ] || printf '%s ' "$instance"
	done
	for probe in schedlab/device_write schedlab/timer_interrupt; do
		[ ! -d "$tracefs/events/$probe" ] || printf '%s ' "-:$probe"
	done
}

clean_tracing() {
	for leftover in $(list_tracing); do
		! has_word "$tracing_at_start" "$leftover" || continue
		case $leftover in
		/*) rmdir "$leftover" ;;
		*) printf '%s\n' "$leftover" >>$tracefs/kprobe_events ;;
		esac
	done
}

clean_up() {
	trap '' INT QUIT TERM HUP PIPE
	if [ -n "$child" ]; then
		kill "$child" 2>/dev/null
		wait "$child"
	fi
	stop_database
	clean_tracing
	restore_to ''
	for directory in $mounted; do
		umount "$directory"
	done
	$complete || [ ! -s "$work/machine" ] || {
		save
		say "Stopped. What had finished is in $output"
	}
	rm -rf -- "$work" "$output.partial"
}

# ---- The result

quote() {
	printf '"%s"' "$(printf '%s\n' "$1" | sed 's/[^ -~]/ /g; s/[\\"]/\\&/g' | paste -sd ' ' -)"
}

# members KEY TEXT...: part of a JSON object, to be followed by more.
members() {
	while [ $# -gt 0 ]; do
		printf '  "%s": %s,\n' "$1" "$(quote "$2")"
		shift 2
	done
}

# Put commas between lines.
commas() {
	sed '$!s/$/,/' "$@"
}

cpu_name() {
	awk -F '[ \t]*: *' '
		$1 == "model name" { name = $2 }
		$1 == "CPU implementer" { maker = $2 }
		$1 == "CPU part" && !seen[$2]++ { name = ""; parts = parts " " $2 }
		END { print parts ? "implementer " maker ", part" parts : name }' /proc/cpuinfo
}

board_name() {
	{
		contents /sys/firmware/devicetree/base/model ||
			contents /sys/class/dmi/id/sys_vendor /sys/class/dmi/id/product_name
	} | tr -d '\000'
}

# On ARM only the log tells KVM from QEMU's emulator. In doubt, times had better be withheld.
guess_platform() {
	case $("$bin/hypervisor") in
	*TCGTCGTCG*) echo emulation && return ;;
	hypervisor*) echo virtual && return ;;
	esac
	if dmesg 2>/dev/null | grep -q 'KVM: hypervisor services\|stolen time PV'; then
		echo virtual && return
	fi
	case $(board_name)/$(systemd-detect-virt --vm 2>/dev/null) in
	*/kvm) echo virtual ;;
	*QEMU* | *dummy-virt* | */qemu) echo emulation ;;
	*/ | */none) [ -e /sys/hypervisor/type ] && echo virtual || echo hardware ;;
	*) echo virtual ;;
	esac
}

# `schedlab kernel package` names them in the release.
guess_series() {
	release=$(uname -r)
	case $release in
	*-schedlab-stock*) echo none ;;
	*-schedlab-*) echo "${release#*-schedlab-}" | sed 's/\..*//; s/+/,/g' ;;
	*) echo unknown ;;
	esac
}

# Those that bear on the results. The rest may name disks or hold secrets.
boot_parameters() {
	tr ' ' '\n' </proc/cmdline | grep -E -e '^(mitigations|(no)?spec|(no|k)?pti|retbleed|nosmt)' \
		-e '^(isolcpus|nohz|rcu_nocbs|preempt|idle|cpuidle|highres|transparent_hugepage)'
}

describe_machine() {
	members kind 'schedlab kernel measure' date "$(date -u +%Y-%m-%dT%H:%M:%SZ)" boot "$boot_id"
	echo '  "kernel": {'
	members release "$(uname -r)" version "$(uname -v)" series "${series:-$(guess_series)}" \
		hrtick "$(hrtick_state)" preemption "$(dynamic_preemption)"
	echo "  \"taint\": $taint_at_start},"
	echo '  "machine": {'
	members arch "$(uname -m)" cpu "$(cpu_name)" board "$(board_name)" \
		platform "${platform:-$(guess_platform)}" isolated "$isolated" \
		governor "$(contents "$cpu_dir"/cpufreq/policy*/scaling_governor | sort -u)" \
		clocksource "$(contents /sys/devices/system/clocksource/*0/current_clocksource)" \
		parameters "$(boot_parameters)"
	echo "  \"cpus\": $cpus, \"mitigations\": {"
	for file in "$cpu_dir"/vulnerabilities/*; do
		[ ! -r "$file" ] || members "${file##*/}" "$(contents "$file")"
	done | sed '$s/,$//'
	echo '  }},'
	echo '  "run": {'
	members kit "$kit_id" load "$(cut -d ' ' -f 1 /proc/loadavg)"
	[ -z "$workload" ] || members workload "$(cksum <"$workload")"
	echo "  \"quick\": $quick, \"root\": $(is_root && echo true || echo false)},"
}

# After every step, and onto the disk: the next one may crash the kernel.
save() {
	{
		echo "{\"format_version\": 1, \"complete\": $complete," &&
			cat "$work/machine" &&
			echo '  "tests": [' && commas "$work/tests" &&
			echo '  ], "experiments": [' && commas "$work/experiments" &&
			echo ']}'
	} >"$output.partial" && give_to_user "$output.partial" &&
		mv -f -- "$output.partial" "$output" && sync && return
	die "cannot write $output"
}

# report tests|experiments NAME pass|skip|fail [REASON]
report() {
	entry="\"name\": \"$2\", \"status\": \"$3\""
	if [ $# -gt 3 ]; then
		entry="$entry, \"reason\": $(quote "$4")"
	elif [ "$1" = experiments ]; then
		entry="$entry, \"samples\": [$(commas "$work/samples" | paste -sd ' ' -)]"
	fi
	printf '  {%s}\n' "$entry" >>"$work/$1"
	[ "$3" != fail ] || failed=true
	save
	! $progress || printf '\r\033[K' >&2
	say "$3 $2${4:+: $4}"
}

# ---- Running programs

show_progress() {
	! $progress || printf '\r\033[K     %s' "$*" >&2
}

# In the background, since only `wait` lets a trap run at once.
supervised() {
	"$bin/supervise" "$time_limit" "$@" </dev/null >"$work/out" 2>"$work/err" &
	child=$!
	wait $child
	code=$?
	child=''
	return $code
}

# report_failure tests|experiments NAME, for the latest program.
report_failure() {
	why=$({ grep -E '^(not ok|Bail out)|^1\.\.0.*SKIP' "$work/out"; cat "$work/err"; } | tail -n 3)
	if [ "$code" = $exit_skip ]; then
		report "$1" "$2" skip "${why#*SKIP }"
	else
		report "$1" "$2" fail "${why:-exit code $code}"
		tail -n 20 "$work/out" >&2
		clean_tracing
	fi
}

# run_test NAME PROGRAM [ARGUMENT...]
run_test() {
	test_name=$1 program=$bin/$2
	shift 2
	show_progress "$test_name"
	if [ ! -f "$program" ]; then
		report tests "$test_name" skip "the kit was made without Linux's source"
	elif supervised "$program" "$@"; then
		report tests "$test_name" pass
	else
		report_failure tests "$test_name"
	fi
}

# experiment NAME COMMAND...: each run of the command ends its output with one sample.
experiment() {
	name=$1 taken=0
	shift
	: >"$work/samples"
	while [ $taken -lt "$samples" ]; do
		taken=$((taken + 1))
		show_progress "$name $taken/$samples"
		"$@" || {
			report_failure experiments "$name"
			return
		}
		tail -n 1 "$work/out" >>"$work/samples"
	done
	report experiments "$name" pass
}

# with_hrtick on|off|default NAME PROGRAM [ARGUMENT...]
with_hrtick() {
	setting=$1 stem=$2 before=$undo
	shift 2
	if set_hrtick "$setting"; then
		experiment "$stem/hrtick-$setting" supervised "$@"
	else
		report experiments "$stem/hrtick-$setting" skip "$reason"
	fi
	restore_to "$before"
}

# ---- The parts

# None of these takes a CPU offline, sets a clock or loads a module.
part_tests() {
	run_test rseq/basic_test basic_test
	for kind in spinlock:s list:l buffer:b memcpy:m increment:i; do
		run_test "rseq/param_test_mm_cid/${kind%:*}" param_test_mm_cid \
			-T "${kind#*:}" -r 1000 -t 48
	done
	run_test rseq/mm_cid_test mm_cid_test
	run_test membarrier/single_thread membarrier_test_single_thread
	run_test membarrier/multi_thread membarrier_test_multi_thread
	run_test tlb/stale_tlb_test stale_tlb_test
	timer_test wakeups
	timer_test fair_slices
}

timer_test() {
	before=$undo
	if [ "$(contents $cpu_dir/online)" != "$(contents $cpu_dir/present)" ]; then
		report tests "hrtimer/$1" skip 'it needs every CPU online'
	elif set_hrtick on; then
		run_test "hrtimer/$1" "$1"
	else
		report tests "hrtimer/$1" skip "$reason"
	fi
	restore_to "$before"
}

part_switch() {
	for mitigation in plain ibpb; do
		experiment switch/$mitigation \
			supervised "$bin/switch_cost" $mitigation "$round_trips" ${cpu:+"$cpu"}
	done
}

part_hackbench() {
	for bytes in $message_sizes; do
		for hrtick in default off on; do
			# shellcheck disable=SC2086 # $groups is three numbers.
			with_hrtick $hrtick "hackbench/$bytes" "$bin/pipe_load" groups $groups "$bytes"
		done
	done
}

# The same load again, since the probes would disturb its times.
part_timers() {
	for hrtick in off on; do
		if [ -w $tracefs/kprobe_events ] && contents $tracefs/kprobe_events >/dev/null; then
			# shellcheck disable=SC2086
			with_hrtick $hrtick timers "$bin/count_timers" "$bin/pipe_load" groups $groups 8
		else
			report experiments timers/hrtick-$hrtick skip \
				'counting needs root, CONFIG_KPROBE_EVENTS and no lockdown'
		fi
	done
}

part_threads() {
	for size in 8 32; do
		experiment threads/${size}x$size \
			supervised "$bin/thread_churn" $size $size "$milliseconds"
	done
}

find_postgres() {
	for postgres in "$(dirname -- "$(command -v initdb)")" \
		/usr/lib/postgresql/*/bin /usr/pgsql-*/bin; do
		[ "$postgres" != . ] && [ -x "$postgres/initdb" ] && [ -x "$postgres/pgbench" ] && return
	done
	return 1
}

# The environment is emptied, since PGHOST and its kin could point pgbench at a real database.
pg() {
	tool=$1
	shift
	supervised --nobody env -i LC_ALL=C PGHOST="$database" PGDATA="$database/data" \
		PGUSER=schedlab PGDATABASE=postgres "$postgres/$tool" "$@"
}

# A cluster of its own, which listens only on a socket in a private directory.
start_database() {
	database=$(mktemp -d /tmp/schedlab-db.XXXXXX) || die 'cannot make a directory in /tmp'
	! is_root || chown 65534:65534 "$database"
	pg initdb --username=schedlab --auth=trust --no-sync || return
	cat >>"$database/data/postgresql.conf" <<-EOF
		listen_addresses = ''
		unix_socket_directories = '$database'
		max_connections = $((2 * cpus + 10))
		fsync = off
		autovacuum = off
	EOF
	pg pg_ctl start --wait --log="$database/log" && pg pgbench --initialize --quiet
}

stop_database() {
	[ -n "$database" ] || return 0
	[ ! -f "$database/data/postmaster.pid" ] || pg pg_ctl stop --wait --mode=immediate
	rm -rf -- "$database"
	database=''
}

sample_pgbench() {
	pg pgbench --select-only --no-vacuum --protocol=prepared --client=$((2 * cpus)) \
		--jobs="$cpus" --time=$((1 + milliseconds / 500)) || return
	awk -v clients=$((2 * cpus)) '
		/actually processed/ { count = $NF }
		$1 == "tps" { rate = $3 }
		END {
			if (!count || !rate)
				exit 1
			printf "{\"clients\": %d, \"transactions\": %d, ", clients, count
			printf "\"elapsed_ns\": %.0f}\n", count / rate * 1e9
		}' "$work/out" >"$work/sample" && mv "$work/sample" "$work/out"
	code=$?
	return $code
}

part_pgbench() {
	show_progress pgbench
	if ! find_postgres; then
		report experiments pgbench skip 'PostgreSQL is not installed'
	elif start_database; then
		experiment pgbench sample_pgbench
	else
		report_failure experiments pgbench
	fi
	stop_database
}

part_madvise() {
	experiment madvise supervised "$bin/discard_page" "$milliseconds"
}

# A flush can be preempted only under full preemption, which few distributions boot with.
part_wakeups() {
	experiment wakeups/default supervised "$bin/wakeup_latency" "$milliseconds"
	before=$undo model=$(dynamic_preemption)
	if [ -n "$model" ] && change $preempt "$model" full; then
		experiment wakeups/preempt-full supervised "$bin/wakeup_latency" "$milliseconds"
	else
		report experiments wakeups/preempt-full skip \
			'switching the model needs root, CONFIG_PREEMPT_DYNAMIC and no lockdown'
	fi
	restore_to "$before"
}

part_slices() {
	for hrtick in default off on; do
		with_hrtick $hrtick slices "$bin/slice_length" "$turns" ${cpu:+"$cpu"}
	done
}

# sample_workload time|events, in an empty directory.
sample_workload() {
	rm -rf "$work/scratch"
	mkdir "$work/scratch" && cd "$work/scratch" || exit
	usual_limit=$time_limit time_limit=$workload_time_limit
	supervised "$bin/observe" "$1" "$workload"
	time_limit=$usual_limit
	cd / && return "$code"
}

part_run() {
	[ -z "$workload" ] || experiment run sample_workload time
}

# The loads again, since each switch would have to save and load the counters.
part_counters() {
	experiment counters/switch \
		supervised "$bin/observe" events "$bin/switch_cost" plain "$round_trips" ${cpu:+"$cpu"}
	[ -z "$workload" ] || experiment counters/run sample_workload events
}

taint() {
	contents /proc/sys/kernel/tainted || echo 0
}

check_for_warnings() {
	if [ $((taint_at_start & taint_warning)) != 0 ]; then
		report tests kernel/no-warning skip 'the kernel had warned before the run; see dmesg'
	elif [ $(($(taint) & taint_warning)) != 0 ]; then
		report tests kernel/no-warning fail 'the kernel logged a warning; see dmesg'
	elif [ -r /proc/sys/kernel/tainted ]; then
		report tests kernel/no-warning pass
	fi
}

main() {
	uid=$(id -u)
	parse_options "$@"
	check_kit
	# shellcheck source=SCRIPTDIR/settings.sh
	. "$kit/settings.sh"
	choose_sizes
	choose_output

	mounted='' child='' database='' complete=false failed=false progress=false
	[ ! -t 2 ] || [ "${TERM:-dumb}" = dumb ] || progress=true
	taint_at_start=$(taint)
	tracing_at_start=$(list_tracing)
	work=$(mktemp -d) || die 'cannot make a temporary directory'
	work=$(cd -- "$work" && pwd)
	trap clean_up EXIT
	trap 'exit 129' HUP
	trap 'exit 130' INT
	trap 'exit 131' QUIT
	trap 'exit 141' PIPE
	trap 'exit 143' TERM
	# PostgreSQL's user may not be allowed into the caller's directory.
	cd / || exit

	mount_for_now debugfs $debugfs
	mount_for_now tracefs $tracefs
	tracing_at_start=$(list_tracing)
	! is_root || $keep_governor || set_governors $cpu_dir/cpufreq
	: >"$work/tests"
	: >"$work/experiments"
	describe_machine >"$work/description" && mv "$work/description" "$work/machine"

	for part in $all_parts; do
		! has_word "${parts:-$all_parts}" "$part" || "part_$part"
	done
	check_for_warnings
	complete=true
	save
	if $json; then cat -- "$output"; else printf '%s\n' "$output"; fi
	! $failed
}

main "$@"
